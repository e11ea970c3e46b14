#!/usr/bin/env bash
# Builds everything and runs all tests. Arguments go to ctest, as in: scripts/test.sh -L qemu
set -euo pipefail
cd "$(dirname "$0")/.."
jobs=$(getconf _NPROCESSORS_ONLN)

scripts/install-packages.sh build test
cmake -S . -B build -DSCFW_TESTS=ON --log-level=WARNING
cmake --build build --parallel "$jobs" >/dev/null
cd build
ctest --parallel "$jobs" --output-on-failure "$@"
