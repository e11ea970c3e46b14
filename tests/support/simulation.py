"""How often the margins and the gate are right about random profiles, whose truth is known."""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import cbor2
import pytest

from .program import SANITIZED, run, write

in_one_build = pytest.mark.skipif(SANITIZED, reason="the statistics are the same in both builds")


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


def saved_profile(samples, lost=0, hertz=100, unsampled=()):
    """A profile after docs/saved-profile.cddl. A sample is (thread, names, periods), with
    the names from the root."""
    stacks = defaultdict(list)
    for thread, names, periods in samples:
        stacks[thread, tuple(names)].append(periods)
    strings = sorted({name for thread, names in stacks for name in (thread, *names)} | {*unsampled})
    index = {name: number for number, name in enumerate(strings)}
    health = {
        "dumps": 1,
        "overflowed_dumps": 0,
        "lost_samples": lost,
        "rate_millihertz": 1000 * hertz,
    }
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


def sampled(chance, seconds_by_name, hertz):
    """A saved profile of a run in which each function took that long, sampled at random."""
    seconds = sum(seconds_by_name.values())
    count = int(seconds * hertz + chance.random())
    names = chance.choices(list(seconds_by_name), list(seconds_by_name.values()), k=count)
    samples = [("app", ["main", name], 1) for name in names]
    return saved_profile(samples, hertz=hertz, unsampled=seconds_by_name)


@dataclass
class TimeChange:
    """A baseline of 10 s and 100 functions, of which f0 takes 4 s. Then f0 takes `extra` more, as a
    part of those 10 s."""

    samples: int
    extra: float
    rate_factor: int = 1  # the new run's rate over the baseline's

    def statuses(self, folder, runs):
        chance, seen = random.Random(self.samples), Counter()
        ranks = sum(1 / rank for rank in range(2, 101))
        old = {"f0": 4, **{f"f{rank - 1}": 6 / rank / ranks for rank in range(2, 101)}}
        new = {**old, "f0": 4 + 10 * self.extra}
        hertz = self.samples // 10
        for _ in range(runs):
            before = write(folder / "a", sampled(chance, old, hertz))
            after = write(folder / "b", sampled(chance, new, hertz * self.rate_factor))
            seen[run("check", "--by=time", "--baseline", before, after, status=None).status] += 1
        return seen


def false_passes_in_time(folder, captures, runs):
    """How often a budget of 0.99 times the true time passes. Each capture lasts 10 s, and is given
    as its rate and the function's share of it."""
    chance = random.Random(3)
    budget = f"--max=^f$={0.99 * sum(10 * share for _, share in captures):.4f}s"
    passes = 0
    for _ in range(runs):
        files = [
            write(
                folder / str(hertz), sampled(chance, {"f": 10 * share, "g": 10 - 10 * share}, hertz)
            )
            for hertz, share in captures
        ]
        status = run("check", budget, *files, status=None).status
        assert status in (0, 1, 5)
        passes += status == 0
    return passes / runs
