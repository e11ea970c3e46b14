#!/usr/bin/python3
"""Prints the tables under "The gate" in docs/measurements.md."""

import tempfile
from pathlib import Path

from support.simulation import SLOW_PHASES, TimeChange
from support.simulation import coverage, false_passes, false_passes_in_time, statuses


def print_heading(*titles):
    print(f"| {' | '.join(titles)} |\n" + "|---" * len(titles) + "|")


def print_baselines(folder):
    print_heading("Samples a side", "Share before and after", "pass", "fail", "undecided")
    for samples, share in [(300, 0.10), (2000, 0.10), (2000, 0.18)]:
        seen = statuses(folder, 1000, samples, share)
        print(f"| {samples} | 10%, {share:.0%} | {seen[0]} | {seen[1]} | {seen[5]} |")


def print_baselines_by_time(folder):
    print_heading("Samples before", "New rate", "Time added", "pass", "fail", "undecided")
    changes = [TimeChange(300, 0), TimeChange(2000, 0), TimeChange(2000, 0, rate_factor=4)]
    changes += [TimeChange(2000, extra) for extra in (-0.3, 0.02, 0.08)] + [TimeChange(300, 0.1)]
    for change in changes:
        seen = change.statuses(folder, 1000)
        rate = "the same" if change.rate_factor == 1 else f"{change.rate_factor} times"
        print(
            f"| {change.samples} | {rate} | {change.extra:+.0%} "
            f"| {seen[0]} | {seen[1]} | {seen[5]} |"
        )


def print_budgets_in_time(folder):
    print_heading("Captures, with the function's share", "False passes")
    for captures in (
        [(100, 0.005)],
        [(100, 0.3)],
        [(100, 0.5), (1000, 0.02)],
        [(100, 0.02), (1000, 0.5)],
    ):
        described = " and ".join(f"{hertz} Hz at {share:.1%}" for hertz, share in captures)
        print(f"| {described} | {false_passes_in_time(folder, captures, 1000):.1%} |")


def print_slow_phases():
    print_heading("Slow phase", "True share", "Margin covers it", "False passes")
    for phase in SLOW_PHASES:
        print(
            f"| {phase.samples} samples of weight {phase.weight} | {phase.true_percent:.1f}% "
            f"| {coverage(phase, 200):.1%} | {false_passes(phase, 1000):.1%} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for print_table in print_baselines, print_baselines_by_time, print_budgets_in_time:
            print_table(Path(temporary))
            print()
    print_slow_phases()
