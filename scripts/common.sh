# shellcheck shell=bash
# Sourced by every script: moves to the checkout's root and puts the installed tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=build
cache=${XDG_CACHE_HOME:-$HOME/.cache}/goodput
tools=$cache/tools
export PATH=$PATH:$tools/bin
# Paths are hashed relative to this, so one clone reuses what another has compiled.
export CCACHE_BASEDIR=$PWD

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  exit "${2:-1}"
}

have() { command -v "$1" >/dev/null; }

# configure [CMAKE_OPTION...]
configure() {
  cmake -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release "$@"
}

# configure_sanitized address|thread: from here on, the build folder is that kind's.
configure_sanitized() {
  scripts/install sanitize
  build=build-$1
  configure -DBUILD_TESTING=ON -DCMAKE_CXX_COMPILER=clang++-19 -DGOODPUT_SANITIZE="$1"
}

# compile [TARGET...]
compile() { ninja -C "$build" -j "$(nproc)" "$@"; }

# run_tests [CTEST_OPTION...]
run_tests() {
  # One more than the cores, since end-to-end tests spend much of their time waiting.
  ctest --test-dir "$build" --output-on-failure --no-tests=error -j "$(($(nproc) + 1))" "$@"
}
