package io.rdmakafka.connect.payload.struct;

import io.rdmakafka.connect.payload.Budget;
import io.rdmakafka.connect.payload.PayloadException;
import io.rdmakafka.connect.payload.TextReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** Several of one type in a row: a text, a string of bytes, or an array. */
interface Repeat {
  Schema schema();

  int itemSize();

  Object read(byte[] payload, int offset, int count, Budget budget) throws PayloadException;

  /** With a number of items that the layout fixes. */
  record Fixed(Repeat items, int count) implements Shape {
    @Override
    public Schema schema() {
      return items.schema();
    }

    @Override
    public int size() {
      return items.itemSize() * count;
    }

    @Override
    public Object read(byte[] payload, int offset, Budget budget) throws PayloadException {
      return items.read(payload, offset, count, budget);
    }
  }

  /** It ends at its first NUL, if it has one. */
  record Chars(TextReader text) implements Repeat {
    @Override
    public Schema schema() {
      return Schema.STRING_SCHEMA;
    }

    @Override
    public int itemSize() {
      return 1;
    }

    @Override
    public Object read(byte[] payload, int offset, int count, Budget budget)
        throws PayloadException {
      int length = 0;
      while (length < count && payload[offset + length] != 0) {
        length++;
      }
      return budget.text(text.read(payload, offset, length).toString());
    }
  }

  /** Bytes, as they are. */
  record Bytes() implements Repeat {
    @Override
    public Schema schema() {
      return Schema.BYTES_SCHEMA;
    }

    @Override
    public int itemSize() {
      return 1;
    }

    @Override
    public Object read(byte[] payload, int offset, int count, Budget budget)
        throws PayloadException {
      return budget.bytes(Arrays.copyOfRange(payload, offset, offset + count));
    }
  }

  /** An array of anything else. */
  record Items(Shape item, Schema schema, int itemSize) implements Repeat {
    Items(Shape item) {
      this(item, SchemaBuilder.array(item.schema()).build(), item.size());
    }

    @Override
    public Object read(byte[] payload, int offset, int count, Budget budget)
        throws PayloadException {
      budget.container();
      budget.expect(count);
      List<Object> values = new ArrayList<>(count);
      try {
        for (int i = 0; i < count; i++) {
          values.add(item.read(payload, offset + i * itemSize, budget));
        }
      } catch (PayloadException e) {
        throw e.inItem(values.size());
      }
      return values;
    }
  }
}
