package io.rdmakafka.it;

import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Project;
import java.io.IOException;
import java.nio.file.Path;

/** Builds and installs the Python package with pip, in a folder outside the checkout. */
record PythonPackage(Machine host, Path folder) {
  /** Debian's wheels stand in for an index, so a build has only what it declares. */
  private static final String PRELUDE =
      """
      cd "$0"
      checkout=$1
      export PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_FIND_LINKS=/usr/share/python-wheels
      export PIP_NO_CACHE_DIR=1 PYTHONDONTWRITEBYTECODE=1
      """;

  /** Leaves an sdist in dist/, and the wheel that pip makes of it. Returns a Python that has it. */
  String installWheel() throws IOException, InterruptedException {
    shell(
        """
        /usr/bin/python3 -m build --sdist --no-isolation --outdir dist "$checkout/sender/python"
        /usr/bin/python3 -m pip wheel --no-deps --wheel-dir dist dist/*.tar.gz
        """);
    return install("dist/*.whl");
  }

  /** Takes pip's arguments, as shell words. Returns the Python of a new environment. */
  String install(String what) throws IOException, InterruptedException {
    return shell(
            """
            environment=$(mktemp -d "$PWD/environment.XXXXXX")
            /usr/bin/python3 -m venv --system-site-packages --without-pip "$environment"
            "$environment/bin/python" -m pip install %s
            echo "$environment/bin/python"
            """
                .formatted(what))
        .lines()
        .reduce("", (before, last) -> last);
  }

  String shell(String script) throws IOException, InterruptedException {
    return host.run("bash", "-ec", PRELUDE + script, folder.toString(), Project.ROOT.toString());
  }

  static String example(String name) {
    return Project.PYTHON.resolve("examples").resolve(name).toString();
  }
}
