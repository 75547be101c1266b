/** The receiver thread: turns completions into deliveries, and released tickets into reposts. */
@NullMarked
package io.rdmakafka.connect.receive;

import org.jspecify.annotations.NullMarked;
