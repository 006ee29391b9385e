#!/usr/bin/env bash
# unpack-package.sh PACKAGE DIR: unpacks a Debian package, and those of its dependencies that are missing, into DIR.
# It is for libraries that tests need but that must not be installed, where every program would find them.
set -euo pipefail

mkdir -p "$2/downloads"
cd "$2/downloads"
apt-get install --simulate --no-install-recommends "$1" | awk '$1 == "Inst" { print $2 }' |
  xargs --no-run-if-empty apt-get -qq -o APT::Sandbox::User="$(id -un)" download
find . -name '*.deb' -exec dpkg-deb --extract {} .. \; -delete
touch ../unpacked
