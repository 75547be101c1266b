# Builds the project and runs one of the testbed's programs. Sourced, not run.
# shellcheck shell=bash

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

is_built() {
  local jar=$root/testbed/target/testbed.jar
  [[ -f $jar && -f $root/cli/target/rdma-kafka.jar && -d $root/connector/target &&
    -d $root/testbed/target/kafka ]] &&
    [[ -z $(find "$root"/{pom.xml,{native,protocol,connector,sender,cli,testbed}/{pom.xml,src}} -name test -prune \
      -o -type f -newer "$jar" -print -quit) ]]
}

# Usage: run_testbed MAIN_CLASS [ARG]...
run_testbed() {
  require_build_packages
  if [[ " $* " == *" --soft-roce "* ]]; then
    "$root/scripts/guest" --prepare
  fi
  if ! is_built; then
    echo "Building with Maven. The first time, this downloads Kafka and takes a few minutes."
    local log
    if ! log=$(cd "$root" && mvn --batch-mode --quiet -Dmaven.test.skip -Dmaven.jar.forceCreation package </dev/null 2>&1); then
      echo "$log" >&2
      exit 1
    fi
  fi
  ulimit -Sl hard
  exec "$JAVA_HOME/bin/java" -XX:+UseSerialGC -Droot.dir="$root" -Dorg.slf4j.simpleLogger.defaultLogLevel=error \
    -Djava.io.tmpdir="${TMPDIR:-/tmp}" --enable-native-access=ALL-UNNAMED \
    -cp "$root/testbed/target/testbed.jar:$root/cli/target/rdma-kafka.jar:$root/testbed/target/kafka/*" "$@"
}
