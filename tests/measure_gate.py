#!/usr/bin/python3
"""Prints the table of `check --baseline` in docs/measurements.md."""

import tempfile
from pathlib import Path

from support.simulation import statuses

if __name__ == "__main__":
    print(
        "| Samples a side | Share before and after | pass | fail | undecided |\n" + "|---" * 5 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for samples, share in [(300, 0.10), (2000, 0.10), (2000, 0.18)]:
            seen = statuses(Path(folder), 1000, samples, share)
            print(f"| {samples} | 10%, {share:.0%} | {seen[0]} | {seen[1]} | {seen[5]} |")
