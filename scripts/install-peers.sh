#!/usr/bin/env bash
# install-peers.sh DIR: installs the benchmarks' peers from conda-forge into DIR. Debian's PoCL and Mesa are older and
# slower. A peer that cannot be had is no error: the report shows that it did not run.
set -euo pipefail
peers=$(realpath -m "$1")

install() {
  local name=$1
  shift
  [[ $(cat "$peers/$name/installed" 2>/dev/null) != "$*" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Going on without $*: installing it needs micromamba (see Installation at https://mamba.readthedocs.io)" >&2
    return 0
  fi
  echo "Installing $* into $peers/$name"
  if micromamba create --quiet --yes --prefix "$peers/$name" --override-channels --channel conda-forge "$@"; then
    echo "$*" >"$peers/$name/installed"
  else
    echo "Going on without $*: it could not be installed" >&2
  fi
}

# Their packages conflict, so each has an environment of its own.
install pocl pocl-cpu=7.1 ocl-icd
install lavapipe mesa-lavapipe=26.2
