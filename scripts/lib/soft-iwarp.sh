# Builds Soft-iWARP for the guest, since Debian's kernel leaves it out. Sourced, not run.
# shellcheck shell=bash

# Usage: build_soft_iwarp KERNEL_VERSION EMPTY_FOLDER. Leaves siw.ko there, and installs no kernel.
build_soft_iwarp() (
  local base=${1%-amd64} series archive
  series=$(cut -d. -f1,2 <<<"$1")
  echo "Building Soft-iWARP from the source of Debian's kernel $1" >&2
  require_packages gcc make libelf1
  cd "$2" || exit
  apt-get -qq -o APT::Sandbox::User="$(id -un)" download "linux-source-$series" \
    "linux-headers-$1" "linux-headers-$base-common" "linux-kbuild-$base"
  for archive in *.deb; do
    dpkg -x "$archive" .
  done
  tar -xf "usr/src/linux-source-$series.tar.xz" --strip-components=4 \
    "linux-source-$series/drivers/infiniband/sw/siw"
  # The headers expect to be installed. Their vmlinux serves only to add debugging types.
  sed -i "s|/usr/src|$PWD/usr/src|" "usr/src/linux-headers-$1/Makefile"
  rm -f "usr/src/linux-headers-$1/vmlinux"
  make --silent --jobs=2 -C "usr/src/linux-headers-$1" M="$PWD/siw" CONFIG_RDMA_SIW=m modules >&2
  strip --strip-debug -o siw.ko siw/siw.ko
)
