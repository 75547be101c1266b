/** The {@code rdma-kafka} command. */
@NullMarked
package io.rdmakafka.cli;

import org.jspecify.annotations.NullMarked;
