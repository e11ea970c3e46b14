"""A symbol table of evenly spaced functions, and samples whose names follow by arithmetic."""

import random
from collections import Counter

from .assembler import assemble, filler

BASE, SIZE, COUNT = 0x80000000, 0x100, 40


def build(folder):
    text = "".join(filler(f"f{number}", SIZE) for number in range(COUNT))
    return assemble(text, at=BASE, name=folder / "toy.elf", keeps_code=False)


def inside(number, offset=0x10):
    return BASE + number * SIZE + offset


def samples(count=60, seed=1):
    chance = random.Random(seed)
    paths = (chance.sample(range(1, COUNT), chance.randint(1, 7)) + [0] for _ in range(count))
    return [
        [inside(number, chance.choice([0x10, 0xAB, 0xFE])) for number in path] for path in paths
    ]


def folded(chains):
    return Counter(
        ";".join(f"f{(at - BASE) // SIZE}" for at in reversed(chain)) for chain in chains
    )
