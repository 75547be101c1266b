# Installs the packages that the scripts need, nearly all Debian's or Ubuntu's. Sourced, not run.
# shellcheck shell=bash

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_package_lists() {
  [[ -z ${package_lists_updated:-} ]] || return 0
  as_root apt-get update -qq >&2
  package_lists_updated=yes
}

# Prints the first of the named packages that this distribution has.
first_available() {
  local package
  for package; do
    if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
      echo "$package"
      return
    fi
  done
  echo "None of these packages is available: $*" >&2
  return 1
}

require_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed, by Debian's names: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get, as root: ${missing[*]}" >&2
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >/dev/null
}

require_build_packages() {
  local packages=(gcc libc6-dev make cmake libibverbs-dev librdmacm-dev libfabric-dev
    ibverbs-providers procps)
  if ! [[ $(javac -version 2>&1) =~ javac\ ([0-9]+) ]] || ((BASH_REMATCH[1] < 17)); then
    echo "No JDK 17 or later was found. Looking for one with apt-get, as root." >&2
    update_package_lists
    packages+=("$(first_available openjdk-17-jdk-headless default-jdk-headless)")
  fi
  command -v mvn >/dev/null || packages+=(maven)
  require_packages "${packages[@]}"
  # Maven would take $JAVA_HOME or the default `java`, which can be an older one or only a runtime.
  JAVA_HOME=$(javac -J-XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
  export JAVA_HOME
}

# With it, the jars carry the native library for both x86-64 and 64-bit Arm.
require_cross_compiler() {
  if [[ $(uname -m) == aarch64 ]]; then
    require_packages gcc-x86-64-linux-gnu libc6-dev-amd64-cross
  else
    require_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  fi
}

require_c_library_packages() {
  require_packages libssl-dev zlib1g-dev librdkafka-dev
}

require_guest_packages() {
  require_packages qemu-system-x86 busybox-static kmod cpio xz-utils zstd iproute2 procps \
    socat ibverbs-providers librdmacm1
}

# Usage: require_conda_package FOLDER FILE_IN_IT PACKAGE. For what is too old in Debian 12.
require_conda_package() {
  [[ ! -e $1/$2 ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "The long run installs $3 with micromamba. Put that on the PATH." >&2
    return 1
  fi
  echo "Installing $3 with micromamba, in $1" >&2
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$3" >&2
}
