/** Records and offsets for plain senders, whose messages are bare payloads. */
@NullMarked
package io.rdmakafka.connect.plain;

import org.jspecify.annotations.NullMarked;
