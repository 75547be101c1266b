/**
 * Sends records to the connector, and tells which ones Kafka has. Begin at {@link
 * io.rdmakafka.sender.StreamSender}.
 */
@NullMarked
package io.rdmakafka.sender;

import org.jspecify.annotations.NullMarked;
