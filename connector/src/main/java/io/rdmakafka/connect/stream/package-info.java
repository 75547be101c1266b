/** Records and offsets for stream senders, whose messages are frames. */
@NullMarked
package io.rdmakafka.connect.stream;

import org.jspecify.annotations.NullMarked;
