#!/usr/bin/python3
"""Prints the tables of repaired stacks in docs/measurements.md."""

import tempfile
from pathlib import Path

from support import workloads
from support.firmware import BOARDS

WORKLOADS = ("library", "parser")


def frame_pointer_cell(board, workload, folder):
    trial = workloads.measure(board, workload, folder, "-O2 -fno-omit-frame-pointer -DPRINTBUF")
    return f"{trial.exact_share(trial.avoids_libraries):.1%}"


def exidx_cell(flags, workload, folder):
    elf = workloads.build_with_exidx(BOARDS["m3"], workload, folder, flags)
    outcomes = workloads.trial(BOARDS["m3"], elf).outcomes()
    return " / ".join(str(outcomes[name]) for name in ("right", "marked", "wrong"))


def print_table(title, rows, cell):
    print(f"| {title} | {' | '.join(WORKLOADS)} |\n|---|---|---|")
    for row in rows:
        cells = []
        for workload in WORKLOADS:
            with tempfile.TemporaryDirectory() as folder:
                cells.append(cell(row, workload, Path(folder)))
        print("|", " | ".join([row, *cells]), "|", flush=True)
    print()


if __name__ == "__main__":
    print_table("Board", ("rv32", "rv64", "a64"), frame_pointer_cell)
    builds = [f"-O{level} -fno-omit-frame-pointer" for level in "2s"]
    print_table("Build", builds, exidx_cell)
