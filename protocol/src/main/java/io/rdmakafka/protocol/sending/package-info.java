/** The sender's state machine. The caller moves the bytes, keeps the time and does the locking. */
@NullMarked
package io.rdmakafka.protocol.sending;

import org.jspecify.annotations.NullMarked;
