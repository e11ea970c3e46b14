"""The test firmware in tests/firmware, and how exactly a profile of it matches the truth."""

from dataclasses import dataclass
from functools import cached_property

from . import firmware
from .oracle import true_samples
from .program import ROOT, run, script_chains

FOLDER = ROOT / "tests/firmware"


def sources(workload):
    return [FOLDER / "two_threads.c", FOLDER / f"{workload}_work.c"]


def build(board, workload, folder, flags="-O2", clang=False):
    if board is firmware.BOARDS["m0"]:
        # Its 16 KiB of RAM hold only so many samples.
        flags += " -DBUFFER_WORDS=2600 " + ("-DSAMPLES=130" if "PRINTBUF" in flags else "-DBAUD=9000000")
    return firmware.build(board, sources(workload), folder, flags, clang)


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

    def exact_share(self, counts=lambda truth: True):
        verdicts = [
            truth.addresses == [at for at, _ in frames]
            for truth, _, frames in self.pairs
            if counts(truth)
        ]
        return sum(verdicts) / len(verdicts)


def trial(board, elf):
    truths, code = true_samples(board, elf)
    log = elf.with_suffix(".log")
    chains = list(script_chains(run("--format=script", log, elf).text))
    # The timer may fire once more while it is being stopped.
    assert 0 <= len(truths) - len(chains) <= 1
    return Trial(
        [(truth, *chain) for truth, chain in zip(truths, chains) if truth.addresses], code, log, elf
    )
