/**
 * Reliable, connected messaging over RDMA verbs or libfabric. Start at {@link
 * io.rdmakafka.transport.Transport}, or at {@link io.rdmakafka.transport.PlainSender} just to send.
 */
@NullMarked
package io.rdmakafka.transport;

import org.jspecify.annotations.NullMarked;
