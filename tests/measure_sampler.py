#!/usr/bin/python3
"""Prints the sampler's tables for docs/measurements.md. It takes about 20 minutes."""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

from support import footprint, workloads
from support.firmware import INSTRUCTIONS_PER_SECOND
from support.program import run

BUILDS = [("-O2", False), ("-Os", False), ("-O2 -flto", False), ("-O2", True)]
METHODS = [
    ("sparse", "", "m0 m3 m4f m33 rv32 rv64"),
    ("walked", workloads.WALKED, "rv32 rv64 a64 a64be"),
    ("printbuf", "-DPRINTBUF", "m0 m3 m4f m33"),
]


def figures(board, workload, flags, clang):
    with tempfile.TemporaryDirectory() as folder:
        trial = workloads.measure(board, workload, Path(folder), flags, clang)
        return {
            "exact": trial.exact_share(),
            "depth": trial.mean(lambda truth: len(truth.addresses)),
            "wire": trial.wire_bytes,
            "cost": trial.mean(lambda truth: truth.cost),
            "worst": max(truth.cost for truth, _, _ in trial.pairs),
        }


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells):
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def print_accuracy(pool):
    """Returns the mean instructions a sample, by method and board."""
    costs = {}
    print_head(
        "Method", "Board", "GCC -O2", "-Os", "LTO", "clang", "Depth", "Wire bytes",
        "Instructions, mean", "worst",
    )  # fmt: skip
    for method, option, boards in METHODS:
        for board in boards.split():
            jobs = [
                pool.submit(figures, board, workload, f"{flags} {option}", clang)
                for flags, clang in BUILDS
                for workload in ("library", "parser")
            ]
            runs = [job.result() for job in jobs]
            shares = [
                " / ".join(f"{100 * each['exact']:.1f}" for each in runs[at : at + 2])
                for at in range(0, len(runs), 2)
            ]
            depth, wire, cost = (
                fmean(each[key] for each in runs[:2]) for key in ("depth", "wire", "cost")
            )
            worst = max(each["worst"] for each in runs)
            print_row(method, board, *shares, f"{depth:.1f}", f"{wire:.0f}", f"{cost:.0f}", worst)
            costs[method, board] = cost
    return costs


def print_streaming(costs, folder):
    print_head("Method", "Board", "Samples/s", "Lost", "CPU in the interrupt", "CPU printing")
    for method, board, rate, flags in [
        ("sparse", "m3", 150, ""),
        ("sparse", "rv32", 150, ""),
        ("walked", "rv32", 600, workloads.WALKED),
    ]:
        log, elf = workloads.stream(board, folder / f"{method}{board}", rate, flags)
        result = run(log, elf)
        characters = log.stat().st_size / result.stacks.total()
        printing = characters * workloads.printing_cost(board, folder / "printing", flags)
        shares = [
            cost * rate / INSTRUCTIONS_PER_SECOND for cost in (costs[method, board], printing)
        ]
        lost = "some" if "lost" in result.errors else 0
        print_row(method, board, rate, lost, *(f"{share:.1%}" for share in shares))


def print_footprint(folder):
    print_head(
        "Board",
        "Flash, printbuf",
        "Flash, compact",
        "Static RAM",
        "Flash, console",
        "without real time",
    )
    for board in ("m0", "m3", "rv32", "rv64", "a64"):
        tiny, _ = footprint.footprint(board, footprint.PRINTBUF, folder)
        compact = footprint.footprint(board, footprint.COMPACT, folder)
        console, _ = footprint.footprint(board, footprint.STEPS_AND_SLICES, folder)
        plain, _ = footprint.footprint(board, footprint.CONSOLE, folder, "-Os -DSCFW_REAL_TIME=0")
        print_row(board, tiny, *compact, console, plain)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(os.cpu_count()) as workers:
        print_footprint(Path(scratch))
        print_streaming(print_accuracy(workers), Path(scratch))
