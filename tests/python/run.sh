#!/usr/bin/env bash
# run.sh PYTHON BUILD_DIR [PYTEST_ARGUMENT...]: tests the package in that build, from an environment of its own there.
set -euo pipefail
build=$(realpath "$2")
tools=$build/tests/python/venv

if [[ ! -x $tools/bin/pytest ]]; then
  "$1" -m venv "$tools"
  "$tools/bin/pip" install --quiet --disable-pip-version-check pytest==9.2.0
fi
# The simulator stays out of the way until a test puts this process on a machine.
export LD_PRELOAD="${LD_PRELOAD:-} $build/tests/simulator/lib/libsimulated_system.so"
PYTHONPATH=$build/python ANYDEV_BUILD_DIR=$build \
  exec "$tools/bin/python" -B -m pytest -ra -p no:cacheprovider -W error "$(dirname "$0")" "${@:3}"
