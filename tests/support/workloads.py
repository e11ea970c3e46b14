"""The test firmware in tests/firmware, and how exactly a profile of it matches the truth."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, groupby
from statistics import fmean

from . import firmware
from .disassembly import disassemble
from .oracle import traced_addresses, true_samples
from .program import ROOT, run, script_chains

FOLDER = ROOT / "tests/firmware"
WALKED = "-fno-omit-frame-pointer -DMETHOD=SCFW_STACKS_WALKED"

# For firmware that walks its stack with exidx_walker.c.
EXIDX = "-funwind-tables -DPRINTBUF"
EXIDX_WALKER = FOLDER / "exidx_walker.c"
EXIDX_LINK_FLAGS = (
    "-Wl,--wrap=scfw_walk_frames,--defsym=index_start=ADDR(.ARM.exidx)"
    ",--defsym=index_end=ADDR(.ARM.exidx)+SIZEOF(.ARM.exidx)"
)


def sources(workload):
    return [FOLDER / "two_threads.c", FOLDER / f"{workload}_work.c"]


def build(board, workload, folder, flags="-O2", clang=False):
    if board is firmware.BOARDS["m0"]:
        # Its 16 KiB of RAM hold only so many samples.
        flags += " -DBUFFER_WORDS=2600 "
        flags += "-DSAMPLES=130" if "PRINTBUF" in flags else "-DBAUD=9000000"
    return firmware.build(board, sources(workload), folder, flags, clang)


def build_with_exidx(board, workload, folder, flags):
    files = [*sources(workload), EXIDX_WALKER]
    return firmware.build(board, files, folder, f"{flags} {EXIDX}", link_flags=EXIDX_LINK_FLAGS)


@dataclass
class Trial:
    pairs: list  # (true sample, thread shown, frames shown)
    code: dict
    log: object
    elf: object

    def avoids_libraries(self, truth):
        """Library code keeps no frame pointers."""
        return all(
            self.code[at].function in self.own_functions
            for at in truth.addresses
            if at in self.code
        )

    @cached_property
    def own_functions(self):
        listing = firmware.call("llvm-nm", "--defined-only", *self.elf.parent.glob("*.o"))
        return {line.split()[-1] for line in listing.splitlines() if line}

    def mean(self, measure):
        return fmean(measure(truth) for truth, _, _ in self.pairs)

    @property
    def wire_bytes(self):
        return self.log.stat().st_size / len(self.pairs)

    def exact_share(self, counts=lambda truth: True):
        verdicts = [
            truth.addresses == [at for at, _ in frames]
            for truth, _, frames in self.pairs
            if counts(truth)
        ]
        return sum(verdicts) / len(verdicts)

    def function_before(self, return_address):
        return (self.code.get(return_address - 2) or self.code[return_address - 4]).function

    def outcome(self, truth, frames):
        """By names, as a flame graph shows them: "right", "marked" as incomplete, or "wrong"."""
        leaf, *callers = truth.addresses
        true_names = [self.code[leaf].function, *map(self.function_before, callers)]
        true_names = [name for name, _ in groupby(map(without_suffix, true_names))]
        names = [name for name, _ in groupby(without_suffix(name) for _, name in frames)]
        # The leaf is left out, since tools choose differently among a library's aliases.
        if names[1:] == true_names[1:]:
            return "right"
        remaining = iter(true_names[1:])
        are_true = all(name in remaining for name in names[1:] if not name.startswith("["))
        return "marked" if are_true and {"[truncated]", "[unknown]"} & set(names) else "wrong"

    def outcomes(self):
        return Counter(self.outcome(truth, frames) for truth, _, frames in self.pairs)


def without_suffix(name):
    return name.split(".")[0]


def trial(board, elf):
    truths, code = true_samples(board, elf)
    log = elf.with_suffix(".log")
    chains = list(script_chains(run("--format=script", log, elf).text))
    # The timer may fire once more while it is being stopped.
    assert 0 <= len(truths) - len(chains) <= 1
    return Trial(
        [(truth, *chain) for truth, chain in zip(truths, chains) if truth.addresses], code, log, elf
    )


def measure(board_name, workload, folder, flags="-O2", clang=False):
    board = firmware.BOARDS[board_name]
    return trial(board, build(board, workload, folder, flags, clang))


def printing_cost(board_name, folder, flags=""):
    """Instructions for each character of a compact dump, the UART driver's included."""
    board = firmware.BOARDS[board_name]
    elf = build(board, "parser", folder, f"-O2 {flags}")
    code = disassemble(board.tool("objdump"), elf)
    start = min(at for at in code if code[at].function == "scfw_compact_print")
    printing = dropwhile(lambda address: address != start, traced_addresses(board, elf))
    return sum(1 for _ in printing) / elf.with_suffix(".log").stat().st_size


def longest_blocking(board, folder, stack_bytes):
    """The most instructions that another interrupt waited for, and the log and the ELF."""
    sources = [FOLDER / "urgent_interrupt.c", FOLDER / "deep_work.c"]
    elf = firmware.build(board, sources, folder, f"-O2 -DSTACK_BYTES={stack_bytes}")
    log = firmware.boot(board, elf)
    ticks = int(re.search(r"longest wait: (\d+)", log.read_text())[1])
    return ticks * firmware.INSTRUCTIONS_PER_SECOND / board.clock_hz, log, elf


def record(board_name, folder, flags="", workload="parser", link_flags=""):
    """The log and the ELF of a run without a trace."""
    board = firmware.BOARDS[board_name]
    elf = firmware.build(board, sources(workload), folder, f"-O2 {flags}", link_flags=link_flags)
    return firmware.boot(board, elf), elf


def stream(board_name, folder, rate, flags=""):
    """Streams at 115200 baud through a 4 KiB buffer, which holds a small part of the samples."""
    flags += f" -DBAUD=115200 -DRATE_HZ={rate} -DSAMPLES=2000 -DBUFFER_WORDS=1024"
    return record(board_name, folder, flags, "library")
