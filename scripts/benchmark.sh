#!/usr/bin/env bash
# Prints the speed table of docs/measurements.md. The inputs take 700 MB in a temporary folder.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test benchmark
cmake -S . -B build --log-level=WARNING >&2
cmake --build build --target stackcollapse-fw --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
/usr/bin/python3 -B tests/benchmark/run.py "$@"
