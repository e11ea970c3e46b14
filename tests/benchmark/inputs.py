"""Seeded inputs for the benchmarks."""

import random
from pathlib import Path

from support import workloads
from support.assembler import assemble, function
from support.program import write

FUNCTIONS, PATHS, SAMPLES, BASE = 20_000, 5_000, 1_000_000, 0x80000000
NOPS, CALLS = 24, 4
SIZE = 4 * (NOPS + CALLS + 1)


def firmware_and_paths(chance):
    """Real RISC-V code in which each path's calls exist, so that the mismatch check has work."""
    callees = [chance.sample(range(FUNCTIONS), CALLS) for _ in range(FUNCTIONS)]
    body = "addi sp, sp, -16\nsw ra, 12(sp)\n" + "nop\n" * (NOPS - 2 - CALLS)
    text = ".option norvc\n" + "".join(
        function(
            f"function_{number}",
            body + "".join(f"call function_{each}\n" for each in called) + "ret",
        )
        for number, called in enumerate(callees)
    )
    paths = []
    for _ in range(PATHS):
        current, returns = chance.randrange(8), []
        for _ in range(chance.randint(2, 14)):
            site = chance.randrange(CALLS)
            returns.append(BASE + current * SIZE + 4 * (NOPS - CALLS) + 8 * (site + 1))
            current = callees[current][site]
        paths.append((BASE + current * SIZE, returns[::-1]))
    return assemble(text, at=BASE, name="night.elf"), paths


def night():
    """A million samples in dumps of 2,000: plain, and with a timestamp and CRLF on every line."""
    chance = random.Random(1)
    elf, paths = firmware_and_paths(chance)
    tails = [(leaf, [b"%016x" % each for each in returns]) for leaf, returns in paths]
    with open("night.log", "wb") as plain, open("stamped.log", "wb") as stamped:
        for dump in range(SAMPLES // 2000):
            lines = []
            for leaf, tail in chance.choices(tails, k=2000):
                pc = leaf + 4 * chance.randrange(SIZE // 4)
                lines += [b"%016x" % (len(tail) + 1), b"%016x" % pc, *tail]
            lines.insert(0, b"Perf buf length %d" % len(lines))
            plain.write(b"\n".join(lines) + b"\n")
            stamp = b"[2026-01-02 %02d:%02d:%%02d.%%03d] %%s\r\n" % divmod(dump, 60)
            stamped.write(
                b"".join(stamp % (*divmod(at, 1000), line) for at, line in enumerate(lines))
            )
    return elf


def many_stacks(names, stacks=500_000, budgets=1000):
    """Folded text with that many names and distinct stacks, and a file of budgets that it keeps."""
    chance = random.Random(names)
    modules = [f"{chance.choice(['net', 'usb', 'fs', 'ble'])}{each}" for each in range(250)]
    verbs = ["init", "read", "write", "poll", "handle_event"]
    functions = [
        f"{modules[number % len(modules)]}_{chance.choice(verbs)}_{number}"
        for number in range(names)
    ]
    paths = {}
    while len(paths) < stacks:
        path = ";".join(["main", *chance.choices(functions, k=chance.randint(3, 15))])
        paths[path] = chance.randint(1, 9)
    patterns = [
        lambda: f"^{chance.choice(functions)}$",
        lambda: chance.choice(functions),
        lambda: f"{chance.choice(modules)}_.*",
        lambda: f"^({'|'.join(chance.sample(functions, 3))})$",
        lambda: f"^{chance.choice(modules)}_(read|write)_[0-9]+$",
        # These two match most frames.
        lambda: f"e|{chance.choice(functions)}",
        lambda: f"^[a-z]+[0-9]|{chance.choice(functions)}",
    ]
    limits = [f"max {patterns[number % len(patterns)]()}=100%\n" for number in range(budgets)]
    return (
        write(f"{names}.folded", "".join(f"{path} {count}\n" for path, count in paths.items())),
        write(f"{names}.budgets", "".join(limits)),
    )


def compact(samples=1_000_000):
    """A sparse recording from QEMU's Cortex-M3, repeated as after reboots."""
    flags = "-DSAMPLES=20000 -DBAUD=9000000"
    log, elf = workloads.record("m3", Path("m3").absolute(), flags, "library")
    lines = log.read_bytes().splitlines()
    write("compact.log", log.read_bytes() * (samples // 20000))
    whole_groups = b"".join(line[6 : 6 + (len(line) - 6) // 4 * 4] + b"\n" for line in lines)
    write("compact.base64", whole_groups * (samples // 20000))
    return elf
