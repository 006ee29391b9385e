#!/usr/bin/env bash
# install-gpu-peers.sh DIR: on a machine with an NVIDIA driver, installs PyTorch for CUDA and transformers from PyPI into
# DIR, unless python3 has both. A peer that cannot be had is no error: the report shows that it did not run.
set -euo pipefail
environment=$1/pytorch-cuda

has_engines() {
  "$1" -c 'import torch, transformers; assert torch.version.cuda' 2>/dev/null
}

if ! command -v nvidia-smi >/dev/null || has_engines "$environment/bin/python"; then exit 0; fi
# The benchmarks prefer this environment to python3, so a broken one must not stay.
rm -rf "$environment"
if has_engines python3; then exit 0; fi
echo "Installing PyTorch for CUDA, several GB, into $environment"
if ! python3 -m venv "$environment" || ! "$environment/bin/pip" install --quiet torch==2.16.0 transformers==5.27.1; then
  rm -rf "$environment"
  echo "Going on without PyTorch for CUDA" >&2
fi
