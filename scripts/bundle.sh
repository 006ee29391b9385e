#!/usr/bin/env bash
# bundle.sh BUILD_DIR: packs the command, the examples, the device tests and the benchmarks, with every library that
# they need but the C library, into BUILD_DIR/anydev-bundle.tar.gz. It runs wherever it is unpacked.
set -euo pipefail
build=$(realpath "$1")
stage=$build/bundle/anydev-bundle
rm -rf "$build/bundle"
mkdir -p "$stage/bin" "$stage/lib"

cp -a "$build"/lib/libanydev* "$build"/lib/{anydev,libtorch_op.so,torch_op.py} "$stage/lib"
cp "$build"/bin/{anydev,tensor_test,filter,classify,conformance_test,anydev-bench,bench-side-*} "$stage/bin"
cp -r "$build/programs" "$stage"
strip "$stage"/bin/*
ldd "$stage"/bin/* "$stage"/lib/anydev/* |
  awk '$2 == "=>" && $1 !~ /^lib(anydev|wgpu_native|c\.|m\.|dl\.|rt\.|pthread\.)/ { print $3 }' | sort -u |
  xargs -r cp -L -t "$stage/lib"
strip --strip-debug "$stage"/lib/lib{stdc++,gcc_s}.so.*
cp "$(dirname "$0")"/../{LICENSE,NOTICE} "$stage"

tar -C "$build/bundle" -czf "$build/anydev-bundle.tar.gz" anydev-bundle
du -h "$build/anydev-bundle.tar.gz"
