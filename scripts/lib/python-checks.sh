# The checks of the project's Python. Sourced, not run. PythonIT runs the package's tests.
# shellcheck shell=bash

python_files=(sender/python/{setup.py,src,bench,examples} config/rearm.py)

require_python_packages() {
  require_packages libssl-dev zlib1g-dev python3-{dev,pip,venv,setuptools,wheel,numpy,confluent-kafka}
}

require_python_check_packages() {
  require_python_packages
  require_packages black python3-{pyflakes,mypy,pytest,build,setuptools-whl,wheel-whl}
}

# Usage: require_newer_python FOLDER
require_newer_python() {
  [[ ! -e $1/bin/pytest ]] || return 0
  require_conda_package "$1" bin/python 'python>=3.13'
  micromamba install --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
    pip setuptools numpy pytest >&2
}

format_python() {
  black --quiet "${python_files[@]}" sender/python/tests
  clang-format -i sender/python/extension/*.c
}

# Usage: check_python CACHE_FOLDER
check_python() {
  black --quiet --check --diff "${python_files[@]}" sender/python/tests
  /usr/bin/python3 -m pyflakes "${python_files[@]}" sender/python/tests
  /usr/bin/python3 -m mypy --config-file=sender/python/mypy.ini --cache-dir="$1/mypy" \
    "${python_files[@]}"

  local include flags
  include=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
  flags=(-std=gnu11 -Wall -Wextra -Wconversion -Wshadow -Werror -Isender/c/{include,src}
    -isystem "$include")
  clang-format --dry-run --Werror sender/python/extension/*.c
  gcc -fsyntax-only "${flags[@]}" sender/python/extension/*.c
  clang-tidy --quiet sender/python/extension/*.c -- "${flags[@]}" \
    2> >(grep -Ev 'warnings? generated' >&2)
}
