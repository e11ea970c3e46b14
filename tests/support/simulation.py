"""How often the margins and the gate are right about random profiles, whose truth is known."""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import cbor2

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


def saved_profile(samples, lost=0):
    """A profile at 100 Hz after docs/saved-profile.cddl. A sample is (thread, names, periods), with
    the names from the root."""
    stacks = defaultdict(list)
    for thread, names, periods in samples:
        stacks[thread, tuple(names)].append(periods)
    strings = sorted({name for thread, names in stacks for name in (thread, *names)})
    index = {name: number for number, name in enumerate(strings)}
    health = {"dumps": 1, "overflowed_dumps": 0, "lost_samples": lost, "rate_millihertz": 100000}
    return cbor2.dumps(
        {
            "format": "scfw-profile",
            "version": 1,
            "health": {**health, "may_alias": False},
            "strings": strings,
            "firmware": [],
            "image_functions": list(index.values()),
            "functions": [[number, number, None, None, 0] for number in index.values()],
            "frames": [[number, 0, 0, 0, None, 0] for number in index.values()],
            "stacks": [
                [index[thread], 0, 0, len(weights), sum(weights), [index[n] for n in names[::-1]]]
                for (thread, names), weights in stacks.items()
            ],
            "heaviest": max(map(max, stacks.values())),
            "periods": [
                [sum(weights), sum(weight**2 for weight in weights)]
                for weights in stacks.values()
            ],
        }
    )


@dataclass
class SlowPhase:
    """A recording with `fast_samples` of weight 1, and a phase with `samples` of weight `weight`.
    The functions under test run only in that phase, each for `part` of it."""

    weight: int
    samples: int
    part: float
    fast_samples: int = 1000

    @property
    def true_percent(self):
        periods = self.weight * self.samples
        return 100 * (self.part * periods + 1) / (periods + self.fast_samples)

    def draw(self, chance, functions):
        """Each function is on the stack independently of the others, so each is a trial. One fast
        sample has them all as well, so that `top` lists even one that was overlooked."""
        samples = [("app", ["main"], 1)] * (self.fast_samples - 1)
        samples.append(("app", ["main", *functions], 1))
        for _ in range(self.samples):
            running = [name for name in functions if chance.random() < self.part]
            samples.append(("app", ["main", *running], self.weight))
        return saved_profile(samples)


SLOW_PHASES = [
    SlowPhase(weight=8, samples=125, part=0.5),
    SlowPhase(weight=8, samples=125, part=0.03),
    SlowPhase(weight=20, samples=200, part=0.3),
    SlowPhase(weight=50, samples=20, part=0.1),
    SlowPhase(weight=50, samples=20, part=0.9),
    SlowPhase(weight=50, samples=3, part=0.5),
]


def coverage(phase, runs):
    """How often the margin that `top` states covers the truth, over 50 functions a run."""
    chance = random.Random(1)
    functions = [f"f{number}" for number in range(50)]
    covered = 0
    for _ in range(runs):
        table = run("top", "-", "--limit=100", stdin=phase.draw(chance, functions)).text
        totals = re.findall(r"([\d.]+)% +([\d.]+) +\d+ +[\d.]+ ms  f\d+$", table, re.MULTILINE)
        assert len(totals) == len(functions)
        for share, margin in totals:
            if abs(float(share) - phase.true_percent) <= float(margin):
                covered += 1
    return covered / (runs * len(functions))


def false_passes(phase, runs):
    """How often a budget just below the truth passes."""
    chance = random.Random(2)
    budget = f"--max=^f$={0.99 * phase.true_percent:.3f}%"
    results = [
        run("check", "-", budget, stdin=phase.draw(chance, ["f"]), status=None) for _ in range(runs)
    ]
    assert {result.status for result in results} <= {0, 1, 5}
    return sum(result.status == 0 for result in results) / runs
