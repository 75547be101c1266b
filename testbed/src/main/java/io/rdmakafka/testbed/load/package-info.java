/** Numbered messages: their senders, the ceiling that only makes them, and their check. */
@NullMarked
package io.rdmakafka.testbed.load;

import org.jspecify.annotations.NullMarked;
