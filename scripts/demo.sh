#!/usr/bin/env bash
# Builds the program and collapses the sample capture.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
cmake -S . -B build --log-level=WARNING >&2
cmake --build build --target stackcollapse-fw --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
build/stackcollapse-fw samples/controller.log samples/controller.elf
