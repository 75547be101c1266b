package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.ConnectSettings.PRODUCER;
import static io.rdmakafka.connect.config.ConnectSettings.VALUE_CONVERTER;
import static io.rdmakafka.connect.producer.ProducerSettings.ACKS;
import static io.rdmakafka.connect.producer.ProducerSettings.IDEMPOTENCE;
import static io.rdmakafka.connect.producer.ProducerSettings.IN_FLIGHT;

import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.format.Checksum;
import io.rdmakafka.connect.payload.Unwrapper;
import io.rdmakafka.connect.producer.ProducerSettings;
import io.rdmakafka.connect.producer.RdmaProducerInterceptor;
import io.rdmakafka.connect.record.ErrorPolicy;
import io.rdmakafka.connect.record.OnError;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.transport.InletOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;

/**
 * Finds settings with which a connector runs, but which weaken what it promises. For a config that
 * was stored by an earlier release, they include the {@link Refusals}.
 */
public final class Warnings {
  private Warnings() {}

  public static List<String> in(Map<String, String> properties, ProducerSettings producer) {
    ConnectSettings connect = new ConnectSettings(properties);
    List<String> warnings = new ArrayList<>();
    Refusals.check(
        properties,
        (name, problem) ->
            warnings.add("This config would be refused if submitted now. " + problem));
    if (!hasInterceptor(producer)) {
      warnings.add(
          "The task cannot read its topics' limits, so one record that a topic refuses fails it for all senders. Add %s if the worker allows overrides."
              .formatted(RdmaProducerInterceptor.CONFIG_LINE));
    }
    if (connect.toleratesErrors()) {
      warnings.add(
          "With errors.tolerance=all, Connect skips records that it cannot write, also during a"
              + " Kafka outage, and their buffers are reused. Set it to none to lose nothing.");
    }
    if (producer.number(ACKS).isPresent()) {
      warnings.add(
          "With %s, a buffer is reused before its record is replicated. Set it to all to lose nothing."
              .formatted(producer.line(ACKS)));
    }
    addForOrder(producer, warnings);
    Settings settings = new Settings(properties);
    addForPayloads(settings.payload(), connect, warnings);
    addForDevices(settings, warnings);
    if (settings.journal().folder() == null && settings.takesWhatCannotReplay()) {
      warnings.add(
          "With rdma.journal.dir=none, plain messages that Kafka has not committed are lost when"
              + " the worker stops, and bad payloads are not kept.");
    }
    return warnings;
  }

  /** The connector's config and the worker's file can each give one half of the risk. */
  private static void addForOrder(ProducerSettings producer, List<String> warnings) {
    boolean several = producer.number(IN_FLIGHT).orElse(1) > 1;
    boolean notIdempotent = producer.text(IDEMPOTENCE).equals("false");
    String when;
    if (several && notIdempotent) {
      when = "With several requests in flight";
    } else if (several && producer.text(IDEMPOTENCE).isEmpty()) {
      when = "Unless the worker's file makes the producer idempotent";
    } else if (notIdempotent && producer.text(IN_FLIGHT).isEmpty()) {
      when = "If the worker's file allows several requests in flight, as the shipped ones do";
    } else {
      return;
    }
    warnings.add(
        "%s, a retry can reorder records. Set %s=true, or %s=1."
            .formatted(when, PRODUCER + IDEMPOTENCE, PRODUCER + IN_FLIGHT));
  }

  private static boolean hasInterceptor(ProducerSettings producer) {
    return Arrays.stream(producer.stripped("interceptor.classes").split(","))
        .anyMatch(name -> RdmaProducerInterceptor.CONFIG_LINE.endsWith("=" + name.strip()));
  }

  private static void addForDevices(Settings settings, List<String> warnings) {
    List<EndpointSpec> specs = settings.devices().specs();
    if (specs.stream().anyMatch(spec -> spec.type() == InletOptions.Type.RAW)) {
      warnings.add(
          "rdma.raw.udp.ports uses raw-packet queue pairs, whose code has never run on a card."
              + " Check what arrives.");
    }
    if (specs.stream().anyMatch(spec -> !spec.isPaced())
        && !settings.has(DeviceDefinition.SEQUENCE_FIELD)) {
      warnings.add(
          "These devices cannot be slowed, and what the network or the card drops goes uncounted."
              + " Set rdma.sequence.field.");
    }
    SocketQueue.onThisHost(settings.devices())
        .filter(SocketQueue::isFarTooSmall)
        .ifPresent(queue -> warnings.add(queue.describe()));
    if (settings.devices().hasUncheckedRing() && settings.devices().checksum() == Checksum.NONE) {
      warnings.add(
          "With rdma.ring.checksum=none, a frame can reach Kafka as a mix of two after an outage"
              + " or an overrun. Set rdma.ring.checksum.field if the device has one.");
    }
  }

  private static void addForPayloads(
      PayloadSettings payload, ConnectSettings connect, List<String> warnings) {
    PayloadFormat format = payload.formatOfValues();
    boolean toJson = connect.usesConverter(VALUE_CONVERTER, "Json");
    if (format == PayloadFormat.JSON
        && connect.namesConverter(VALUE_CONVERTER)
        && !toJson
        && new Transforms(connect).keepValueType()) {
      warnings.add(
          "JSON payloads have no schema, which most converters need. Use %s."
              .formatted(format.converter));
    }
    Unwrapper unwrapper = payload.unwrapper();
    unwrapper
        .problems()
        .forEach(problem -> warnings.add("Left out a schema. " + Text.printable(problem)));
    boolean sendersChooseSchemas = format == PayloadFormat.AVRO && unwrapper.schemas().isEmpty();
    if (sendersChooseSchemas && connect.usesAvroConverter()) {
      warnings.add(
          "A sender whose schema the converter's registry refuses would fail the task for all. Set"
              + " a reader's schema, or keep the senders' with payload.output.");
    }
    if (toJson
        && !connect.text(VALUE_CONVERTER + ".decimal.format").equals("numeric")
        && format != PayloadFormat.BYTES
        && (sendersChooseSchemas || unwrapper.schemas().stream().anyMatch(Warnings::hasDecimal))) {
      warnings.add(
          "JsonConverter writes decimals and unsigned 64-bit integers as base64. For numbers, set"
              + " value.converter.decimal.format=NUMERIC.");
    }
    if (payload.onError() == OnError.DEAD_LETTER
        && !connect.transformsWithoutPredicate().isEmpty()) {
      warnings.add(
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
