# Runs the C tests and the JNI library as aarch64, under qemu-user. Sourced, not run.
# shellcheck shell=bash

arm_root=${XDG_CACHE_HOME:-$HOME/.cache}/kafka-connect-rdma/arm64

# Unpacks Debian's arm64 libraries and Java into $arm_root. apt keeps its state in a folder of its
# own, so the machine gains no architecture and no package.
unpack_arm_root() {
  local packages=(libc6-dev libfabric-dev libibverbs-dev librdmacm-dev libcmocka-dev libssl-dev
    zlib1g-dev default-jre-headless)
  [[ ! -f $arm_root/packages || $(<"$arm_root/packages") != "${packages[*]}" ]] || return 0
  echo "Unpacking for arm64, in $arm_root: ${packages[*]}" >&2
  local state=$arm_root/apt file
  rm -rf "$arm_root"
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "APT::Sandbox::User=$(id -un)" -o "Dir::State=$state" -o "Dir::State::status=$state/status"
    -o "Dir::Cache=$state")
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends "${packages[@]}"
  for file in "$state"/archives/*.deb; do dpkg-deb --extract "$file" "$arm_root"; done
  rm -rf "$state"
  [[ -e $arm_root/lib ]] || ln -s usr/lib "$arm_root/lib"
  # An absolute link would lead to this machine's own file.
  find "$arm_root" -type l -lname '/*' | while read -r file; do
    ln -sfn "$arm_root$(readlink "$file")" "$file"
  done
  echo "${packages[*]}" >"$arm_root/packages"
}

# Usage: build_for_arm SOURCE_FOLDER BUILD_FOLDER [CMAKE_OPTION]...
# UBSan finds misaligned accesses, which the emulator forgives.
build_for_arm() {
  build "$@" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_SYSROOT="$arm_root" \
    -DCMAKE_C_FLAGS='-Werror -fsanitize=undefined -fno-sanitize-recover=all' \
    -DCMAKE_EXE_LINKER_FLAGS=-static-libubsan
}

# Usage: check_c_on_arm BUILD_FOLDER
check_c_on_arm() {
  build_for_arm native "$1/arm-transport" -DRKT_TESTS=ON
  build_for_arm sender/c "$1/arm-sender" -DRDMAKAFKA_TESTS=ON
  local page_size qemu
  for page_size in 4096 65536; do
    echo "With pages of $page_size bytes:"
    qemu=(qemu-aarch64 -L "$arm_root" -p "$page_size")
    "${qemu[@]}" "$1/arm-transport/fake_card_test"
    # The emulator cuts SO_MEMINFO's answer to four bytes, which leaves out a socket's drops.
    "${qemu[@]}" "$1/arm-transport/rkt_test" fabric 127.0.0.1 \
      datagrams_are_received_or_counted_also_behind_the_last_and_at_a_close
    "${qemu[@]}" "$1/arm-sender/rdmakafka_test" fabric 127.0.0.1
  done
}

# Needs Maven's build. FabricBytesTest passes only if libfabric's imports have been replaced.
check_java_on_arm() {
  local java=$arm_root/usr/lib/jvm/default-java/bin/java
  QEMU_LD_PREFIX=$arm_root mvn --batch-mode --quiet --projects native exec:exec@test-on-arm \
    "-Darm.java=$java"
  qemu-aarch64 -L "$arm_root" "$java" -XX:TieredStopAtLevel=1 -jar cli/target/rdma-kafka.jar \
    selftest --transport fabric --address 127.0.0.1
}

# Usage: check_on_arm BUILD_FOLDER
check_on_arm() {
  require_packages qemu-user
  unpack_arm_root
  check_c_on_arm "$1"
  check_java_on_arm
}
