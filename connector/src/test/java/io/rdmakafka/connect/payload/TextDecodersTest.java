package io.rdmakafka.connect.payload;

import static io.rdmakafka.connect.payload.Payloads.hex;
import static io.rdmakafka.connect.payload.Payloads.outcome;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextDecodersTest {
  private static final Decoder JSON = new JsonDecoder(UTF_8, JsonNumbers.EXACT, 3, false);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"b":[1,true,null],"a":{"c":"é"}} | {"b":[1,true,null],"a":{"c":"é"}}
          -9223372036854775808              | -9223372036854775808
          18446744073709551615              | "18446744073709551615"
          [0.1,-0.0,1.50,1e3]               | [0.1,-0.0,1.5,1000.0]
          0.10000000000000001               | "0.10000000000000001"
          [1e400,1e-99999999999,0e99999999999] | ["1e400","1e-99999999999",0.0]
          null                              | a tombstone
          ~ ~                               | holds no JSON value
          {"a":1}{"a":2}                    | at character 8: More follows
          {"a":[1,                          | not valid JSON. Unexpected end-of-input
          {"a":[{"b":[]}]}                  | in a[0].b: It is nested deeper than payload.max.depth=3
          {"a":1,"a":2}                     | in a: Its object has this name twice
          ["\\ud800"]                       | in [0]: A string has half of a surrogate pair
          NaN                               | Non-standard token 'NaN'.
          {"a\\nb":{"x":1,"x":1}}           | in a?b.x:
          """)
  void json(String payload, String expected) {
    String found = outcome(JSON, payload.getBytes(UTF_8));
    assertThat(found).contains(expected);
    assertThat(found.equals(expected) || found.startsWith("Bad payload")).as(found).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DOUBLE | [1,0.1,1.0E19,"1e400"]
          TEXT   | [1,"0.10000000000000001","10000000000000000001","1e400"]
          """)
  void jsonNumbersCanHaveOneType(JsonNumbers numbers, String expected) {
    byte[] payload = "[1,0.10000000000000001,10000000000000000001,1e400]".getBytes(UTF_8);
    assertThat(outcome(new JsonDecoder(UTF_8, numbers, 1, false), payload)).isEqualTo(expected);
  }

  @Test
  void anyNumberComesOutAsTheSameNumber() {
    Random random = new Random(1);
    for (int i = 0; i < 50_000; i++) {
      BigDecimal number =
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(50) - 25);
      String written = random.nextBoolean() ? number.toString() : number.toPlainString();
      assertThat(new BigDecimal(outcome(JSON, written.getBytes(UTF_8)).replace("\"", "")))
          .isEqualByComparingTo(number);
    }
  }

  @Test
  void aByteOrderMarkAndALineEndAreNoPartOfTheJson() {
    assertThat(outcome(JSON, "\uFEFF[1]\r\n".getBytes(UTF_8))).isEqualTo("[1]");
  }

  @Test
  void textIsInItsCharsetOrRefused() {
    assertThat(outcome(new StringDecoder(Charset.forName("latin1")), hex("61 e9")))
        .isEqualTo("\"aé\"");
    assertThat(outcome(new StringDecoder(UTF_8), hex("61 e9")))
        .isEqualTo("Bad payload at byte 1: The text is not valid UTF-8.");
    assertThat(outcome(JSON, hex("22 c0 af 22"))).contains("at byte 1: The text is not valid");
  }

  @Test
  void mutantsAreRefusedOrConvert() {
    byte[] json =
        "{\"a\":[1,-2.5e10,\"\\u0001\\\"€😀\\n\"],\"b\":{\"c\":null,\"d\":false},\"e\":123456789012345678901}"
            .getBytes(UTF_8);
    for (Decoder decoder : List.of(JSON, new StringDecoder(UTF_8))) {
      assertThat(Payloads.checkMutants(decoder, json, new Random(1), 5000)).isBetween(1000, 4900);
    }
  }
}
