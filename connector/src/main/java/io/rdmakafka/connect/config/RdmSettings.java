package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.Validators.eachParsedBy;
import static io.rdmakafka.connect.config.ValueSpec.integer;
import static io.rdmakafka.connect.config.ValueSpec.text;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.transport.TransportKind;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;

/** The settings for libfabric's reliable datagrams, and their conflicts. */
final class RdmSettings {
  static final String PORT = "rdma.rdm.port";
  static final String PROVIDER = "rdma.rdm.provider";

  private RdmSettings() {}

  static void addTo(Definition to) {
    to.group("libfabric RDM");
    to.define(PORT, "RDM port", MEDIUM, integer(null, 1, 65535))
        .doc(
            """
            On `fabric`, opens an `FI_EP_RDM` endpoint on this port of `rdma.listen.address`, in one \
            task. Where the provider's addresses are not IP, the log and the control port give its \
            address.\
            """);
    to.define(
            PROVIDER,
            "RDM provider",
            MEDIUM,
            text(
                "tcp;ofi_rxm",
                eachParsedBy(RdmSettings::checkProvider, "a provider's name, but not `sockets`")))
        .doc(
            "The libfabric provider that the senders use, such as `tcp`, `net`, `tcp;ofi_rxm` or"
                + " `shm`. Before libfabric 1.18, `tcp` means `tcp;ofi_rxm`, and today's `tcp` is"
                + " `net`.");
  }

  static List<EndpointSpec> specs(ParsedConfig values) {
    Integer port = values.getInt(PORT);
    return port == null
        ? List.of()
        : List.of(EndpointSpec.ofRdm(values.getString(PROVIDER).toLowerCase(Locale.ROOT), port));
  }

  static void check(Settings settings, BiConsumer<String, String> report) {
    Conflicts.onlyIf(
        settings,
        report,
        settings.transport() == TransportKind.FABRIC,
        Definition.TRANSPORT + "=fabric",
        PORT);
    Conflicts.onlyIf(settings, report, settings.has(PORT), PORT, PROVIDER);
    for (EndpointSpec spec : settings.devices().specs()) {
      int task = spec.port() - settings.listenPort();
      if (spec.provider() != null && task >= 0 && task < settings.tasks()) {
        report.accept(
            PORT,
            "Task %d listens on port %d, by rdma.listen.port. Give rdma.rdm.port another."
                .formatted(task, spec.port()));
      }
    }
    if (settings.has(PORT) && settings.has(DeviceDefinition.SEQUENCE_FIELD)) {
      report.accept(
          DeviceDefinition.SEQUENCE_FIELD,
          "rdma.sequence.field cannot follow the senders of rdma.rdm.port, since they cannot be"
              + " told apart. Leave it out.");
    }
    if (settings.has(PORT) && settings.has(Definition.ALLOWED_SENDERS)) {
      report.accept(
          Definition.ALLOWED_SENDERS,
          "rdma.allowed.senders cannot be kept on rdma.rdm.port, since a provider does not name a"
              + " sender whose address it was not given first. Guard that port with a firewall, in"
              + " a connector of its own.");
    }
  }

  private static void checkProvider(String name) {
    if (!name.matches("\\w{1,32}(;\\w{1,32})?")) {
      throw new IllegalArgumentException("Give a name as fi_info shows it, such as tcp;ofi_rxm.");
    } else if (name.toLowerCase(Locale.ROOT).matches("(.*;)?sockets(;.*)?")) {
      throw new IllegalArgumentException(
          "The sockets provider has no flow control, so a slow Kafka would fill the worker's"
              + " memory. Use tcp on both ends.");
    }
  }
}
