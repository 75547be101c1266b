package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.Definition.ALLOWED_SENDERS;
import static io.rdmakafka.connect.config.Definition.MAX_RECORD_BYTES;
import static io.rdmakafka.connect.config.DeviceDefinition.CONTROL_ADDRESS;
import static io.rdmakafka.connect.config.PayloadDefinition.DEAD_LETTER_TOPIC;
import static io.rdmakafka.connect.config.PayloadDefinition.KEY_FIELD;

import io.rdmakafka.connect.device.format.Checksum;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.connect.record.OnError;
import io.rdmakafka.connect.record.RecordKey;
import io.rdmakafka.protocol.Text;
import java.net.Inet4Address;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/**
 * Finds what can only go wrong, but must not stop a connector. A distributed worker starts a stored
 * config without validating it, and an earlier release may have accepted that config. So {@link
 * Validation} refuses these, and a task only logs them. Every new check belongs here, and not in
 * {@link Conflicts}.
 */
final class Refusals {
  private final Settings settings;
  private final ConnectSettings connect;
  private final Transforms transforms;
  private final BiConsumer<String, String> report;

  private Refusals(Map<String, String> properties, BiConsumer<String, String> report) {
    settings = new Settings(properties);
    connect = new ConnectSettings(properties);
    transforms = new Transforms(connect);
    this.report = report;
  }

  /** Reports each problem with the name of the setting to change. Each must be valid alone. */
  static void check(Map<String, String> properties, BiConsumer<String, String> report) {
    checkNames(properties, report);
    Refusals refusals = new Refusals(properties, report);
    new ConverterRefusals(refusals.settings, refusals.connect, report).check();
    if (refusals.settings.payload().format() == PayloadFormat.STRUCT) {
      refusals.settings.payload().struct().checkRefusals(report);
    }
    refusals.checkRecordSize();
    refusals.checkCompaction();
    refusals.checkControlPort();
    refusals.checkRing();
  }

  /** Reports the names that are misspelt or missing. The values may be invalid. */
  static void checkNames(Map<String, String> properties, BiConsumer<String, String> report) {
    SettingNames.checkSpelling(properties.keySet(), report);
    ConverterRefusals.checkNamed(new ConnectSettings(properties), report);
  }

  private void checkRecordSize() {
    Integer chosen = settings.chosenRecordBytes();
    if (chosen == null || !settings.takes(SenderKind.STREAM)) {
      return;
    }
    for (KafkaLimit limit : KafkaLimit.all(connect)) {
      String objection = limit.objectionTo(MAX_RECORD_BYTES, chosen);
      if (objection != null) {
        report.accept(MAX_RECORD_BYTES, objection);
      }
    }
  }

  /** A compacted topic refuses every record that has no key. */
  private void checkCompaction() {
    boolean groupIsUnknown =
        transforms.mayReroute() && !connect.text("topic.creation.groups").isEmpty();
    if (groupIsUnknown || settings.takes(SenderKind.STREAM) || !transforms.keepKey()) {
      return;
    }
    TopicCreation creation = new TopicCreation(connect.properties());
    Map<String, String> topicsByGroup = new TreeMap<>();
    for (String topic : topicsWithoutKeys()) {
      if (creation.settingsOf(topic).getOrDefault("cleanup.policy", "").contains("compact")) {
        topicsByGroup.putIfAbsent(creation.groupOf(topic), topic);
      }
    }
    topicsByGroup.forEach(
        (group, topic) -> {
          String name = "topic.creation." + group + ".cleanup.policy";
          report.accept(
              name,
              Text.printable(
                  "%s would create %s as a compacted topic, which refuses records without a key, and none of its records can have one. Set record.key, such as to sender, or use the policy delete."
                      .formatted(name, topic)));
        });
  }

  /** The topics for which neither a plain sender's record nor a device's gets a key. */
  private Set<String> topicsWithoutKeys() {
    Set<String> topics = new TreeSet<>();
    if (settings.makesKeys() && settings.key() != RecordKey.STREAM) {
      return topics;
    }
    if (settings.payload().onError() == OnError.DEAD_LETTER && settings.has(DEAD_LETTER_TOPIC)) {
      topics.add(connect.stripped(DEAD_LETTER_TOPIC)); // A dead letter has no fields.
    }
    if (!settings.has(KEY_FIELD)) {
      topics.add(settings.topic());
      try {
        topics.addAll(settings.payload().topics().topics().values());
      } catch (SettingException reportedByConflicts) {
        return topics;
      }
    }
    return topics;
  }

  private void checkControlPort() {
    DeviceSettings devices = settings.devices();
    if (devices.controlPort() != null
        && !isLoopback(devices.controlAddress())
        && settings.secret() == null
        && !settings.has(ALLOWED_SENDERS)) {
      report.accept(
          CONTROL_ADDRESS,
          "rdma.control.address is not on loopback, so anyone who can reach it can reset or take"
              + " over the endpoints. Set rdma.secret or rdma.allowed.senders.");
    }
  }

  private void checkRing() {
    DeviceSettings devices = settings.devices();
    if (devices.hasUncheckedRing() && devices.checksum() != Checksum.NONE) {
      report.accept(
          DeviceDefinition.CHECKSUM_FIELD,
          "On uc, only a checksum proves that a ring frame is not a mix of two. Set"
              + " rdma.ring.checksum.field. If the device sends none, use rc or SENDs, or accept"
              + " the risk with rdma.ring.checksum=none.");
    }
  }

  private static boolean isLoopback(AddressPattern pattern) {
    if (pattern instanceof AddressPattern.Block block) {
      return block.network().isLoopbackAddress()
          && block.prefixLength() >= (block.network() instanceof Inet4Address ? 8 : 128);
    }
    return pattern.equals(new AddressPattern.Interface("lo"))
        || (pattern instanceof AddressPattern.Exact exact && exact.address().isLoopbackAddress());
  }
}
