#!/usr/bin/env bash
# install-engines.sh DIR: installs the engines that tests/engines runs, and a Python for them, into DIR. They are
# conda-forge's CPU builds, about 500 MB to download: PyPI's PyTorch is a CUDA build of several GB.
set -euo pipefail

exec "$(dirname "$0")/install-from-conda-forge.sh" "${1:?usage: install-engines.sh DIR}" \
  python=3.12 pip=26.2 pytest=9.1 numpy=2.5 pillow=12.3 numba=0.68 \
  pytorch-cpu=2.10.0 transformers=5.17.0 safetensors=0.8.0 \
  'onnxruntime=1.24.2=*cpu*' onnx=1.21.0 \
  jax=0.10.2 'jaxlib=0.10.2=cpu*' \
  'llama.cpp=8646=cpu*' gguf=0.17.1
