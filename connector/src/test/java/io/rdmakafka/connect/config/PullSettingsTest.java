package io.rdmakafka.connect.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.PullOptions;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PullSettingsTest {
  /** A valid config, with {@code name=value} changes. A name alone is removed. */
  private static Map<String, String> config(String changes) {
    Map<String, String> config = new HashMap<>();
    String valid =
        "topic=t key.converter=StringConverter value.converter=ByteArrayConverter"
            + " rdma.pull.from=192.0.2.2:7000 rdma.pull.bytes=64 rdma.pull.address=0"
            + " rdma.pull.key=1 ";
    for (String change : (valid + changes).strip().split(" ", -1)) {
      String[] parts = change.split("=", 2);
      config.compute(parts[0], (name, old) -> parts.length == 2 ? parts[1] : null);
    }
    return config;
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 0, 0",
    "4096, 255, 1000, ff",
    "0xFFFFffffFFFFffff, 0Xffffffff, ffffffffffffffff, ffffffff",
    "18446744073709551615, 4294967295, ffffffffffffffff, ffffffff",
    "private+0:be64, private+8:be32, 8102030405060788, 890a0b8c",
    "private+0:le64, private+8:le32, 8807060504030281, 8c0b0a89",
    "private+8:be32, private+0:u8, 890a0b8c, 81"
  })
  void addressAndKeyAreNumbersOrFields(String address, String key, String at, String with) {
    Map<String, String> config = config("rdma.pull.address=" + address + " rdma.pull.key=" + key);
    ByteBuffer reply = ByteBuffer.wrap(HexFormat.of().parseHex("8102030405060788890a0b8c"));

    PullOptions pull = Objects.requireNonNull(Settings.of(config).devices().specs().get(0).pull());

    assertThat(Long.toHexString(pull.address().in(reply))).isEqualTo(at);
    assertThat(Long.toHexString(pull.key().in(reply))).isEqualTo(with);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rdma.pull.from=scanner | rdma.pull.from | HOST:PORT
          rdma.pull.from=a:1,a:1 | rdma.pull.from | named twice
          rdma.transport=fabric | rdma.pull.from | rdma.transport=verbs
          rdma.pull.bytes | rdma.pull.bytes | needs rdma.pull.bytes
          rdma.pull.address | rdma.pull.address | needs rdma.pull.address
          rdma.pull.key | rdma.pull.key | needs rdma.pull.key
          rdma.pull.from rdma.pull.address rdma.pull.key | rdma.pull.bytes | rdma.pull.from
          rdma.pull.bytes=0 | rdma.pull.bytes | 1 or more
          rdma.pull.bytes=4097 rdma.buffer.size=4096 | rdma.buffer.size | rdma.pull.bytes is 4097
          rdma.pull.address=0x10000000000000000 | rdma.pull.address | up to 64 bits
          rdma.pull.address=-1 | rdma.pull.address | up to 64 bits
          rdma.pull.address=010 | rdma.pull.address | up to 64 bits
          rdma.pull.address=payload+0:be64 | rdma.pull.address | private+0:be64
          rdma.pull.address=private+189:be64 | rdma.pull.address | 196 bytes
          rdma.pull.address=private+0 | rdma.pull.address | private+0:be64
          rdma.pull.key=4294967296 | rdma.pull.key | up to 32 bits
          rdma.pull.key=private+0:be64 | rdma.pull.key | up to 32 bits
          rdma.pull.timeout.ms=0 | rdma.pull.timeout.ms | 1 to 3600000
          rdma.sequence.field=immediate[7:0] | rdma.sequence.field | nor has a READ
          rdma.sequence.field=private+0:be32 | rdma.sequence.field | Only rdma.pull.address
          """)
  void refuses(String changes, String setting, String words) {
    assertThat(Validation.of(config(changes)))
        .filteredOn(value -> !value.errorMessages().isEmpty())
        .singleElement()
        .returns(setting, ConfigValue::name)
        .satisfies(value -> assertThat(value.errorMessages().get(0)).contains(words));
  }

  @Test
  void eachDeviceHasOneTask() {
    Settings settings =
        Settings.of(config("rdma.sender.kinds= rdma.pull.from=a:1,[2001:db8::2]:2"));

    assertThat(settings.usefulTasks(5)).isEqualTo(2);
    assertThat(settings.devices().specsOf(0, 2))
        .map(EndpointSpec::name)
        .containsExactly("pull-a-1");
    assertThat(settings.devices().specsOf(1, 2))
        .map(EndpointSpec::name)
        .containsExactly("pull-2001:db8::2-2");
    assertThat(settings.devices().specsOf(2, 3)).isEmpty();
  }
}
