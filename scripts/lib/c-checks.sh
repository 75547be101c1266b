# The checks of the project's C. Sourced, not run. Each takes a folder for its builds.
# shellcheck shell=bash

require_c_check_packages() {
  require_packages binutils clang clang-format clang-tidy libcmocka-dev
  require_packages "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
  require_c_library_packages
}

c_files() {
  find native/src sender/c integration-tests/emulator -name target -prune -o -name '*.[ch]' -print | sort
}

# Usage: build SOURCE_FOLDER BUILD_FOLDER [CMAKE_OPTION]...
build() {
  cmake -S "$1" -B "$2" -DCMAKE_BUILD_TYPE=Debug "${@:3}" >/dev/null
  cmake --build "$2" --parallel "$(nproc)" >/dev/null
}

# Usage: tidy SOURCE_FOLDER BUILD_FOLDER
tidy() {
  c_files | grep "^$1/.*\.c$" |
    xargs -P "$(nproc)" -n 1 nice -n 19 clang-tidy --quiet -p "$2" 2> >(grep -Ev 'warnings? generated' >&2)
}

# Older sanitizers cannot place their shadow memory among a new kernel's random addresses.
sanitized() {
  setarch --addr-no-randomize "$@"
}

build_sender_with_asan() {
  build sender/c "$1/asan" -DCMAKE_C_COMPILER=clang -DRDMAKAFKA_{TESTS,FUZZ,EXAMPLES,LOAD,BENCH}=ON \
    -DCMAKE_C_FLAGS='-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'
}

# A finding is kept in the checkout, as crash-*, to be given to the fuzzer again.
fuzz_sender() {
  sanitized "$1/asan/fuzz_replies" -verbosity=0 -print_funcs=0 -print_final_stats=1 -len_control=0 \
    -max_len=2048 "${@:2}"
}

# Usage: check_no_circles OBJECT_FOLDER
# A file depends on another if it uses one of its symbols. tsort fails on a circle, and names it.
check_no_circles() {
  local uses
  uses=$(cd "$1" && find . -name '*.o' -exec nm --print-file-name --extern-only --portability {} + |
    awk '{ sub(/\.o:$/, "", $1) }
      $3 == "U" { used[$1, $2]; next }
      { owner[$2] = $1 }
      END {
        for (use in used) {
          split(use, part, SUBSEP)
          if (part[2] in owner) print part[1], owner[part[2]]
        }
      }' | sort -u)
  if [[ -z $uses ]]; then
    echo "Found no objects that use each other in $1." >&2
    return 1
  fi
  tsort <<<"$uses" >/dev/null
}

check_c_on_fabric() {
  c_files | xargs clang-format --dry-run --Werror
  build native "$1/transport" -DRKT_CHECKS=ON -DRKT_JAVA_HOME="$JAVA_HOME"
  build_sender_with_asan "$1"
  check_no_circles "$1/transport/CMakeFiles/rkt.dir"
  check_no_circles "$1/asan/CMakeFiles/objects.dir"
  build sender/c "$1/tsan" -DRDMAKAFKA_TESTS=ON -DCMAKE_C_FLAGS=-fsanitize=thread
  sanitized "$1/transport/fake_card_test"
  sanitized "$1/transport/rkt_test" fabric 127.0.0.1
  sanitized "$1/asan/rdmakafka_test" fabric 127.0.0.1
  sanitized "$1/tsan/rdmakafka_test" fabric 127.0.0.1
  fuzz_sender "$1" -seed=1 -runs=100000 2>&1 | grep -v '# Uses: '
}

# Needs the builds of check_c_on_fabric. It takes minutes, so it remembers what has passed.
lint_c() {
  local inputs passed
  inputs=$(clang-tidy --version && c_files | xargs sha256sum .clang-tidy "${BASH_SOURCE[0]}" \
    {native,sender/c,integration-tests/emulator}/CMakeLists.txt sender/c/cmake/*)
  passed=${XDG_CACHE_HOME:-$HOME/.cache}/kafka-connect-rdma/passed-clang-tidy
  if [[ -f $passed && $(<"$passed") == "$inputs" ]]; then
    echo 'The C is unchanged since it last passed.'
    return
  fi
  cmake -S integration-tests/emulator -B "$1/emulator" >/dev/null
  tidy integration-tests/emulator "$1/emulator"
  tidy native "$1/transport"
  tidy sender/c "$1/asan"
  mkdir -p "${passed%/*}"
  echo "$inputs" >"$passed"
}

check_c_on_verbs() {
  # shellcheck disable=SC2016 # The guest expands it.
  scripts/guest --timeout 900 bash -ec 'for tests; do "$tests" verbs 198.51.100.1; done' - \
    "$1/transport/rkt_test" "$1/asan/rdmakafka_test"
}
