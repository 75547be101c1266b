/** What {@code scripts/bench} runs. */
@NullMarked
package io.rdmakafka.testbed.bench;

import org.jspecify.annotations.NullMarked;
