#!/usr/bin/python3
"""Prints the tables under "The gate" in docs/measurements.md."""

import tempfile
from pathlib import Path

from support.simulation import SLOW_PHASES, coverage, false_passes, statuses


def print_heading(*titles):
    print(f"| {' | '.join(titles)} |\n" + "|---" * len(titles) + "|")


def print_baselines(folder):
    print_heading("Samples a side", "Share before and after", "pass", "fail", "undecided")
    for samples, share in [(300, 0.10), (2000, 0.10), (2000, 0.18)]:
        seen = statuses(folder, 1000, samples, share)
        print(f"| {samples} | 10%, {share:.0%} | {seen[0]} | {seen[1]} | {seen[5]} |")


def print_slow_phases():
    print_heading("Slow phase", "True share", "Margin covers it", "False passes")
    for phase in SLOW_PHASES:
        print(
            f"| {phase.samples} samples of weight {phase.weight} | {phase.true_percent:.1f}% "
            f"| {coverage(phase, 200):.1%} | {false_passes(phase, 1000):.1%} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print_baselines(Path(temporary))
    print()
    print_slow_phases()
