/** Decides which connection gets which slot. No threads, clocks or I/O. */
@NullMarked
package io.rdmakafka.connect.pool;

import org.jspecify.annotations.NullMarked;
