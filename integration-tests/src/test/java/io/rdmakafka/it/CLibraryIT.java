package io.rdmakafka.it;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Worker;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The installed C library, and its examples built outside the checkout. */
class CLibraryIT extends Cluster {
  private static final Path SOURCES = Project.ROOT.resolve("sender/c");
  private static final String FLAGS = " -Wall -Wextra -Werror ";
  private static final String SHARED = " $(pkg-config --cflags --libs rdmakafka)";

  @TempDir static Path outside;

  @Override
  Worker.Launch mainWorker() {
    return new Worker.Launch("worker-standalone.properties", false);
  }

  @BeforeAll
  void install() throws Exception {
    testbed
        .host()
        .run(
            "bash",
            "-ec",
            "cmake --install \"$0\" --prefix \"$2\"; cp \"$1\"/examples/*.* \"$2\"",
            Project.C_BUILD.toString(),
            SOURCES.toString(),
            outside.toString());
  }

  private String shell(String script) throws Exception {
    String enter = "cd \"$0\"; export LD_LIBRARY_PATH=$(echo \"$0\"/lib*); ";
    String find = "export PKG_CONFIG_PATH=$LD_LIBRARY_PATH/pkgconfig; ";
    return testbed.host().run("bash", "-ec", enter + find + script, outside.toString());
  }

  private String run(String program, Pipeline pipeline, String settings) throws Exception {
    return shell(program + " 127.0.0.1:" + pipeline.port + " transport=fabric " + settings);
  }

  private Pipeline startStreams(String... changes) throws Exception {
    return prepare(worker, "streams.json", 1, changes).start();
  }

  private static ByteBuffer valueOf(ConsumerRecord<byte[], byte[]> record) {
    return ByteBuffer.wrap(record.value()).order(LITTLE_ENDIAN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cc -std=c11 -pedantic" + FLAGS + "-o first first_record.c" + SHARED,
        "c++ -std=c++11 -pedantic" + FLAGS + "-o first -x c++ first_record.c" + SHARED,
        "cc -o first first_record.c $(pkg-config --static --cflags --libs rdmakafka"
            + " | sed s/-lrdmakafka/-l:librdmakafka.a/)",
        """
        mkdir project; cd project
        cat >CMakeLists.txt <<END
        cmake_minimum_required(VERSION 3.16)
        project(first C)
        find_package(rdmakafka 0.1 REQUIRED)
        foreach(library rdmakafka rdmakafka_static)
          add_executable(with_\\${library} ../first_record.c)
          target_link_libraries(with_\\${library} rdmakafka::\\${library})
        endforeach()
        END
        cmake -DCMAKE_PREFIX_PATH="$0" .; make; cp with_rdmakafka_static ../first
        """
      })
  void aFirstRecordArrives(String build) throws Exception {
    Pipeline pipeline = startStreams();
    shell("rm -f first; " + build);

    assertThat(run("./first", pipeline, "")).contains("Kafka has the record.");

    assertThat(text(pipeline.topic.read(1).get(0).value())).isEqualTo("hello");
  }

  @Test
  void bothLibrariesExportTheHeadersFunctionsAndNoMore() throws Exception {
    List<String> declared =
        Pattern.compile("(?m)^\\w[^(\n]*(rdmakafka_\\w+)\\(")
            .matcher(Files.readString(outside.resolve("include/rdmakafka.h")))
            .results()
            .map(match -> match.group(1))
            .toList();

    for (String library : List.of("-D lib*/librdmakafka.so.0", "-g lib*/librdmakafka.a")) {
      assertThat(shell("nm --defined-only " + library + " | awk 'NF == 3 {print $3}'").lines())
          .isNotEmpty()
          .hasSameElementsAs(declared);
    }
    String version = shell("pkg-config --modversion rdmakafka").strip();
    assertThat(Project.pluginZip().toString()).endsWith("-" + version + ".zip");
    assertThat(
            shell(
                "echo 'int main(void) { puts(rdmakafka_version()); }'"
                    + " | cc -o version -include stdio.h -include rdmakafka.h -x c -"
                    + SHARED
                    + " && ./version"))
        .isEqualTo(version + "\n");
  }

  @Test
  void theManualShowsTheFirstExample() throws Exception {
    String example = Files.readString(SOURCES.resolve("examples/first_record.c"));
    assertThat(Project.ROOT.resolve("docs/c-library.md"))
        .content()
        .contains(
            example
                .substring(example.indexOf("    rdmakafka_sender"), example.indexOf("    puts"))
                .replaceAll("(?m)^    ", ""));
  }

  @Test
  void theDetectorsImagesArriveWithTheirFields() throws Exception {
    Pipeline pipeline = startStreams("topic:message.timestamp.type=CreateTime");
    shell("cc" + FLAGS + "-o detector detector.c" + SHARED);

    run("./detector", pipeline, "");

    List<ConsumerRecord<byte[], byte[]>> images = pipeline.topic.read(50);
    for (int image = 0; image < images.size(); image++) {
      ByteBuffer expected = ByteBuffer.allocate(2 * 256 * 256).order(LITTLE_ENDIAN);
      for (int pixel = 0; expected.hasRemaining(); pixel++) {
        expected.putShort((short) (image + pixel));
      }
      assertThat(images.get(image).value()).isEqualTo(expected.array());
    }
    assertThat(images).allMatch(r -> text(r.key()).equals("camera-7") && r.timestamp() % 1000 == 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void manyProcessesSlowDownAndLoseNoPair(boolean thread) throws Exception {
    Pipeline pipeline = startStreams();
    shell("cc" + FLAGS + "-o pairs pairs.c" + SHARED);

    String report = run("./pairs", pipeline, "memory=65536 thread=" + thread);

    assertThat(report.lines()).hasSize(8).anyMatch(line -> !line.contains("down 0 times"));
    long[] next = new long[8];
    pipeline.topic.read(
        8 * 20_000,
        record -> {
          ByteBuffer pair = valueOf(record);
          long address = pair.getLong();
          long index = next[(int) (address / 20_000)]++;
          assertThat(address % 20_000).isEqualTo(index);
          assertThat(pair.getDouble()).isEqualTo(index * 0.5);
        });
  }
}
