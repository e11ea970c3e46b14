"""How often `check --baseline` fails on random profiles of 100 functions."""

import random
from collections import Counter

from .program import run, write


def draw(chance, samples, share, folder, name):
    others = [1 / rank for rank in range(2, 101)]
    weights = [share, *((1 - share) * each / sum(others) for each in others)]
    counts = Counter(chance.choices(range(100), weights, k=samples))
    return write(
        folder / name, "".join(f"main;f{number} {count}\n" for number, count in counts.items())
    )


def statuses(folder, runs, samples, new_share):
    chance, seen = random.Random(samples), Counter()
    for _ in range(runs):
        before, after = draw(chance, samples, 0.10, folder, "a"), draw(
            chance, samples, new_share, folder, "b"
        )
        seen[run("check", "--baseline", before, after, status=None).status] += 1
    return seen
