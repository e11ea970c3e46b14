#!/usr/bin/env bash
# Builds the program, collapses the sample capture and draws its flame graph.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
cmake -S . -B build --log-level=WARNING >&2
cmake --build build --target stackcollapse-fw --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
build/stackcollapse-fw samples/controller.log samples/controller.elf
build/stackcollapse-fw -q samples/controller.log samples/controller.elf -o build/sample.svg
echo "Open build/sample.svg in a browser to see this as a flame graph." >&2
