#!/usr/bin/python3
"""Prints the table of awkward code for docs/measurements.md. It takes a few minutes, and needs
the package libstdc++-arm-none-eabi-newlib."""

import tempfile
from pathlib import Path

from measure_sampler import print_head, print_row
from support import awkward

SAMPLES = 1000
# The workload, the board, the compiler's flags, and whether that is clang.
BUILDS = [
    ("awkward", "m0", "-Os", False),
    ("awkward", "m0", "-Oz", True),
    ("awkward", "m3", "-O2", False),
    ("awkward", "m3", "-Oz", True),
    ("awkward", "rv32", "-Os -msave-restore", False),
    ("awkward", "rv64", "-O2", True),
    ("throw", "m3", "-O2", False),
    ("interpreter", "m3", "-O2", False),
    ("interpreter", "m3", "-O2 -DPRINTBUF", False),
    ("awkward", "m3", "-O2 -DPRINTBUF", False),
]

if __name__ == "__main__":
    print_head("Workload", "Board", "Build", "Exact", "Swapping", "Marked", "Wrong")
    for workload, board, flags, clang in BUILDS:
        with tempfile.TemporaryDirectory() as folder:
            all_flags = f"{flags} -DSAMPLES={SAMPLES}"
            outcomes = awkward.outcomes(
                awkward.trial(board, workload, Path(folder), all_flags, clang)
            )
        shares = (
            f"{outcomes[name] / outcomes.total():.1%}"
            for name in ("exact", "swapping", "marked", "wrong")
        )
        build = f"{'clang' if clang else 'GCC'} {flags}".replace(" -DPRINTBUF", ", printbuf")
        print_row(workload, board, build, *shares)
