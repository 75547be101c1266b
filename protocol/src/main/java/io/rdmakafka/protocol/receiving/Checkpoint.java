package io.rdmakafka.protocol.receiving;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has come: what a source offset holds.
 *
 * @param incarnation null once an operator has changed the offset, so that it counts for no sender
 *     that is already running
 * @param label null if the operator gave none, and then any input may resume
 * @param doubt the last record up to {@code sequence} that may be missing from Kafka, or 0
 * @param lossy whether it may cover records whose write failed
 */
public record Checkpoint(
    long epoch,
    @Nullable UUID incarnation,
    @Nullable String label,
    long sequence,
    long doubt,
    boolean lossy) {}
