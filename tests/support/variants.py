"""Rebuilds firmware with one edit each, to measure how well wrong and right ELFs are told apart."""

import random
import re
from dataclasses import astuple, dataclass
from itertools import cycle
from pathlib import Path

from . import firmware, workloads
from .program import dump, run, write

FUNCTION_START = re.compile(r"^(?:SEPARATE|FUNCTION|void) [^;{]*\{\n", re.M)
FRAME_POINTERS = "-fno-omit-frame-pointer -DPRINTBUF"
# Our sampler ends a sample that has flags with this word plus the flags. Zephyr has no such word.
MARKER, MARKER_FLAGS, SCANNED = 0xFFFFFC00, 0xF, 1
HARMFUL_SHARE = 0.05  # of the samples, which a wrong ELF renames


@dataclass(frozen=True)
class Setup:
    board: str
    flags: str
    clang: bool = False

    @property
    def walks_by_exidx(self):
        return workloads.EXIDX in self.flags


SETUPS = {
    "rv32": Setup("rv32", f"-O2 {FRAME_POINTERS}"),
    "rv64": Setup("rv64", f"-Os {FRAME_POINTERS}"),
    "rv32, save-restore": Setup("rv32", f"-Os -msave-restore {FRAME_POINTERS}", clang=True),
    "a64": Setup("a64", f"-O2 {FRAME_POINTERS}"),
    "m3, scan": Setup("m3", f"-O2 {FRAME_POINTERS}"),
    "m3, exidx": Setup("m3", f"-O2 -fno-omit-frame-pointer {workloads.EXIDX}"),
    "m4f, exidx, 8 frames": Setup(
        "m4f", f"-Os -fno-omit-frame-pointer -DMOST_FRAMES=8 {workloads.EXIDX}"
    ),
    "m3, exidx, no r7": Setup("m3", f"-Og {workloads.EXIDX}"),
}


@dataclass
class Outcome:
    right: int = 0
    refused_right: int = 0
    doubted_right: int = 0
    harmful: int = 0
    caught: int = 0
    doubted: int = 0

    def __add__(self, other):
        return Outcome(*map(sum, zip(astuple(self), astuple(other))))


@dataclass
class Build:
    elf: Path
    log: Path  # what the program is given
    clean_log: Path  # the same samples, as they were taken


def edited(source, chance):
    """One `if`, or 1 to 50 instructions, at the start of some function."""
    place = chance.choice(list(FUNCTION_START.finditer(source))).end()
    branch = "static volatile int flag; if (flag) flag = 7;"
    padding = '__asm__ volatile("' + "nop\\n" * chance.randint(1, 50) + '");'
    return source[:place] + chance.choice([branch, padding]) + "\n" + source[place:]


def is_marker(word):
    return word & ~MARKER_FLAGS == MARKER


def samples_in(log):
    """The stacks of a printbuf dump. Only those of a scan keep their flags."""
    words = iter(int(word, 16) for word in re.findall(r"^[0-9a-f]{16}$", log.read_text(), re.M))
    samples = [[next(words) for _ in range(count)] for count in words]
    for stack in samples:
        if is_marker(stack[-1]) and not stack[-1] & SCANNED:
            stack.pop()
    return samples


def unchanged(samples, elf, chance):
    return samples


def with_flipped_bits(samples, elf, chance):
    """One to eight, among the 16 low bits, so that many of the addresses stay in the code."""
    samples = [list(stack) for stack in samples]
    for stack in chance.sample(samples, chance.randint(1, 8)):
        index = chance.choice([i for i, word in enumerate(stack) if not is_marker(word)])
        stack[index] ^= 1 << chance.randrange(16)
    return samples


def with_entry_roots(samples, elf, chance):
    """The start of each root's function, plus 0, 1 or 2, in the place of its return address."""
    rows = [line.split() for line in firmware.call("llvm-nm", "--defined-only", elf).splitlines()]
    starts = [int(row[0], 16) for row in rows if row[1] in "tT" and row[2][0] not in "$."]

    def with_entry(stack):
        if len(stack) < 3 or is_marker(stack[-1]):
            return stack
        entry = max((start for start in starts if start < stack[-1] - 1), default=0)
        return [*stack[:-1], entry + chance.randrange(3)]

    return [with_entry(stack) for stack in samples]


def first_hundred(samples):
    """About what Zephyr's own sample records."""
    return samples[:100]


# Which samples are kept, and what then happens to them.
TREATMENTS = [
    (list, unchanged),
    (list, with_flipped_bits),
    (list, with_entry_roots),
    (first_hundred, unchanged),
    (first_hundred, with_flipped_bits),
]


def renamed_share(log, right, wrong):
    lines = [run("--compat", log, elf).text.splitlines() for elf in (right, wrong)]
    return sum(a != b for a, b in zip(*lines)) / len(lines[0])


def try_right_elf(own):
    result = run(own.log, own.elf, status=None)
    return Outcome(
        right=1,
        refused_right=int(result.status != 0),
        doubted_right=int("may not match" in result.errors),
    )


def try_wrong_elf(own, other):
    if renamed_share(own.clean_log, own.elf, other.elf) < HARMFUL_SHARE:
        return Outcome()
    result = run(own.log, other.elf, status=None)
    return Outcome(
        harmful=1, caught=int(result.status == 4), doubted=int("may not match" in result.errors)
    )


class Builder:
    """Compiles once what no edit changes."""

    def __init__(self, setup, workload, folder, flags):
        self.setup, self.folder = setup, folder
        self.board = firmware.BOARDS[setup.board]
        self.flags = f"{setup.flags} {flags} -I{workloads.FOLDER}"
        sample = [firmware.SAMPLE / "printbuf_main.c", firmware.SAMPLE / "controller.c"]
        main, self.work = sample if workload == "controller" else workloads.sources(workload)
        platform = firmware.platform_sources(self.board)
        fixed = [each for each in platform if not each.name.startswith(firmware.CONSOLE_FILES)]
        walker = [workloads.EXIDX_WALKER] if setup.walks_by_exidx else []
        self.fixed = self.compile([*fixed, *walker, main])

    def compile(self, sources):
        return firmware.compile_objects(
            self.board, sources, self.folder, self.flags, self.setup.clang
        )

    def link(self, source, name):
        objects = self.fixed + self.compile([write(self.folder / self.work.name, source)])
        flags = workloads.EXIDX_LINK_FLAGS if self.setup.walks_by_exidx else ""
        return firmware.link(self.board, objects, self.folder / f"{name}.elf", flags)


def distinct_sources(original, chance):
    """The original, and then edits of it without end."""
    seen = {original}
    yield original
    while True:
        source = edited(original, chance)
        if source not in seen:
            seen.add(source)
            yield source


def make_builds(setup_name, workload, count, folder, seed="", flags=""):
    """`count` builds, no two of which print the same dump."""
    builder = Builder(SETUPS[setup_name], workload, folder, flags)
    chance = random.Random(setup_name + workload + seed)
    sources, treatments = distinct_sources(builder.work.read_text(), chance), cycle(TREATMENTS)
    builds, dumps = [], set()
    while len(builds) < count:
        elf = builder.link(next(sources), f"build{len(builds)}")
        printed = firmware.boot(builder.board, elf)
        if printed.read_bytes() in dumps:
            continue
        dumps.add(printed.read_bytes())
        keep, change = next(treatments)
        samples = keep(samples_in(printed))
        log = write(elf.with_suffix(".given"), dump(change(samples, elf, chance)))
        builds.append(Build(elf, log, write(elf.with_suffix(".clean"), dump(samples))))
    return builds


def measure(builds):
    """Each dump meets its own ELF. Each edit's dump also meets the original's ELF, and each edit's
    ELF the original's dump."""
    original, *edits = builds
    outcome = try_right_elf(original)
    for edit in edits:
        outcome += try_right_elf(edit)
        outcome += try_wrong_elf(edit, original)
        outcome += try_wrong_elf(original, edit)
    return outcome
