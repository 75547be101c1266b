package io.rdmakafka.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmakafka.cli.input.InputFile;
import io.rdmakafka.cli.input.RecordSink;
import io.rdmakafka.protocol.Records;
import io.rdmakafka.sender.DeliveryCallback;
import io.rdmakafka.sender.StreamException;
import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Hands records to a stream's sender, less those that a resume skips. */
final class StreamSink implements RecordSink {
  /**
   * A JSON connector drops blank records, and remembers the reasons of only 10,000 drops that it
   * has yet to report. Beyond those, it would report all as in doubt.
   */
  private static final int MAX_UNREPORTED_BLANKS = 4096;

  private final StreamSender sender;
  private final RecordFields fields;
  private final StreamReport report;

  /** Made once, since the sender keeps an entry for each change of callback. */
  private final DeliveryCallback reportOfContent;

  private @Nullable String fileName;
  private long toSkip;
  private int unreportedBlanks;
  private boolean mayDropBlanks = true;

  StreamSink(StreamSender sender, RecordFields fields, StreamReport report) {
    this.sender = sender;
    this.fields = fields;
    this.report = report;
    this.reportOfContent = report::onReportOfContent;
    this.toSkip = sender.resumedAfter();
  }

  /** How many records the earlier runs had beyond those that were read. */
  long leftToSkip() {
    return toSkip;
  }

  @Override
  public void beginFile(InputFile file) {
    fileName = fields.namesFiles ? file.ownName().orElse(null) : null;
  }

  @Override
  public void onEndOfPipe() throws IOException {
    StopOnSignal.letSignalArrive();
  }

  @Override
  public void accept(byte[] bytes, int start, int length) throws IOException {
    if (toSkip > 0) {
      toSkip--;
      return;
    }
    int end = start + length;
    try {
      StreamRecord record = fields.toRecord(bytes, start, end);
      int valueStart = fields.valueStart(bytes, start, end);
      boolean hasContent = fields.namesFiles || !isBlank(bytes, start, valueStart);
      sender.send(
          fileName == null ? record : withFileName(record, length, fileName),
          hasContent ? reportOfContent : report);
      if (mayDropBlanks
          && !hasContent
          && isBlank(bytes, valueStart, end)
          && ++unreportedBlanks == MAX_UNREPORTED_BLANKS) {
        awaitReports();
      }
    } catch (InterruptedException | TimeoutException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted.");
    }
  }

  /** Headers count towards the connector's limit, which may be exactly the size of the files. */
  private StreamRecord withFileName(StreamRecord record, int length, String name) {
    byte[] value = name.getBytes(UTF_8);
    int needed =
        Records.withHeader(new byte[0], RecordFields.FILE_HEADER.getBytes(UTF_8), value).length;
    int room = sender.maxRecordBytes() - length;
    if (room >= 0 && room < needed) {
      report.onNameLeftOut(name, length + needed);
      return record;
    }
    return record.withHeader(RecordFields.FILE_HEADER, value);
  }

  private void awaitReports() throws StreamException, InterruptedException, TimeoutException {
    sender.flush(ChronoUnit.FOREVER.getDuration());
    unreportedBlanks = 0;
    mayDropBlanks = report.blanks() > 0;
  }

  private static boolean isBlank(byte[] bytes, int start, int end) {
    for (int at = start; at < end; at++) {
      if (bytes[at] != ' ' && bytes[at] != '\t' && bytes[at] != '\r' && bytes[at] != '\n') {
        return false;
      }
    }
    return true;
  }
}
