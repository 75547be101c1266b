package io.rdmakafka.connect.payload.struct;

import io.rdmakafka.connect.payload.Budget;
import io.rdmakafka.connect.payload.struct.StructShape.Member;
import io.rdmakafka.connect.payload.struct.Tokens.Token;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** Lays members out one after another, with no alignment, and refuses what cannot be. */
final class StructBuilder {
  static final int MAX_BYTES = 1 << 30;
  private static final int MAX_PARTS = 100_000;

  private final Tokens tokens;
  private final int maxDepth;
  private final Map<String, Member> members = new LinkedHashMap<>();
  private StructShape.@Nullable Tail tail;
  private long bits;
  private ByteOrder bitOrder = ByteOrder.LITTLE_ENDIAN;
  private int depth = 1;
  private int parts;

  StructBuilder(Tokens tokens, int maxDepth) {
    this.tokens = tokens;
    this.maxDepth = maxDepth;
  }

  void add(Token name, Shape shape) {
    requireWholeBytes(name);
    place(name, shape);
    advance(name, shape.size() * 8L);
  }

  void pad(Token at, int bytes) {
    requireWholeBytes(at);
    advance(at, bytes * 8L);
  }

  /** A token that is no name makes it padding. */
  void addBits(Token name, Scalar type, int width, ByteOrder order) {
    if (bits % 8 != 0 && !order.equals(bitOrder)) {
      throw tokens.mistake(name, "Bit fields that share a byte need the same byte order.");
    }
    bitOrder = order;
    if (name.isName()) {
      place(name, new NumberShape(type, (int) (bits % 8), width, order));
    }
    advance(name, width);
  }

  void addTail(Token name, Repeat items, @Nullable Token count) {
    requireWholeBytes(name);
    Member counter = count == null ? null : members.get(count.text());
    if (count != null
        && !(counter != null
            && counter.shape() instanceof NumberShape number
            && (number.kind() == Scalar.Kind.SIGNED || number.kind() == Scalar.Kind.UNSIGNED))) {
      throw tokens.mistake(
          count, "A length is a number, or the name of an earlier integer of this struct.");
    }
    admit(name, new Repeat.Fixed(items, 0));
    advance(name, 0);
    tail = new StructShape.Tail(name.text(), items, counter);
  }

  StructShape build(String name, Token end) {
    requireWholeBytes(end);
    if (members.isEmpty() && tail == null) {
      throw tokens.mistake(end, "A struct needs a field with a name.");
    }
    SchemaBuilder builder = SchemaBuilder.struct().name(name);
    members.forEach((field, member) -> builder.field(field, member.shape().schema()));
    if (tail != null) {
      builder.field(tail.name(), tail.items().schema());
    }
    Schema schema = builder.build();
    return new StructShape(
        schema,
        (int) (bits / 8),
        List.copyOf(members.values()),
        tail,
        Budget.frameOf(schema),
        depth,
        parts);
  }

  private void place(Token name, Shape shape) {
    admit(name, shape);
    members.put(name.text(), new Member(name.text(), (int) (bits / 8), shape));
  }

  private void admit(Token name, Shape shape) {
    if (members.containsKey(name.text())) {
      throw tokens.mistake(name, "This struct already has a field " + name.text() + ".");
    }
    int levels = 1;
    Shape inner = shape;
    while (inner instanceof Repeat.Fixed fixed && fixed.items() instanceof Repeat.Items items) {
      inner = items.item();
      levels++;
    }
    if (inner instanceof StructShape struct) {
      if (struct.tail() != null) {
        throw tokens.mistake(name, "A struct with a trailing part cannot be inside another.");
      }
      levels += struct.depth();
      parts += struct.parts();
    }
    depth = Math.max(depth, levels);
    if (depth > maxDepth) {
      throw tooDeep(name);
    }
    if (++parts > MAX_PARTS) {
      throw tokens.mistake(name, "A layout has at most " + MAX_PARTS + " fields in all.");
    }
  }

  IllegalArgumentException tooDeep(Token at) {
    return tokens.mistake(at, "This is nested deeper than payload.max.depth=" + maxDepth + ".");
  }

  IllegalArgumentException tooLarge(Token at) {
    return tokens.mistake(at, "A record has at most 1 GiB.");
  }

  private void advance(Token at, long by) {
    if (tail != null) {
      throw tokens.mistake(at, "Nothing can follow the trailing part, " + tail.name() + ".");
    }
    bits += by;
    if (bits > MAX_BYTES * 8L) {
      throw tooLarge(at);
    }
  }

  /** Compilers differ in how they fill up, so the layout has to say. */
  private void requireWholeBytes(Token at) {
    if (bits % 8 != 0) {
      throw tokens.mistake(
          at,
          "The bit fields before this end inside a byte. Add the unused bits, as in \"uint8_t :%d;\"."
              .formatted(8 - bits % 8));
    }
  }
}
