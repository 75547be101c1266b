package io.rdmakafka.connect.payload.avro;

import io.rdmakafka.connect.payload.PayloadException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one value of one type as Connect data, and charges the budget for it. */
interface ValueReader {
  @Nullable Object read(AvroInput in) throws IOException, PayloadException;
}
