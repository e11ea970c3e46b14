#!/usr/bin/env bash
# Builds the program, collapses the sample recording and makes its page.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
cmake -S . -B build --log-level=WARNING >&2
cmake --build build --target stackcollapse-fw --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
build/stackcollapse-fw samples/drone.log samples/drone.elf
build/stackcollapse-fw -q samples/drone.log samples/drone.elf -o build/sample.html
echo "Open build/sample.html in a browser to see this with its timeline and flame graph." >&2
