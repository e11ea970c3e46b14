#!/usr/bin/python3
"""Prints the table of wrong-ELF detection in docs/measurements.md."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple
from pathlib import Path

from support.variants import Outcome, measure

BOARDS, WORKLOADS, VARIANTS = ["rv32", "rv64", "m3", "a64"], ["controller", "parser", "library"], 20


def measure_board(board):
    with tempfile.TemporaryDirectory() as folder:
        return sum(
            (measure(board, each, VARIANTS, Path(folder, each)) for each in WORKLOADS), Outcome()
        )


if __name__ == "__main__":
    print(
        "| Board | Right ELFs | refused | warned of "
        "| Harmful wrong ELFs | refused | only warned of |"
    )
    print("|---" * 7 + "|")
    with ProcessPoolExecutor() as pool:
        outcomes = dict(zip(BOARDS, pool.map(measure_board, BOARDS)))
    for name, outcome in {**outcomes, "all": sum(outcomes.values(), Outcome())}.items():
        print("|", " | ".join(map(str, [name, *astuple(outcome)])), "|")
