package io.rdmakafka.connect.topic;

import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Holds records against their topics' limits. Only the task's thread calls it. */
public final class TopicCheck {
  private final TopicMonitor monitor;
  private final @Nullable RecordSizer sizer;
  private boolean foundUnusable;

  /** The sizer is null where a transform may change a record's key and size. */
  public TopicCheck(TopicMonitor monitor, @Nullable RecordSizer sizer) {
    this.monitor = monitor;
    this.sizer = sizer;
  }

  /** Tells whether a topic cannot take any record now. Never waits. */
  public boolean isUnusable(String topic) {
    TopicLimits limits = monitor.limitsOf(topic);
    boolean unusable = limits != null && limits.unusable() != null;
    if (unusable) {
      monitor.refresh();
    }
    return unusable;
  }

  /**
   * Says why Kafka would not take a record, or returns null. It objects only after asking Kafka
   * again, which takes a moment.
   */
  public @Nullable String objectionTo(SourceRecord record, long valueBytes) {
    if (objectionByLatestLimits(record, valueBytes) == null) {
      return null;
    }
    monitor.awaitCurrent();
    String objection = objectionByLatestLimits(record, valueBytes);
    // Each refusal keeps its reason until the ack, so equal ones share a string.
    return objection == null ? null : objection.intern();
  }

  /** Tells whether the latest objection was to any record. The topic may have changed since. */
  public boolean foundUnusable() {
    return foundUnusable;
  }

  private @Nullable String objectionByLatestLimits(SourceRecord record, long valueBytes) {
    TopicLimits limits = monitor.limitsOf(record.topic());
    if (limits == null) {
      return null;
    }
    foundUnusable = limits.unusable() != null;
    String objection = limits.objectionToPartition(record.kafkaPartition());
    if (objection == null && sizer != null) {
      long size = sizer.sizeOf(record, valueBytes);
      objection =
          limits.objectionToContent(
              size > limits.maxBytes() ? sizer.measure(record) : size, record.key() != null);
    }
    if (objection == null && record.timestamp() != null) {
      objection = limits.objectionToTimestamp(record.timestamp(), System.currentTimeMillis());
    }
    return objection;
  }
}
