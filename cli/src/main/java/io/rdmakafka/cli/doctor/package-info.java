/** The checks of {@code rdma-kafka doctor}. They print nothing, and pass on what they find. */
@NullMarked
package io.rdmakafka.cli.doctor;

import org.jspecify.annotations.NullMarked;
