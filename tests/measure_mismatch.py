#!/usr/bin/python3
"""Prints the tables of wrong-ELF detection in docs/measurements.md."""

import tempfile
from dataclasses import astuple
from pathlib import Path

from support.variants import SETUPS, Outcome, make_builds, measure

WORKLOADS = ["controller", "parser", "library", "jump"]
# The seed of each part, and its builds for each set-up and workload. The rules were chosen with the
# first two in view. A part that has led to a change no longer says how they do on other firmware.
PARTS = {"tune": 16, "held-out": 32, "fresh": 10}


def measure_setup(name, seed):
    outcome = Outcome()
    for workload in WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            outcome += measure(make_builds(name, workload, PARTS[seed], Path(folder), seed))
    return outcome


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_table(seed):
    wrong = ["Harmful wrong ELFs", "refused", "only warned of"]
    print_row(seed, "Right ELFs", "refused", "warned of", *wrong)
    print("|---" * 7 + "|")
    total = Outcome()
    for name in SETUPS:
        outcome = measure_setup(name, seed)
        print_row(name, *astuple(outcome))
        total += outcome
    print_row("all", *astuple(total))
    print()


if __name__ == "__main__":
    for part in PARTS:
        print_table(part)
