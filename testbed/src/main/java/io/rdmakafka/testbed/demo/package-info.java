/** What {@code scripts/demo} runs. */
@NullMarked
package io.rdmakafka.testbed.demo;

import org.jspecify.annotations.NullMarked;
