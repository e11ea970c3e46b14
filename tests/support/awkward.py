"""Firmware whose code is hard to unwind, and what becomes of each of its samples."""

import json
from collections import Counter

from . import firmware, workloads
from .oracle import STACK_SWAPPERS
from .program import run

# Long slices leave most samples to the threads, whose stacks are the deeper ones.
SAMPLING = "-DRATE_HZ=2500 -DSAMPLES_PER_SLICE=40"
# The nano library has no unwind tables. This one is in libstdc++-arm-none-eabi-newlib.
THROW_LINK_FLAGS = (
    "-l:libsupc++.a -Wl,--defsym=__exidx_start=ADDR(.ARM.exidx)"
    ",--defsym=__exidx_end=ADDR(.ARM.exidx)+SIZEOF(.ARM.exidx)"
)


def trial(board_name, workload, folder, flags, clang=False):
    board = firmware.BOARDS[board_name]
    flags = f"{flags} {SAMPLING}"
    if workload == "throw":
        sources = [workloads.FOLDER / "two_threads.c", workloads.FOLDER / "throw_work.cpp"]
        elf = firmware.build(board, sources, folder, flags, link_flags=THROW_LINK_FLAGS)
    else:
        elf = workloads.build(board, workload, folder, flags, clang)
    return workloads.trial(board, elf)


def guessed_stacks(traced):
    """The names, leaf first, of the stacks that a graph shows under [guessed]."""
    shown = json.loads(run("--format=speedscope", "--keep-recursion", traced.log, traced.elf).text)
    names = [frame["name"] for frame in shown["shared"]["frames"]]
    stacks = set()
    for profile in shown["profiles"]:
        for frames in profile["samples"]:
            root, *others = (names[number] for number in frames)
            if root == "[guessed]":
                stacks.add(tuple(reversed(others)))
    return stacks


def outcomes(traced):
    """A stack is "exact" if every address is. Otherwise it is "marked" as truncated or guessed, or
    else "wrong". Marked stacks from inside longjmp or the last step of a throw are "swapping"."""
    guessed = guessed_stacks(traced)
    counts = Counter()
    for truth, _, frames in traced.pairs:
        names = tuple(name for _, name in frames)
        if truth.addresses == [address for address, _ in frames]:
            counts["exact"] += 1
        elif "[truncated]" not in names and names not in guessed:
            counts["wrong"] += 1
        else:
            counts["swapping" if names[0] in STACK_SWAPPERS else "marked"] += 1
    return counts
