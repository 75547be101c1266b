package io.rdmakafka.connect.payload.avro;

import static io.rdmakafka.connect.payload.Payloads.hex;
import static io.rdmakafka.connect.payload.Payloads.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rdmakafka.connect.payload.Payloads;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchemaFolderTest {
  @TempDir Path folder;

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }

  private SchemaFolder open(AvroEncoding encoding) {
    return new SchemaFolder(folder, encoding, null, 9);
  }

  private static byte[] singleObject(String type, Object datum) throws IOException {
    return new BinaryMessageEncoder<>(
            GenericData.get(), new org.apache.avro.Schema.Parser().parse(type))
        .encode(datum)
        .array();
  }

  @Test
  void aFingerprintFindsItsFileHoweverThatWasSaved() throws IOException {
    write("a.AVSC", "\uFEFF{\r\n  \"type\": \"int\"\r\n}");
    write("b.avsc", "\"string\"\n");
    write(".b.avsc", "an editor's");
    write("README", "no schema");
    SchemaFolder decoder = open(AvroEncoding.SINGLE_OBJECT);

    assertThat(outcome(decoder, singleObject("\"int\"", 7))).isEqualTo("7");
    assertThat(outcome(decoder, singleObject("\"string\"", "x"))).isEqualTo("\"x\"");
    assertThat(outcome(decoder, hex("c301 0102030405060708")))
        .contains("fingerprint 0102030405060708");
    assertThat(outcome(decoder, hex("c302 0102030405060708")))
        .contains("begin with 0xc301 and 8 more");
    assertThat(
            Payloads.checkMutants(decoder, singleObject("\"string\"", "text"), new Random(1), 500))
        .isBetween(200, 490);
  }

  @Test
  void anIdFindsItsFileAlsoOneThatCameLater() throws IOException {
    write("1.avsc", "\"int\"");
    SchemaFolder decoder =
        new SchemaFolder(folder, AvroEncoding.CONFLUENT, AvroType.parse("\"double\"", 9), 9);
    assertThat(outcome(decoder, hex("00 00000001 02"))).isEqualTo("1.0");
    assertThat(outcome(decoder, hex("00 00000102 04"))).contains("id 258");
    assertThat(outcome(decoder, hex("00 0000"))).contains("begin with 0x00 and 4 more");

    write("2.avsc", "{ half written");
    write("258-reading.avsc", "\"long\"");
    await().until(() -> outcome(decoder, hex("00 00000102 04")).equals("2.0"));
  }

  @Test
  void aFolderThatCannotServeIsExplained() throws IOException {
    assertThatThrownBy(() -> open(AvroEncoding.CONFLUENT)).hasMessageContaining("no .avsc file");
    write("a.avsc", "\"long\"");
    assertThatThrownBy(() -> open(AvroEncoding.CONFLUENT))
        .hasMessageContaining("a.avsc: Its name must begin with its id");
    write("b.avsc", "{\"type\":\"long\",\"logicalType\":\"timestamp-millis\"}");
    assertThat(open(AvroEncoding.SINGLE_OBJECT).problems())
        .singleElement()
        .asString()
        .contains("b.avsc", "a.avsc", "differs");
    assertThat(outcome(open(AvroEncoding.SINGLE_OBJECT), singleObject("\"long\"", 1L)))
        .contains("Two files");
    Files.writeString(folder.resolve("b.avsc"), "\"int\"", Charset.forName("UTF-16"));
    assertThat(open(AvroEncoding.SINGLE_OBJECT).problems())
        .singleElement()
        .asString()
        .contains("not UTF-8");
  }
}
