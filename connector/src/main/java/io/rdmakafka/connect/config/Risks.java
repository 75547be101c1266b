package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.ConnectSettings.PRODUCER;
import static io.rdmakafka.connect.config.ConnectSettings.VALUE_CONVERTER;
import static io.rdmakafka.connect.config.PayloadDefinition.FORMAT;

import io.rdmakafka.connect.device.DevicePlan;
import io.rdmakafka.connect.payload.Decoder;
import io.rdmakafka.connect.payload.avro.SchemaFolder;
import io.rdmakafka.connect.records.ErrorPolicy;
import io.rdmakafka.connect.records.OnError;
import io.rdmakafka.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;

/** Finds Connect settings that are allowed, but weaken what the connector promises. */
public final class Risks {
  private Risks() {}

  public static List<String> in(Map<String, String> properties) {
    ConnectSettings connect = new ConnectSettings(properties);
    List<String> risks = new ArrayList<>();
    if (connect.toleratesErrors()) {
      risks.add(
          "With errors.tolerance=all, Connect skips records that it cannot write, also during a"
              + " Kafka outage, and their buffers are reused. Set it to none to lose nothing.");
    }
    if (connect.number(PRODUCER + "acks").isPresent()) {
      risks.add(
          "With %sacks=%s, a buffer is reused before its record is replicated. Set it to all to lose nothing."
              .formatted(PRODUCER, connect.text(PRODUCER + "acks")));
    }
    if (connect.number(PRODUCER + "max.in.flight.requests.per.connection").orElse(1) > 1
        && !connect.text(PRODUCER + "enable.idempotence").equals("true")) {
      risks.add(
          "With several requests in flight, a retry can reorder records. Set %senable.idempotence=true."
              .formatted(PRODUCER));
    }
    Settings settings = new Settings(properties);
    Integer chosen = settings.chosenRecordBytes();
    if (chosen != null && settings.recordLimit().bytes() < chosen) {
      risks.add(
          "%s is %d, but records above %d bytes are refused because of %s."
              .formatted(
                  Definition.MAX_RECORD_BYTES,
                  chosen,
                  settings.recordLimit().bytes(),
                  settings.recordLimit().cause()));
    }
    addPayloadRisks(settings.payload(), connect, risks);
    addDeviceRisks(settings, risks);
    return risks;
  }

  private static void addDeviceRisks(Settings settings, List<String> risks) {
    List<DevicePlan> plans = settings.devices().plans();
    if (plans.stream().anyMatch(plan -> plan.udpPort() > 0)) {
      risks.add(
          "%s uses raw-packet queue pairs, whose code has never run on a card. Check what arrives."
              .formatted(DeviceDefinition.RAW_PORTS));
    }
    if (plans.stream().anyMatch(plan -> !plan.isPaced())
        && !settings.has(DeviceDefinition.SEQUENCE_FIELD)) {
      risks.add(
          "These devices cannot be slowed, and what the card drops goes uncounted. Set %s."
              .formatted(DeviceDefinition.SEQUENCE_FIELD));
    }
    if (plans.stream().anyMatch(plan -> !plan.isPaced() && plan.ring() != null)
        && !settings.has(DeviceDefinition.CHECKSUM_FIELD)) {
      risks.add(
          "On uc, a frame that has lost a packet can reach Kafka with old bytes in it. Set %s."
              .formatted(DeviceDefinition.CHECKSUM_FIELD));
    }
    if (settings.has(DeviceDefinition.CONTROL_ADDRESS)
        && settings.secret() == null
        && !settings.has(Definition.ALLOWED_SENDERS)) {
      risks.add(
          "Anyone who can reach %s can reset or take over the endpoints. Set %s or %s."
              .formatted(
                  DeviceDefinition.CONTROL_ADDRESS, Definition.SECRET, Definition.ALLOWED_SENDERS));
    }
  }

  private static void addPayloadRisks(
      PayloadSettings payload, ConnectSettings connect, List<String> risks) {
    PayloadFormat format = payload.format();
    boolean toJson = connect.usesConverter(VALUE_CONVERTER, "Json");
    if (format != PayloadFormat.BYTES && !connect.namesConverter(VALUE_CONVERTER)) {
      risks.add(
          "The task cannot see whether the worker's converter suits %s=%s. Set %s in the connector's config, such as %s."
              .formatted(FORMAT, Choice.word(format), VALUE_CONVERTER, format.converter));
    } else if (format == PayloadFormat.JSON && !toJson && !connect.hasTransforms()) {
      risks.add(
          "JSON payloads have no schema, which most converters need. Use %s."
              .formatted(format.converter));
    }
    if (format == PayloadFormat.AVRO
        && connect.text(VALUE_CONVERTER).endsWith("avroconverter")
        && !connect.text(VALUE_CONVERTER + ".enhanced.avro.schema.support").equals("true")) {
      risks.add(
          "An Avro converter turns enums into strings, and fails on a union of both. Set"
              + " value.converter.enhanced.avro.schema.support=true.");
    }
    Decoder decoder = payload.decoder();
    if (decoder instanceof SchemaFolder folder) {
      folder
          .problems()
          .forEach(problem -> risks.add("Left out a schema. " + Text.printable(problem)));
    }
    if (toJson
        && !connect.text(VALUE_CONVERTER + ".decimal.format").equals("numeric")
        && decoder.schemas().stream().anyMatch(Risks::hasDecimal)) {
      risks.add(
          "JsonConverter writes decimals and unsigned 64-bit integers as base64. For numbers, set"
              + " value.converter.decimal.format=NUMERIC.");
    }
    if (payload.onError() == OnError.DEAD_LETTER
        && !connect.transformsWithoutPredicate().isEmpty()) {
      risks.add(
          "Transforms also get dead letters, and may move, drop or fail on them. Give each a"
              + " negated HasHeaderKey predicate on "
              + ErrorPolicy.ERROR_HEADER
              + ".");
    }
  }

  private static boolean hasDecimal(Schema schema) {
    return switch (schema.type()) {
      case STRUCT -> schema.fields().stream().anyMatch(field -> hasDecimal(field.schema()));
      case ARRAY, MAP -> hasDecimal(schema.valueSchema());
      default -> Decimal.LOGICAL_NAME.equals(schema.name());
    };
  }
}
