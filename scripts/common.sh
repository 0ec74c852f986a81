# shellcheck shell=bash
# Sourced by every script: moves to the checkout's root and puts the installed tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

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
  cmake -B build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release "$@"
}

# compile [TARGET...]
compile() { ninja -C build -j "$(nproc)" "$@"; }
