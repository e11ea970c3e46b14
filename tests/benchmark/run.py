#!/usr/bin/python3
"""Prints the speed table in docs/measurements.md: run.py [FOLDER], which keeps the inputs."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import inputs  # noqa: E402
from support import workloads  # noqa: E402
from support.firmware import call  # noqa: E402
from support.program import FLAMEGRAPH_PL, PROGRAM, SHARED, run, write  # noqa: E402

OURS = f"{PROGRAM} -q"


def medians(*commands, runs=10):
    shell = [] if any("|" in each for each in commands) else ["--shell=none"]
    call("hyperfine", *shell, "--warmup=1", f"--runs={runs}", "--export-json=times.json", *commands)
    return [each["median"] for each in json.loads(Path("times.json").read_text())["results"]]


def peak_mebibytes(command):
    timed = command.replace(OURS, f"/usr/bin/time -f %M -o memory {OURS}")
    subprocess.run(timed, shell=True, check=True, stdout=subprocess.DEVNULL)
    return int(Path("memory").read_text()) / 1024


def print_row(work, rival, ours, theirs, note=""):
    times = f"{1000 * ours:,.1f} | {rival} | {1000 * theirs:,.1f}"
    print(f"| {work} | {times} | {ours / theirs:.3g} | {note} |", flush=True)


def against_addr2line(work, log, elf):
    lines = Path(log).read_bytes().split()
    words = {
        int(each, 16) for each in lines if len(each) == 16 and not each.strip(b"0123456789abcdef")
    }
    write("addresses", "".join(f"{word:#x}\n" for word in sorted(words) if word > 4096))
    rival = f"riscv64-unknown-elf-addr2line -f -e {elf} @addresses"
    print_row(work, "`addr2line -f`", *medians(f"{OURS} {log} {elf}", rival, runs=200))


def captures():
    flags = "-fno-omit-frame-pointer -DPRINTBUF -DSAMPLES=2728"
    log, elf = workloads.record("rv32", Path("rv32").absolute(), flags, "library")
    against_addr2line("2,728 samples from QEMU, full ELF", log, elf)
    case = SHARED / "data/zephyr/threads-riscv32"
    if case.is_dir():
        call("/usr/bin/python3", SHARED / "tools/symtab_elf.py", case / "symtab.tsv", "zephyr.elf")
        against_addr2line(
            "2,728 samples from Zephyr, symbols only", case / "dump.txt", "zephyr.elf"
        )


def nights():
    elf = Path("night.elf") if Path("stamped.log").exists() else inputs.night()
    for work, log in [("a rig's night", "night.log"), ("with timestamps and CRLF", "stamped.log")]:
        command = f"{OURS} {log} {elf}"
        note = f"{Path(log).stat().st_size / 1e6:.0f} MB in, "
        note += f"{peak_mebibytes(command):.0f} MiB of memory"
        print_row(work, "`wc -l`", *medians(command, f"wc -l {log}"), note)
    once, tenfold = (f"cat {'night.log ' * count}| {OURS} - {elf}" for count in (1, 10))
    note = f"{peak_mebibytes(tenfold):.0f} MiB of memory"
    print_row(
        "ten nights from a pipe", "one night from a pipe", *medians(tenfold, once, runs=3), note
    )
    write("night.folded", run("night.log", elf).data)
    rival = f"perl {FLAMEGRAPH_PL} night.folded"
    print_row(
        "folded text to SVG",
        "`flamegraph.pl`",
        *medians(f"{OURS} night.folded --format svg", rival),
    )


def compact():
    elf = inputs.compact()
    ours, theirs = medians(f"{OURS} compact.log {elf}", "base64 -d compact.base64", runs=5)
    note = f"{run('compact.log', elf).stacks.total() / ours:,.0f} samples a second"
    print_row("a million compact samples, unwound", "`base64 -d`", ours, theirs, note)


def budgets():
    for names in (5_000, 100_000):
        folded, limits = inputs.many_stacks(names)
        times = medians(f"{PROGRAM} check {folded} --budgets {limits}", f"{OURS} {folded}", runs=5)
        print_row("1,000 budgets on 500,000 stacks", "folded output", *times, f"{names:,} names")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(sys.argv[1] if sys.argv[1:] else scratch)
        print("| Work | ms | Beside | ms | Ratio | |\n|---|---|---|---|---|---|")
        captures()
        nights()
        compact()
        budgets()
