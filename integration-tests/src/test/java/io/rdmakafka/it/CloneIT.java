package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.NumberedLines;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a clone builds runs the main job elsewhere, with the clone deleted. */
class CloneIT extends Cluster {
  /** The repository is made from the working tree, so that what is not yet committed counts. */
  private static final String BUILD_AND_INSTALL =
      """
      cd "$1"
      git init --quiet --bare origin
      git --git-dir=origin --work-tree="$0" add --all
      git --git-dir=origin --work-tree="$0" -c user.name=test -c user.email=test@localhost \\
        commit --quiet --no-verify --no-gpg-sign --message=test
      git clone --quiet "file://$PWD/origin" clone
      (cd clone && mvn --batch-mode --quiet \\
        -Dmaven.test.skip --projects connector,cli --also-make package)
      mkdir plugins bin
      unzip -q clone/connector/target/kafka-connect-rdma-*.zip -d plugins
      cp clone/cli/target/rdma-kafka{,.jar} bin
      rm -rf clone origin
      """;

  @TempDir static Path elsewhere;

  @Override
  Worker.Launch mainWorker() throws IOException, InterruptedException {
    testbed
        .host()
        .run("bash", "-ec", BUILD_AND_INSTALL, Project.ROOT.toString(), elsewhere.toString());
    return new Worker.Launch(
        "worker-standalone.properties",
        Map.of("plugin.path", elsewhere.resolve("plugins").toString()),
        false,
        List.of());
  }

  @Test
  void itsPluginAndItsCommandCarryAFileIntoKafka() throws Exception {
    Pipeline pipeline = prepare(worker, "fabric.json", 1).start();
    NumberedLines lines = new NumberedLines(1000, 100);
    List<String> command = new ArrayList<>(List.of(elsewhere.resolve("bin/rdma-kafka").toString()));
    command.addAll(List.of("send", "--stream", "s", lines.writeTo(newFile()).toString()));
    command.addAll(site.senderOptions(pipeline.port));

    String report = testbed.host().start("rdma-kafka", command).awaitSuccess();

    assertThat(report).contains("committed 1000 of 1000");
    lines.verify(pipeline.topic);
    assertThat(worker.log()).contains(elsewhere.resolve("plugins/kafka-connect-rdma").toString());
  }
}
