package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;

import io.rdmakafka.testbed.load.RecordSize;
import java.util.Map;

/** The tables of CPU time, which come from the runs that measure throughput. */
record CostTables(Report report) {
  /** Adds the ceiling's row, and below it a row for each of ours. */
  void add(String measure, int size, Sample ceiling, Map<String, Sample> ours) {
    Table table =
        report.table(
            measure + "-cpu",
            "Records | Worker, a record | A byte | TCP from the sender | TCP to the broker | Worker"
                + " without TCP | Of that, receiver thread | Task thread | Broker | Sender | Idle |"
                + " Heap");
    table.add(
        "*Ceiling, " + Sizes.name(size) + "*",
        cells(size, ceiling),
        Table.number(ceiling.get(Metric.HEAP), "B"));
    ours.forEach(
        (label, sample) -> {
          double more = sample.get(Metric.HEAP) - ceiling.get(Metric.HEAP);
          // A few bytes would be lost in the error of so large a figure.
          table.add(
              label,
              cells(size, sample),
              size > 4 * KIB || Double.isNaN(more) ? "" : "%+,.0f B".formatted(more));
        });
  }

  /** The cores that a stream's costs come to at a card's full rate. */
  void project(int size, Sample stream) {
    double records = 25e9 / 8 / size;
    double worker = records * stream.get(Metric.WORKER) / 1e9;
    double broker = records * stream.get(Metric.BROKER) / 1e9;
    report
        .table(
            "projection",
            "Record size | Records a second at 25 Gb/s | Worker cores for 25 Gb/s | For 100 Gb/s |"
                + " Broker cores for 25 Gb/s | For 100 Gb/s")
        .add(
            Sizes.name(size),
            Table.number(records, ""),
            cores(worker),
            cores(4 * worker),
            cores(broker),
            cores(4 * broker));
  }

  private static String cores(double busy) {
    return Table.number(Math.ceil(busy), "");
  }

  private static String cells(int size, Sample sample) {
    double worker = sample.get(Metric.WORKER);
    double in = sample.get(Metric.RECEIVER_KERNEL);
    double out = sample.get(Metric.PRODUCER_KERNEL);
    return String.join(
        " | ",
        Table.number(worker, "ns"),
        Table.number(worker / RecordSize.mean(size), "ns"),
        Table.number(in, "ns"),
        Table.number(out, "ns"),
        Table.number(worker - in - out, "ns"),
        Table.number(sample.get(Metric.RECEIVER_USER), "ns"),
        Table.number(sample.get(Metric.TASK), "ns"),
        Table.number(sample.get(Metric.BROKER), "ns"),
        Table.number(sample.get(Metric.SENDER), "ns"),
        "%.0f%%".formatted(sample.get(Metric.IDLE)));
  }
}
