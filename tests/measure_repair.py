#!/usr/bin/python3
"""Prints the table of repaired stacks in docs/measurements.md."""

import tempfile
from pathlib import Path

from support import workloads

if __name__ == "__main__":
    print("| Board | library | parser |\n|---|---|---|")
    for board in ("rv32", "rv64", "a64"):
        shares = []
        for workload in ("library", "parser"):
            with tempfile.TemporaryDirectory() as folder:
                flags = "-O2 -fno-omit-frame-pointer -DPRINTBUF"
                trial = workloads.measure(board, workload, Path(folder), flags)
                shares.append(f"{trial.exact_share(trial.avoids_libraries):.1%}")
        print("|", " | ".join([board, *shares]), "|")
