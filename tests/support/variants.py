"""Rebuilds firmware with one edit each, to measure how well wrong and right ELFs are told apart."""

import random
import re
from dataclasses import astuple, dataclass

from . import firmware, workloads
from .program import run, write

FUNCTION_START = re.compile(r"^(?:SEPARATE|FUNCTION|void) [^;{]*\{\n", re.M)


@dataclass
class Outcome:
    right: int = 0
    refused_right: int = 0
    doubted_right: int = 0
    harmful: int = 0  # wrong ELFs that rename 5% of the samples or more
    caught: int = 0
    doubted: int = 0

    def __add__(self, other):
        return Outcome(*map(sum, zip(astuple(self), astuple(other))))


def edited(source, chance):
    """One `if`, or 4 to 200 bytes, at the start of some function."""
    place = chance.choice(list(FUNCTION_START.finditer(source))).end()
    branch = "static volatile int flag; if (flag) flag = 7;"
    padding = '__asm__ volatile("' + "nop\\n" * chance.choice([2, 4, 12, 24, 50]) + '");'
    return source[:place] + chance.choice([branch, padding]) + "\n" + source[place:]


def renamed_share(log, right, wrong):
    lines = [run("--compat", log, elf).text.splitlines() for elf in (right, wrong)]
    return sum(a != b for a, b in zip(*lines)) / len(lines[0])


def judge(outcome, log, right, wrong):
    own = run(log, right, status=None)
    outcome.right += 1
    outcome.refused_right += own.status != 0
    outcome.doubted_right += "may not match" in own.errors
    if renamed_share(log, right, wrong) >= 0.05:
        result = run(log, wrong, status=None)
        outcome.harmful += 1
        outcome.caught += result.status == 4
        outcome.doubted += "may not match" in result.errors


def measure(board_name, workload, count, folder):
    """Each variant's ELF meets the original's dump, and the original's ELF meets its dump."""
    board, chance, outcome = (
        firmware.BOARDS[board_name],
        random.Random(board_name + workload),
        Outcome(),
    )
    flags = f"-O2 -fno-omit-frame-pointer -DPRINTBUF -I{workloads.FOLDER}"
    sample = [firmware.SAMPLE / "printbuf_main.c", firmware.SAMPLE / "controller.c"]
    main, work = sample if workload == "controller" else workloads.sources(workload)
    fixed = firmware.compile_objects(
        board, [*firmware.platform_sources(board), main], folder, flags
    )

    def boot(source, name):
        objects = firmware.compile_objects(
            board, [write(folder / work.name, source)], folder, flags
        )
        elf = firmware.link(board, fixed + objects, folder / f"{name}.elf")
        return firmware.boot(board, elf), elf

    original_log, original = boot(work.read_text(), "original")
    for number in range(count):
        log, elf = boot(edited(work.read_text(), chance), f"variant{number}")
        judge(outcome, log, elf, original)
        judge(outcome, original_log, original, elf)
    return outcome
