package io.rdmakafka.connect.stream;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.receive.Delivery;
import io.rdmakafka.connect.receive.Tally;
import io.rdmakafka.connect.records.Unpacker;
import io.rdmakafka.connect.settle.Ledger;
import io.rdmakafka.connect.settle.Receipt;
import io.rdmakafka.protocol.RecordReader;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.protocol.ViolationException;
import io.rdmakafka.protocol.receiving.Batch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the records of frames, which the receiver has checked. It can stop inside one. */
public final class StreamUnpacker implements Unpacker {
  private static final Logger log = LoggerFactory.getLogger(StreamUnpacker.class);
  private static final int MAX_PARTITIONS_KEPT = 10_000;

  /** One delivery, held while it is being unpacked and by each of its unsettled receipts. */
  private final class Parcel implements Consumer<Receipt> {
    final Delivery delivery;
    final Batch batch;
    final AtomicInteger holds = new AtomicInteger(1);
    long next;
    int consumed;

    Parcel(Delivery delivery) {
      this.delivery = delivery;
      this.batch = Objects.requireNonNull(delivery.batch());
      this.next = batch.first();
    }

    @Override
    public void accept(Receipt settled) {
      settled.forEachDropped(batch::drop);
      letGo();
    }

    void letGo() {
      if (holds.decrementAndGet() == 0) {
        release.accept(delivery);
      }
    }
  }

  private final RecordMaker maker;
  private final boolean lossy;
  private final boolean mayFilter;
  private final Ledger ledger;
  private final Consumer<Delivery> release;
  private final Tally refusals = new Tally();

  /** One instance for each stream, which Connect then compares by identity. */
  private final Map<String, Map<String, ?>> partitions = new HashMap<>();

  private @Nullable Parcel unfinished;

  public StreamUnpacker(Settings settings, Ledger ledger, Consumer<Delivery> release) {
    this.maker = new RecordMaker(settings);
    this.lossy = settings.toleratesErrors();
    this.mayFilter = settings.mayFilter();
    this.ledger = ledger;
    this.release = release;
  }

  @Override
  public boolean unpack(Delivery delivery, int limit, List<SourceRecord> records) {
    Parcel parcel = unfinished != null ? unfinished : new Parcel(delivery);
    if (delivery.length() == 0) {
      refuse(parcel, maker.tooLarge);
    } else {
      parcel.consumed += unpackInPlace(parcel, limit, records);
    }
    unfinished = parcel.next <= parcel.batch.last() ? parcel : null;
    if (unfinished == null) {
      parcel.letGo();
    }
    return unfinished == null;
  }

  /** Returns how many bytes it has passed. */
  private int unpackInPlace(Parcel parcel, int limit, List<SourceRecord> records) {
    Delivery delivery = parcel.delivery;
    try {
      return delivery
          .region()
          .lend(
              delivery.offset() + parcel.consumed,
              delivery.length() - parcel.consumed,
              bytes -> {
                RecordReader reader = new RecordReader(bytes);
                while (parcel.next <= parcel.batch.last() && records.size() < limit) {
                  fillReceipt(parcel, reader, limit, records);
                }
                return reader.consumed();
              });
    } catch (ViolationException e) {
      throw new IllegalStateException("A frame has changed since it was checked.", e);
    }
  }

  /** A refusal ends a receipt, since its records are consecutive and share an offset's doubt. */
  private void fillReceipt(
      Parcel parcel, RecordReader reader, int limit, List<SourceRecord> records)
      throws ViolationException {
    long first = parcel.next;
    StreamSource source =
        new StreamSource(
            partitionOf(parcel.batch.stream()), parcel.batch.checkpoint(first, lossy), mayFilter);
    Receipt receipt = new Receipt(source, first, parcel);
    try {
      for (;
          parcel.next <= parcel.batch.last() && records.size() < limit && !receipt.isFull();
          parcel.next++) {
        reader.advance();
        records.add(maker.make(reader, parcel.delivery, source, receipt));
        receipt.add(reader.size());
      }
    } catch (RecordMaker.RefusedException e) {
      refuse(parcel, e.reason);
    }
    if (receipt.nextSequence() > first) {
      parcel.holds.incrementAndGet();
      ledger.enter(receipt);
    }
  }

  private void refuse(Parcel parcel, String reason) {
    long sequence = parcel.next++;
    parcel.batch.refuse(sequence, reason);
    if (refusals.countAndAsk()) {
      log.warn(
          "Refused record {} of stream \"{}\". {} Refused so far: {}.",
          sequence,
          Text.printable(parcel.batch.stream()),
          reason,
          refusals.total());
    }
  }

  private Map<String, ?> partitionOf(String stream) {
    if (partitions.size() > MAX_PARTITIONS_KEPT) {
      partitions.clear();
    }
    return partitions.computeIfAbsent(stream, StreamOffsets::partition);
  }
}
