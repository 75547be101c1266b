/**
 * The connector's state machine. The caller moves the bytes, keeps the time and reads the store.
 */
@NullMarked
package io.rdmakafka.protocol.receiving;

import org.jspecify.annotations.NullMarked;
