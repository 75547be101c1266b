# Builds the project and runs one of the testbed's programs. Sourced, not run.
# shellcheck shell=bash

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

is_built() {
  local stamp=$root/testbed/target/built
  [[ -f $stamp && -f $root/cli/target/rdma-kafka.jar && -d $root/connector/target ]] &&
    [[ -z $(find "$root"/{pom.xml,native,connector,cli,testbed} -name target -prune \
      -o -type f -newer "$stamp" -print -quit) ]]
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
    if ! log=$(cd "$root" && mvn --batch-mode --quiet -Dmaven.test.skip package </dev/null 2>&1); then
      echo "$log" >&2
      exit 1
    fi
    touch "$root/testbed/target/built"
  fi
  exec java -XX:+UseSerialGC -Droot.dir="$root" -Dorg.slf4j.simpleLogger.defaultLogLevel=error \
    --enable-native-access=ALL-UNNAMED \
    -cp "$root/testbed/target/testbed.jar:$root/cli/target/rdma-kafka.jar:$root/testbed/target/kafka/*" "$@"
}
