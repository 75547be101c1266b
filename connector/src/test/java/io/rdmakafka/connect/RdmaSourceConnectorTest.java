package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.config.Warnings;
import io.rdmakafka.connect.producer.ProducerSettings;
import io.rdmakafka.connect.producer.RdmaProducerInterceptor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RdmaSourceConnectorTest {
  private static final String RAW =
      "value.converter=org.apache.kafka.connect.converters.ByteArrayConverter";

  private static final String STRUCT =
      "payload.format=struct payload.struct.byte.order=big"
          + " payload.struct.layout=u64/**/n;byte/**/b[2];bool/**/v[2]";

  private static final String COMPACT =
      "rdma.sender.kinds=plain topic.creation.default.partitions=1"
          + " topic.creation.default.cleanup.policy=compact";

  private static final String ENUM =
      "payload.format=avro payload.avro.schema={\"type\":\"array\",\"items\":"
          + "{\"type\":\"enum\",\"name\":\"E\",\"symbols\":[\"A\"]}}";

  private final RdmaSourceConnector connector = new RdmaSourceConnector();

  /** Reads {@code name=value} pairs with spaces between. */
  static Map<String, String> config(String pairs) {
    Map<String, String> config = new HashMap<>(Map.of("topic", "t"));
    Pattern.compile("(\\S+?)=(\\S*)")
        .matcher(
            pairs
                .replace("STRUCT", STRUCT)
                .replace("COMPACT", COMPACT)
                .replace("ENUM", ENUM)
                .replace(
                    "SMT", "transforms=x transforms.x.type=org.apache.kafka.connect.transforms")
                .replace(
                    "UC_RING", "RING rdma.endpoint.type=uc rdma.ring.slot.field=immediate[7:0]")
                .replace("RING", "DEVICE rdma.ring.slots=4")
                .replace("DEVICE", "rdma.endpoints=a rdma.control.port=7571"))
        .results()
        .forEach(pair -> config.put(pair.group(1), pair.group(2)));
    return config;
  }

  /** Where nothing is known of the worker. */
  static List<String> warningsIn(Map<String, String> config) {
    return Warnings.in(config, ProducerSettings.of(config));
  }

  /** As {@link #config}, with what every config should name unless the pairs do. */
  private static Map<String, String> complete(String pairs) {
    return config(
        "key.converter=StringConverter value.converter=JsonConverter %s %s"
            .formatted(RdmaProducerInterceptor.CONFIG_LINE, pairs));
  }

  private Map<String, String> errors(Map<String, String> config) {
    Map<String, String> errors = new HashMap<>();
    for (ConfigValue value : connector.validate(config).configValues()) {
      value.errorMessages().forEach(message -> errors.merge(value.name(), message, String::concat));
    }
    return errors;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "rdma.buffer.count=1",
        "DEVICE rdma.sender.kinds= rdma.buffer.count=1 STRUCT record.key.field=n",
        "DEVICE rdma.endpoint.type=UD rdma.datagram.qkey=0x11"
            + " rdma.multicast.group=239.1.2.3,ff0e::1",
        "UC_RING rdma.ring.checksum=none",
        "UC_RING rdma.ring.trailer.bytes=4 rdma.ring.checksum.field=trailer+0:be32",
        "RING rdma.ring.trailer.bytes=8 rdma.ring.frame.length=Trailer+0:LE64",
        "STRUCT payload.split=fixed record.key.field=n record.timestamp.field=n"
            + " record.timestamp.unit=NS",
        "rdma.transport=Fabric rdma.listen.address=0.0.0.0 rdma.repost.on=OFFSET-COMMIT",
        "record.headers=Sender,receive-time record.key=immediate",
        "rdma.buffer.size=1000000 " + RAW,
        "rdma.buffer.size=2000000 producer.override.max.request.size=2100000 " + RAW,
        "rdma.listen.port=65534 tasks.max=2",
        "value.converter=StringConverter transforms=decode",
        "value.converter=StringConverter SMT.Cast$Value",
        "value.converter=StringConverter transforms=x transforms.x.type=com.example.RegexRouter",
        "value.converter=LongConverter payload.format=avro payload.avro.schema=\"long\"",
        "key.converter=LongConverter record.key=immediate rdma.sender.kinds=plain",
        "key.converter=ByteArray header.converter=ByteArray record.key=sender"
            + " record.headers=sender",
        "key.converter=ByteArray STRUCT SMT.ValueToKey transforms=x,y"
            + " transforms.y.type=ExtractField$Key",
        "record.timestamp.min.ms=0",
        "rdma.max.record.bytes=1046528 " + RAW,
        "COMPACT rdma.sender.kinds=plain,stream",
        "COMPACT record.key=sender",
        "COMPACT DEVICE",
        "COMPACT STRUCT record.key.field=n",
        "COMPACT SMT.ValueToKey",
        "COMPACT topic.creation.groups=g topic.creation.g.include=t",
        "ENUM value.converter=AvroConverter value.converter.enhanced.avro.schema.support=true",
        "payload.format=avro payload.avro.schema=\"string\" value.converter=AvroConverter",
        "DEVICE rdma.control.address=lo",
        "DEVICE rdma.control.address=::1",
        "DEVICE rdma.control.address=127.0.0.0/8",
        "DEVICE rdma.control.address=eth0 rdma.secret=s",
        "DEVICE rdma.control.address=0.0.0.0 rdma.allowed.senders=192.0.2.0/24",
        "name=n topics=a topics.regex=b config.action.reload=none offsets.storage.topic=o"
            + " errors.log.enable=true transaction.boundary=poll connector.plugin.version=1"
            + " task.class=c tasks.max.enforce=true header.converter.x=y predicates=p"
            + " admin.override.retries=1 confluent.topic=l principal.service.name=s"
            + " reporter.result.topic.name=r transforms.x.payload.format=f rdbms.url=u"
      })
  void accepts(String pairs) {
    assertThat(errors(complete(pairs))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rdma.endpoints=a | rdma.endpoints | needs rdma.control.port
          DEVICE rdma.endpoints=a/b | rdma.endpoints | letters, digits
          DEVICE rdma.endpoints=a,udp-9 rdma.raw.udp.ports=9 | rdma.raw.udp.ports | named twice
          DEVICE rdma.endpoints=a,b rdma.max.connections=1 | rdma.max.connections | would have 2
          DEVICE rdma.transport=fabric | rdma.endpoints | rdma.transport=verbs
          DEVICE rdma.sender.kinds=stream exactly.once.support=required | rdma.sender.kinds | no devices
          DEVICE rdma.sender.kinds= rdma.buffer.size=900000 | rdma.buffer.size | max.request.size
          DEVICE rdma.control.port=65535 tasks.max=2 | rdma.control.port | pass port 65535
          DEVICE rdma.ring.slot.bytes=64 | rdma.ring.slot.bytes | needs rdma.ring.slots
          DEVICE rdma.sequence.field=immediate[0:7] | rdma.sequence.field | the highest first
          DEVICE rdma.sequence.field=trailer+0:u8 | rdma.sequence.field | Only rings
          rdma.multicast.group=192.0.2.1 | rdma.multicast.group | multicast address
          rdma.multicast.group=239.1.2.3 rdma.buffer.size=4096 | rdma.buffer.size | 4136
          rdma.multicast.group=239.1.2.3 rdma.datagram.qkey=0x80000000 | rdma.datagram.qkey | 0x7fffffff
          rdma.raw.udp.ports=9000 rdma.sequence.field=immediate[7:0] | rdma.sequence.field | UDP has no
          RING rdma.endpoint.type=ud | rdma.ring.slots | rc or uc
          RING rdma.endpoint.type=uc rdma.ring.checksum=none | rdma.ring.slot.field | order of arrival
          RING rdma.ring.slot.field=immediate[0:0] | rdma.ring.slot.field | enough for 4
          RING rdma.ring.slot.bytes=70000 | rdma.buffer.size | can have 70000
          RING rdma.ring.slot.bytes=64 rdma.ring.frame.length=65 | rdma.ring.slot.bytes | no room
          RING rdma.ring.slot.bytes=1000000000 rdma.ring.frame.length=1 | rdma.ring.slots | below 2 GiB
          RING rdma.ring.frame.length=trailer+0:be32 | rdma.ring.frame.length | ends at byte 4
          RING rdma.ring.checksum=none rdma.ring.checksum.field=immediate[31:0] | rdma.ring.checksum | remove the field
          DEVICE rdma.ring.checksum=none | rdma.ring.checksum | needs rdma.ring.slots
          RING rdma.ring.checksum.field=immediate[7:0] | rdma.ring.checksum.field | 32 bits
          topic=a/b                                    | topic                | letters, digits
          rdma.transport=tcp                           | rdma.transport       | verbs, fabric
          record.headers=sender,time                   | record.headers       | receive-time
          rdma.listen.address=192.0.2.1:7471           | rdma.listen.address  | without a port
          rdma.listen.address=192.0.2.300              | rdma.listen.address  | IP address
          rdma.listen.address=192.0.2.0/33             | rdma.listen.address  | from 0 to 32
          rdma.listen.address=0.0.0.0                  | rdma.listen.address  | one device
          rdma.listen.port=65535 tasks.max=2           | rdma.listen.port     | pass port 65535
          rdma.buffer.count=8 rdma.max.connections=9   | rdma.max.connections | rdma.buffer.count=8
          rdma.buffer.count=40000                      | rdma.buffer.count    | below 2 GiB
          rdma.buffer.size=64k                         | rdma.buffer.size     | Not a number
          rdma.buffer.size=1048576 value.converter=ByteArrayConverter | rdma.buffer.size | max.request.size is 1048576
          rdma.buffer.size=900000                      | rdma.buffer.size     | base64
          producer.override.buffer.memory=65536        | rdma.buffer.size     | buffer.memory is 65536
          topic.creation.default.max.message.bytes=999 | rdma.buffer.size     | max.message.bytes is 999
          rdma.keepalive.timeout.ms=30                 | rdma.keepalive.timeout.ms | 2000 and more
          rdma.rnr.delay.ms=NaN                        | rdma.rnr.delay.ms    | 0.01 to 655
          rdma.allowed.senders=eth0                    | rdma.allowed.senders | IP address
          rdma.allowed.topics=a,b/c                    | rdma.allowed.topics  | letters, digits
          rdma.sender.kinds=plain rdma.secret=s        | rdma.sender.kinds    | No sender could connect
          exactly.once.support=required                | rdma.sender.kinds    | only streams can replay
          rdma.read.buffer.bytes=1000                  | rdma.read.buffer.bytes | the largest record
          rdma.bufer.count=3                           | rdma.bufer.count     | Did you mean rdma.buffer.count?
          rdma.payload.format=json | rdma.payload.format | Did you mean payload.format?
          payload.key.field=a | payload.key.field | Did you mean record.key.field?
          record.timestamp.min.ms=0 rdma.sender.kinds=plain | record.timestamp.min.ms | needs
          value.converter=org.apache.kafka.connect.storage.StringConverter | payload.format | ByteArrayConverter
          payload.format=json value.converter=ByteArray | payload.format | JsonConverter
          payload.format=json value.converter=String | payload.format | Java's description
          payload.format=avro | payload.avro.schema | payload.avro.schema.file
          payload.format=avro payload.avro.schema={ | payload.avro.schema | Line 1
          payload.format=avro payload.avro.schema.file=pom.xml | payload.avro.schema.file | ends in .avsc
          payload.format=avro payload.avro.encoding=confluent | payload.avro.schema.folder | needs
          payload.avro.schema="int" | payload.avro.schema | payload.format=avro
          payload.format=struct payload.struct.layout=u8/**/a | payload.struct.byte.order | needs
          payload.charset=utf-9 | payload.charset | Java has
          payload.format=string payload.charset=UTF-16 payload.split=lines | payload.charset | LF
          payload.split=fixed | payload.split.size | needs
          payload.split=delimiter payload.split.delimiter=, | payload.split.delimiter | hexadecimal
          payload.on.error=dead-letter | payload.dead.letter.topic | needs
          payload.on.error=dead-letter payload.dead.letter.topic=t | payload.dead.letter.topic | of their own
          payload.on.error=dead-letter payload.dead.letter.topic=d transforms=x transforms.x.type=Cast$Value | payload.on.error | HasHeaderKey
          record.key.field=a | record.key.field | json, avro or struct
          record.topic.immediate.bits=0:7 record.topic.immediate.table=0=a | record.topic.immediate.bits | as 7:4
          record.topic.immediate.bits=1:0 record.topic.immediate.table=4=a | record.topic.immediate.table | at most 3
          record.topic.immediate.table=1=a,0x1=b | record.topic.immediate.table | twice
          record.topic.immediate.table=1=a/b | record.topic.immediate.table | letters
          STRUCT payload.split=fixed payload.split.size=16 | payload.split.size | takes 12 bytes
          record.topic.immediate.bits=7:0 | record.topic.immediate.bits | needs
          STRUCT record.key.field=n key.converter=LongConverter | record.key.field | any other type
          STRUCT record.key.field=m | record.key.field | no such field
          STRUCT record.key.field=v | record.key.field | one value
          STRUCT record.key.field=b | record.key.field | ByteArrayConverter
          STRUCT record.timestamp.field=n | record.timestamp.field | record.timestamp.unit
          STRUCT record.timestamp.field=b | record.timestamp.field | a number or a text
          """)
  void refuses(String pairs, String setting, String message) {
    Map<String, String> errors = errors(complete(pairs));

    assertThat(errors).containsOnlyKeys(setting);
    assertThat(errors.get(setting)).contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          value.converter= | value.converter | Add value.converter=org.apache.kafka.connect.converters.ByteArrayConverter for
          value.converter= payload.format=String | value.converter | storage.StringConverter for
          value.converter= payload.format=json | value.converter | JsonConverter and value.converter.schemas.enable=false for
          value.converter= STRUCT | value.converter | decimal.format=NUMERIC
          key.converter= | key.converter | Add key.converter=org.apache.kafka.connect.converters.ByteArrayConverter to
          value.converter=String SMT.RegexRouter | payload.format | Java's description
          value.converter=String transforms=x transforms.x.type=InsertHeader | payload.format | Java's description
          value.converter=String transforms=, | payload.format | Java's description
          value.converter=String STRUCT SMT.MaskField$Value | payload.format | Java's description
          value.converter=ByteArray STRUCT SMT.ValueToKey | payload.format | not bytes
          value.converter=Long | payload.format | only numbers
          value.converter=IntegerConverter ENUM | payload.format | only numbers
          key.converter= SMT.ValueToKey | key.converter | name a converter for those
          key.converter=ByteArray STRUCT SMT.ValueToKey | key.converter | keys with fields
          header.converter=ByteArray SMT.InsertHeader | header.converter | Leave out header.converter
          key.converter=Long | key.converter | a stream brings
          key.converter=Long record.key=sender rdma.sender.kinds=plain | key.converter | record.key
          key.converter=Integer record.key=immediate rdma.sender.kinds=plain | key.converter | record.key
          ENUM value.converter=io.confluent.connect.avro.AvroConverter | value.converter.enhanced.avro.schema.support | enums
          ENUM value.converter=Avro | value.converter.enhanced.avro.schema.support | enums
          rdma.max.record.bytes=1046529 value.converter=ByteArray | rdma.max.record.bytes | max.request.size is 1048576. Set that and the topic's max.message.bytes to 1048577
          rdma.max.record.bytes=40000000 producer.override.max.request.size=90000000 | rdma.max.record.bytes | buffer.memory
          COMPACT | topic.creation.default.cleanup.policy | create t as a compacted topic
          COMPACT topic.creation.default.cleanup.policy=delete,compact | topic.creation.default.cleanup.policy | record.key
          COMPACT record.key=stream | topic.creation.default.cleanup.policy | record.key
          COMPACT DEVICE record.key=none | topic.creation.default.cleanup.policy | record.key
          COMPACT SMT.RegexRouter | topic.creation.default.cleanup.policy | record.key
          COMPACT STRUCT record.key.field=n payload.on.error=dead-letter payload.dead.letter.topic=d | topic.creation.default.cleanup.policy | create d as
          COMPACT topic.creation.default.cleanup.policy=delete record.topic.immediate.table=1=u topic.creation.groups=g topic.creation.g.include=u topic.creation.g.cleanup.policy=compact | topic.creation.g.cleanup.policy | create u as
          UC_RING | rdma.ring.checksum.field | only a checksum
          DEVICE rdma.control.address=0.0.0.0 | rdma.control.address | rdma.secret or rdma.allowed.senders
          DEVICE rdma.control.address=eth0 | rdma.control.address | not on loopback
          DEVICE rdma.control.address=127.0.0.0/1 | rdma.control.address | not on loopback
          DEVICE rdma.control.address= | rdma.control.address | not on loopback
          rmda.listen.port=1 | rmda.listen.port | Did you mean rdma.listen.port?
          paylod.format=json | paylod.format | Did you mean payload.format?
          records.key=sender | records.key | Did you mean record.key?
          RDMA_LISTEN_PORT=1 | RDMA_LISTEN_PORT | Did you mean rdma.listen.port?
          secret=hunter2 | secret | Did you mean rdma.secret?
          rmda.unheard.of=1 | rmda.unheard.of | docs/settings.md
          """)
  void refusesOnlyAtValidationAndWarnsAtTheStart(String pairs, String setting, String message) {
    Map<String, String> config = complete(pairs);
    Map<String, String> errors = errors(config);

    assertThat(errors).containsOnlyKeys(setting);
    assertThat(errors.get(setting)).contains(message).doesNotContain("hunter2");
    connector.start(config);
    assertThat(warningsIn(config)).anyMatch(risk -> risk.contains(message));
  }

  @Test
  void reportsAllProblemsAtOnce() {
    assertThat(errors(config("rdma.buffer.count=40000 rmda.secret=s COMPACT")))
        .containsOnlyKeys(
            "rdma.buffer.count",
            "rmda.secret",
            "topic.creation.default.cleanup.policy",
            "key.converter",
            "value.converter");
    assertThat(
            errors(
                complete(
                    "STRUCT record.key.field=m record.timestamp.field=m payload.split=delimiter")))
        .containsOnlyKeys("record.key.field", "record.timestamp.field", "payload.split.delimiter");
    assertThat(errors(complete("rdma.buffer.size=64k rdma.typo=1 rmda.secret=s key.converter=")))
        .containsOnlyKeys("rdma.buffer.size", "rdma.typo", "rmda.secret", "key.converter");
  }

  @ParameterizedTest
  @CsvSource({
    "'', UNSUPPORTED",
    "rdma.sender.kinds=Stream, SUPPORTED",
    "rdma.secret=s, SUPPORTED",
    "rdma.secret=s errors.tolerance=all, UNSUPPORTED"
  })
  void exactlyOnceIsDeclaredOnlyWhereEverySenderCanReplay(
      String pairs, ExactlyOnceSupport support) {
    assertThat(connector.exactlyOnceSupport(config(pairs))).isEqualTo(support);
  }

  @Test
  void theTopicIsRequired() {
    Map<String, String> config = complete("topics=t");
    config.remove("topic");

    assertThat(errors(config)).containsOnlyKeys("topic", "topics");
    assertThat(errors(config).get("topics")).endsWith("Did you mean topic?");
  }

  @ParameterizedTest
  @CsvSource({
    "errors.tolerance=ALL, errors.tolerance",
    "producer.override.interceptor.classes=com.example.Other, RdmaProducerInterceptor",
    "payload.format=json value.converter=AvroConverter, have no schema",
    "STRUCT value.converter=JsonConverter, decimal.format",
    "payload.on.error=dead-letter payload.dead.letter.topic=d transforms=x, also get dead letters",
    "UC_RING rdma.ring.checksum=none rdma.sequence.field=immediate[31:8], a mix of two",
    "producer.override.acks=1, acks=1",
    "producer.override.enable.idempotence=false, If the worker",
    "producer.override.max.in.flight.requests.per.connection=5, enable.idempotence"
  })
  void warnsOfSettingsThatCanLoseOrReorder(String pairs, String warning) {
    assertThat(warningsIn(complete(pairs))).singleElement().asString().contains(warning);
    assertThat(warningsIn(complete("producer.override.acks=-1 errors.tolerance=none"))).isEmpty();
  }
}
