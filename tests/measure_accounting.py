"""Damages seeded logs, and counts how their samples are accounted for.

usage: measure_accounting.py [LOGS]     for each format and number of damaged places
"""

import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from support import damage, toy


def measure(format, places, logs, elf):
    outcomes = Counter()
    for seed in range(logs):
        kinds = random.Random(f"{seed} {places}").choices(list(damage.DAMAGES), k=places)
        outcome = damage.account(seed, format, kinds, elf)
        if outcome not in damage.RIGHT:
            print(f"{format}, seed {seed}, {kinds}: {outcome}", file=sys.stderr)
            outcome = "wrong"
        outcomes[outcome] += 1
    return outcomes


def main():
    logs = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    columns = ["whole", "counted", "unknown", "refused", "wrong"]
    print("| Format | Damaged places | " + " | ".join(columns) + " |")
    print("|---" * (2 + len(columns)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        elf = toy.build(Path(folder))
        for format in ("printbuf", "compact"):
            for places in (1, 3):
                outcomes = measure(format, places, logs, elf)
                counts = " | ".join(str(outcomes[column]) for column in columns)
                print(f"| {format} | {places} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
