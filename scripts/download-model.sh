#!/usr/bin/env bash
# download-model.sh BUILD_DIR NAME: downloads the three files that classify reads into Hugging Face's cache, unless they
# are there, and prints their folder. Hugging Face's client gets an environment of its own in BUILD_DIR.
set -euo pipefail
client=$1/hub-client

if [[ ! -x $client/bin/hf ]]; then
  echo "Installing huggingface_hub into $client" >&2
  python3 -m venv "$client"
  "$client/bin/pip" install --quiet --disable-pip-version-check huggingface_hub==2.9.0 >&2
fi
exec "$client/bin/hf" download --quiet -- "$2" config.json preprocessor_config.json model.safetensors
