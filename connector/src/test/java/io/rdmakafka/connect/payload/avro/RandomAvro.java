package io.rdmakafka.connect.payload.avro;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Seeded schemas, and data for them as Avro's generic classes. */
final class RandomAvro {
  private static final List<Schema.Type> PRIMITIVES =
      List.of(
          Schema.Type.BOOLEAN,
          Schema.Type.INT,
          Schema.Type.LONG,
          Schema.Type.FLOAT,
          Schema.Type.DOUBLE,
          Schema.Type.STRING,
          Schema.Type.BYTES);
  private static final List<String> LOGICAL =
      List.of(
          "int date",
          "int time-millis",
          "long time-micros",
          "long timestamp-millis",
          "long timestamp-micros",
          "long local-timestamp-nanos",
          "string uuid");

  final Random random;
  private final boolean fixedDecimals;
  private int names;

  RandomAvro(long seed, boolean fixedDecimals) {
    this.fixedDecimals = fixedDecimals;
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** In blocks with their sizes, at times. */
  byte[] encode(Schema schema, Object datum) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    BinaryEncoder encoder =
        random.nextBoolean()
            ? EncoderFactory.get().binaryEncoder(out, null)
            : new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(out, null);
    new GenericDatumWriter<>(schema).write(datum, encoder);
    encoder.flush();
    return out.toByteArray();
  }

  Schema record(int depth) {
    List<Schema.Field> fields = new ArrayList<>();
    for (int n = 1 + random.nextInt(5); n > 0; n--) {
      Schema type = schema(depth + 1, true);
      fields.add(
          new Schema.Field(
              "f" + names++, type, doc(), random.nextBoolean() ? defaultOf(type) : null));
    }
    return Schema.createRecord("R" + names++, doc(), "a.b", false, fields);
  }

  Object datum(Schema schema) {
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> random.nextBoolean();
      case INT ->
          schema.getLogicalType() instanceof LogicalTypes.TimeMillis
              ? random.nextInt(86_400_000)
              : random.nextInt() >> random.nextInt(32);
      case LONG -> random.nextLong() >> random.nextInt(64);
      case FLOAT -> Float.intBitsToFloat(random.nextInt());
      case DOUBLE -> Double.longBitsToDouble(random.nextLong());
      case STRING -> text();
      case BYTES ->
          ByteBuffer.wrap(BigInteger.valueOf(random.nextLong()).shiftLeft(9).toByteArray());
      case FIXED ->
          new GenericData.Fixed(
              schema, ByteBuffer.allocate(4).putInt(random.nextInt() >> 8).array());
      case ENUM -> new GenericData.EnumSymbol(schema, pick(schema.getEnumSymbols()));
      case UNION -> datum(pick(schema.getTypes()));
      case ARRAY ->
          IntStream.range(0, random.nextInt(5))
              .mapToObj(i -> datum(schema.getElementType()))
              .toList();
      case MAP -> {
        Map<String, Object> map = new HashMap<>();
        IntStream.range(0, random.nextInt(4))
            .forEach(i -> map.put(text(), datum(schema.getValueType())));
        yield map;
      }
      case RECORD -> {
        GenericData.Record record = new GenericData.Record(schema);
        schema.getFields().forEach(field -> record.put(field.pos(), datum(field.schema())));
        yield record;
      }
    };
  }

  private Schema schema(int depth, boolean mayBeUnion) {
    return switch (random.nextInt(depth > 3 ? 7 : mayBeUnion ? 12 : 10)) {
      case 0, 1, 2 -> Schema.create(pick(PRIMITIVES));
      case 3 ->
          new Schema.Parser()
              .parse("{\"type\":\"" + pick(LOGICAL).replace(" ", "\",\"logicalType\":\"") + "\"}");
      case 4 ->
          !fixedDecimals || random.nextBoolean()
              ? LogicalTypes.decimal(30, random.nextInt(12))
                  .addToSchema(Schema.create(Schema.Type.BYTES))
              : LogicalTypes.decimal(9, 2).addToSchema(fixed());
      case 5 -> fixed();
      case 6 ->
          Schema.createEnum(
              "E" + names++,
              doc(),
              "a.b",
              List.of("X", "Y", "Z"),
              random.nextBoolean() ? "Z" : null);
      case 7 -> Schema.createArray(schema(depth + 1, true));
      case 8 -> Schema.createMap(schema(depth + 1, true));
      case 9 -> record(depth);
      default -> union(depth);
    };
  }

  /** With one branch of each underlying type at most, which is as far as the oracle can tell. */
  private Schema union(int depth) {
    Map<Schema.Type, Schema> branches = new LinkedHashMap<>();
    for (int n = 1 + random.nextInt(2) * random.nextInt(4); n > 0; n--) {
      Schema branch = schema(depth + 1, false);
      Schema.Type type = branch.getType();
      branches.put(
          type == Schema.Type.FIXED
              ? Schema.Type.BYTES
              : type == Schema.Type.ENUM ? Schema.Type.STRING : type,
          branch);
    }
    List<Schema> types = new ArrayList<>(branches.values());
    if (random.nextInt(3) > 0) {
      types.add(random.nextInt(types.size() + 1), Schema.create(Schema.Type.NULL));
    }
    return Schema.createUnion(types);
  }

  private Schema fixed() {
    return Schema.createFixed("F" + names++, null, "a.b", 4);
  }

  private Object defaultOf(Schema schema) {
    return switch (schema.getType()) {
      case BOOLEAN, INT, LONG, STRING -> datum(schema);
      case DOUBLE -> 0.5;
      case ENUM -> "Y";
      case ARRAY -> List.of();
      case MAP -> Map.of();
      case NULL -> JsonProperties.NULL_VALUE;
      case UNION ->
          ConnectSchemas.isOptionalType(schema) ? defaultOf(schema.getTypes().get(0)) : null;
      default -> null;
    };
  }

  private String text() {
    return Stream.generate(() -> pick(List.of("a", "\"", "\0", "é", "€", "😀")))
        .limit(random.nextInt(6))
        .collect(Collectors.joining());
  }

  private String doc() {
    return random.nextBoolean() ? null : "About " + names + ".";
  }

  private <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }
}
