"""`annotate`: what it chooses, and how it finds sources and an objdump. The emulator's test of that
name checks its counts."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support.annotation import parse_report
from support.assembler import assemble, function, symbols
from support.compact import TimedRecording, log_of
from support.disassembly import disassemble
from support.firmware import call
from support.program import ROOT, dump, run, write

THREADS = [ROOT / "samples/threads.log", ROOT / "samples/threads.elf"]
HEADER = "static inline void poke(void) {\n\t*(volatile int *)64 = 0;\n}\n"
SOURCE = """#include "poke.h"
__attribute__((noinline)) void leaf(void) {
    poke(); /* \x1b[31m */
}
void outer(void) {
    leaf();
    *(volatile int *)68 = 0;
}
"""


@pytest.fixture
def built():
    """A log with 3 samples in `poke`, inlined into `leaf`, and 2 in `outer`; and its ELF."""
    write("project/inc/poke.h", HEADER.replace("\n", "\r\n"))
    write("project/src/main.c", SOURCE)
    elf = Path("out/zephyr/app.elf").absolute()
    compile_to(elf)
    code = disassemble("riscv64-unknown-elf-objdump", elf)
    store = min(at for at, each in code.items() if each.function == "leaf")
    [after_call] = [at + each.size for at, each in code.items() if each.kind == "call"]
    [own_store] = [at for at, each in code.items() if "zero,68" in each.text]
    return write("uart.log", dump([[store, after_call]] * 3 + [[own_store]] * 2)), elf


def compile_to(elf, *flags):
    elf.parent.mkdir(parents=True, exist_ok=True)
    options = "-march=rv32imac -mabi=ilp32 -O2 -g -nostdlib -e outer -Iinc src/main.c".split()
    call("riscv64-unknown-elf-gcc", *options, *flags, "-o", elf, cwd="project")


def test_inlined_lines_and_calls(built):
    result = run("annotate", *built)
    report = parse_report(result.text)
    assert report.lines == {
        ("self", ("leaf", "main.c:3")): 3,
        ("self", ("leaf", "main.c:3", "poke.h:2")): 3,
        ("calls", ("outer", "main.c:6")): 3,
        ("self", ("outer", "main.c:7")): 2,
    }
    assert "> poke (poke.h:2)  *(volatile int *)64 = 0;\n" in result.text
    assert report.source_text["main.c:6"] == "    leaf();" and "\x1b" not in result.text
    [call_site] = [at for kind, at in report.addresses if kind == "calls"]
    assert report.instructions[call_site].startswith("jal") and not result.warnings

    chosen = parse_report(run("annotate", "--function=poke", *built).text)
    assert +chosen.functions == {("self", "leaf"): 3}
    assert "no sampled function" in run("annotate", "--function=absent", *built, status=2).errors


def test_sources_that_moved_or_changed(built):
    whole = run("annotate", *built).text
    old, new = Path("project").absolute(), Path("moved").absolute()
    old.rename(new)
    write("moved/main.c", "another file of that name\n" * 9)
    lost = run("annotate", *built)
    assert "main.c (not found)" in lost.text and "--source-path" in lost.warnings[0]
    assert parse_report(lost.text).lines == parse_report(whole).lines
    for rule in new, f"{old}={new}", f"{old}/={new}/":
        found = run("annotate", "--source-path", rule, *built)
        assert found.text == whole.replace(str(old), str(new)) and not found.warnings
    assert "not found" in run("annotate", f"--source-path={str(old)[:-1]}={new}", *built).text
    assert "no folder" in run("annotate", "--source-path=a=absent", *built, status=2).errors

    later = built[1].stat().st_mtime + 5
    os.utime(write("moved/src/main.c", "\n" * 5), (later, later))
    changed = run("annotate", "--source-path", new, *built)
    assert "main.c (newer than the ELF)" in changed.text and "no such line" in changed.text
    assert "newer than the ELF" in changed.warnings[0]


def test_finding_an_objdump(built):
    def annotate(*options):
        return run("annotate", *built, *options, env={"PATH": str(Path("bin").absolute())})

    def offer(name):
        Path("bin", name).symlink_to(shutil.which(name))

    usual = run("annotate", *built).text
    Path("bin").mkdir()
    offer("arm-none-eabi-objdump")
    Path("bin/objdump").symlink_to(shutil.which("x86_64-linux-gnu-objdump"))
    without = annotate()
    assert "install riscv64-unknown-elf-objdump" in without.warnings[0]
    assert len(without.errors.splitlines()) == 2
    for counter in "lines", "addresses":
        assert getattr(parse_report(without.text), counter) == getattr(parse_report(usual), counter)

    gnu = shutil.which("riscv64-unknown-elf-objdump")
    assert annotate("--objdump", gnu).text == usual
    assert "did not disassemble" in annotate("--objdump=true; false").warnings[-1]
    offer("llvm-objdump")
    by_llvm = annotate()
    assert by_llvm.text != usual and not by_llvm.warnings
    assert parse_report(by_llvm.text).addresses == parse_report(usual).addresses
    write(
        "out/CMakeCache.txt", f"CMAKE_OBJDUMP-ADVANCED:INTERNAL=1\nCMAKE_OBJDUMP:FILEPATH={gnu}\n"
    )
    assert annotate().text == usual


def test_a_listing_out_of_step_is_not_used(built):
    shifted = f"{symbols(built[1])['leaf'] + 1:x}"
    tool = write("odd-objdump", f"#!/bin/sh\necho '{shifted} <leaf>:\n{shifted}:\tnop'\n")
    tool.chmod(0o755)
    result = run("annotate", "--objdump", tool, *built)
    assert "nop" not in result.text and "lacks a sampled instruction" in result.warnings[0]


def test_saved_profiles(built):
    log, elf = built
    whole = run("annotate", log, elf).text
    run(log, elf, "-o", "saved.cbor")
    assert run("annotate", "saved.cbor", elf).text == whole
    assert run("annotate", "saved.cbor", "--", shutil.copy(elf, "-renamed.elf")).text == whole

    alone = run("annotate", "saved.cbor", "--source-path=project")
    assert "no ELF for app.elf" in alone.warnings[0] and "which a call returns to" in alone.text
    assert parse_report(alone.text).lines == parse_report(whole).lines

    compile_to(elf, "-Wl,--build-id")
    assert not run("annotate", "saved.cbor", elf, status=4).data
    write("project/src/main.c", "\n" + SOURCE)
    compile_to(elf)
    assert not run("annotate", "saved.cbor", elf, status=4).data
    assert "jal" not in run("annotate", "saved.cbor", elf, "--force").text


@pytest.mark.parametrize(
    "options", [[], ["--thread=second"], ["--ignore=spin"], ["--from=100ms", "--to=200ms"]]
)
def test_functions_have_the_samples_of_folded_text(options):
    expected = Counter()
    for stack, count in run(*THREADS, *options).stacks.items():
        *callers, leaf = stack.split(";")
        expected["self", leaf] += count
        expected.update({("calls", name): count for name in set(callers) - {leaf}})
    result = run("annotate", "--function=.", "--objdump=true", *THREADS, *options)
    assert expected and +parse_report(result.text).functions == expected


def test_the_hottest_functions_come_first():
    hottest = [row.split()[-1] for row in run("top", *THREADS).text.splitlines()[3:8]]
    for options, count in ([], 5), (["-n2"], 2):
        report = parse_report(run("annotate", *THREADS, *options).text)
        assert [name for kind, name in report.functions if kind == "self"] == hottest[:count]


def test_shares_follow_time_within_a_phase():
    elf = assemble(function("loop", "nop\nnop\nnop\nj loop"))
    start = symbols(elf)["loop"]
    recording = TimedRecording()
    recording.sample([start + 4])
    recording.mark("busy")
    for address, weight in (start, 1), (start + 8, 3):
        recording.sample([address], weight)
    result = run("annotate", "--phase=busy", "-", elf, stdin=log_of(recording.finish()))
    rows = [row.split()[:3] for row in result.text.splitlines() if "%  " in row]
    assert rows == [["1", "25.0%", f"{start:x}"], ["1", "75.0%", f"{start + 8:x}"]]
    assert any("compile with -g" in warning for warning in result.warnings)


def test_masked_time_is_told_from_calls():
    elf = assemble(function("loop", "nop\nj loop"))
    start = symbols(elf)["loop"]
    recording = TimedRecording()
    recording.sample([start])
    recording.sample([start + 4], late=3)
    text = run("annotate", "-", elf, stdin=log_of(recording.finish())).text
    assert parse_report(text).addresses == {("self", start): 1, ("calls", start + 4): 3}
    assert "3 fell due while interrupts were masked" in text


def test_an_object_file_that_was_loaded():
    """Both sections start at 0 for objdump, and one after the other on the target."""
    first = function("first", ".option norvc\nnop\nret")
    assemble(first + '.section .text.second,"ax"\n' + function("second", "ebreak\nret"))
    text = run("annotate", "-", "image.0.o@0x4000", stdin=dump([[0x4008]])).text
    assert parse_report(text).instructions == {0x4008: "ebreak", 0x400C: "ret"}


def test_perf_text_has_addresses_only():
    text = b"app 1 5.0: 7 c:\n\t5510 leaf+0x10 (/bin/app)\n\t5604 main+0x4 (/bin/app)\n\n"
    report = parse_report(run("annotate", "--function=.", "-", THREADS[1], stdin=text).text)
    assert report.addresses == {("self", 0x5510): 1, ("calls", 0x5604): 1}


def test_folded_text_is_refused():
    assert "address" in run("annotate", "-", stdin=b"main;leaf 3\n", status=2).errors
