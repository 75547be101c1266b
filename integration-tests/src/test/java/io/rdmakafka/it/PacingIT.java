package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When slots come back, in both modes and on both kinds of worker. */
class PacingIT extends Cluster {
  private static final List<String> MODES = List.of("record-commit", "offset-commit");

  private Worker startOffsetWorker(Map<String, String> overrides) throws Exception {
    return startExtraWorker(
        new Worker.Launch("worker-offset-commit.properties", overrides, false, List.of()));
  }

  /** Drops every record whose message had no immediate. */
  private Pipeline startFiltering(Worker on, String mode) throws Exception {
    return prepare(
            on,
            "offset-commit.json",
            1,
            "rdma.repost.on=" + mode,
            "rdma.buffer.count=64",
            "record.headers=immediate",
            "transforms=drop",
            "transforms.drop.type=org.apache.kafka.connect.transforms.Filter",
            "transforms.drop.predicate=marked",
            "transforms.drop.negate=true",
            "predicates=marked",
            "predicates.marked.type=org.apache.kafka.connect.transforms.predicates.HasHeaderKey",
            "predicates.marked.name=rdma.immediate")
        .start();
  }

  private void assertProgressThroughAFilter(Worker on) throws Exception {
    for (String mode : MODES) {
      Pipeline pipeline = startFiltering(on, mode);

      pipeline.start(new Load(2, 1_000, 100)).awaitSuccess();
      pipeline.send(0, List.of("--immediate", "1"), new byte[] {42}).awaitSuccess();

      assertThat(pipeline.topic.read(1).get(0).value()).as(mode).containsExactly(42);
    }
  }

  @Test
  void offsetCommitNeverRunsMoreThanOnePoolAheadOfTheStoredOffset() throws Exception {
    Worker slow = startOffsetWorker(Map.of("offset.flush.interval.ms", "500"));
    Pipeline pipeline =
        prepare(slow, "offset-commit.json", 1, "rdma.buffer.count=32", "rdma.max.connections=1")
            .start();
    Load load = new Load(1, 400, 100);
    List<Long> leads = new ArrayList<>();

    Program sender = pipeline.start(load);
    // The topic is read first, so a late reading of the offset can only make the lead smaller.
    slow.program()
        .awaitWhileRunning(
            "the last offset",
            () -> {
              long inKafka = pipeline.topic.size();
              long stored = pipeline.storedSequence();
              leads.add(inKafka - stored);
              return stored == load.total();
            });

    assertThat(leads).allMatch(lead -> lead <= 32).contains(32L);
    load.verify(pipeline.topic);
    sender.awaitSuccess();
  }

  @Test
  void theShippedOffsetCommitFilesWorkAlsoThroughAFilterAndARestart() throws Exception {
    Worker shipped = startOffsetWorker(Map.of());
    Pipeline pipeline = prepare(shipped, "offset-commit.json", 1).start();
    pipeline.pass(new Load(2, 5_000, 1024));
    pipeline.restartTask();
    pipeline.pass(new Load(1, 2_000, 1024));

    assertProgressThroughAFilter(shipped);
  }

  @Test
  void aFilterNeedsNoOffsetFlushToMakeProgress() throws Exception {
    Pipeline pipeline = startFiltering(worker, "offset-commit");

    pipeline.start(new Load(1, 20_000, 100)).awaitSuccess();

    assertThat(pipeline.topic.size()).isZero();
  }

  @Test
  void anExactlyOnceWorkerMakesProgressInBothModesAlsoThroughAFilter() throws Exception {
    Worker transactional = startOffsetWorker(Map.of("exactly.once.source.support", "enabled"));
    for (String mode : MODES) {
      prepare(transactional, "verbs.json", 1, "rdma.repost.on=" + mode)
          .start()
          .pass(new Load(2, 2_000, 100));
    }

    assertProgressThroughAFilter(transactional);
  }
}
