import shutil
from pathlib import Path

import pytest

from support.assembler import assemble, filler, function
from support.firmware import build_sample, call
from support.program import SAMPLE_ELF, SAMPLE_LOG, collapse, run, write


def image(name, at, *functions):
    return assemble("".join(map(filler, functions)), at=at, name=name, keeps_code=False)


def expected():
    return run(SAMPLE_LOG, SAMPLE_ELF).data


def test_a_shared_name_says_its_image():
    images = image("boot.elf", 0x1000, "main", "verify"), image("app.elf", 0x8000, "main")
    assert (
        collapse([[0x1110, 0x1010], [0x8010]], *images).text
        == "main [app.elf] 1\nmain [boot.elf];verify 1\n"
    )


def test_overlap_is_an_error_until_an_offset_ends_it():
    first, second = image("a.elf", 0x1000, "one"), image("b.elf", 0x1000, "two")
    assert "overlap" in collapse([[0x1010]], first, second, status=3).errors
    assert collapse([[0x1010, 0x5010]], first, f"{second}@0x4000").text == "two;one 1\n"


def test_extension_at_its_text_address():
    assemble(function("entry", "call helper\nret") + function("helper", "nop\nret"), name="ext.elf")
    assert collapse([[0x2000400C, 0x20004008]], "ext.0.o@0x20004000").text == "entry;helper 1\n"
    assert "@0x" in collapse([[0x10]], "ext.0.o", status=3).errors


@pytest.mark.parametrize("flags", ["-n", "-S", "-lS"])
def test_nm_output(flags):
    listing = write("symbols.txt", call("riscv64-unknown-elf-nm", flags, SAMPLE_ELF))
    assert run(SAMPLE_LOG, "--kallsyms", listing).data == expected()


def test_list_beside_an_elf_and_all_zero_list():
    rom = write("rom.map", "00009000 T rom_copy\n00009100 T _etext\n")
    assert (
        collapse([[0x9010, 0x1010]], image("a.elf", 0x1000, "main"), "--kallsyms", rom).text
        == "main;rom_copy 1\n"
    )
    hidden = write("kallsyms", "0000000000000000 T one\n0000000000000000 t two\n")
    assert "kptr_restrict" in collapse([[0x10]], "--kallsyms", hidden, status=3).errors


def test_build_directories():
    image("build/mcuboot/zephyr/zephyr.elf", 0x1000, "main")
    image("build/app/zephyr/zephyr.elf", 0x8000, "main")
    assert collapse([[0x8010]], "build/app").text == "main 1\n"
    assert collapse([[0x8010]], "build").text == "main [app/zephyr/zephyr.elf] 1\n"


def test_evidence_picks_among_builds(tmp_path):
    stale = build_sample(tmp_path / "archive/stale", "-O1")
    assert "none of the" in run(SAMPLE_LOG, "--debug-path", "archive", status=4).errors
    assert run(SAMPLE_LOG, stale, SAMPLE_ELF).data == expected()
    write("more/1/renamed", SAMPLE_ELF.read_bytes())
    write("more/2/copy", SAMPLE_ELF.read_bytes())
    found = run(SAMPLE_LOG, "--debug-path", "archive:more")
    assert found.data == expected() and "more/1/renamed" in found.errors


@pytest.mark.parametrize("link", ["debuglink", "build id"])
def test_separate_debug_file(link):
    elf = assemble(function("main", "nop\nret"), flags="--build-id" if link == "build id" else "")
    other = assemble(function("wrong", "nop\nnop\nret"), name="other.elf", flags="--build-id")
    Path("debug/z").mkdir(parents=True)
    shutil.copy(other, "debug/image.debug")
    call("llvm-objcopy", "--only-keep-debug", elf, "debug/z/image.debug")
    call(
        "llvm-objcopy",
        "--strip-all",
        *["--add-gnu-debuglink=debug/z/image.debug"] * (link == "debuglink"),
        elf,
    )
    assert "stripped" in collapse([[0x1000]], elf, status=3).errors
    assert collapse([[0x1000]], elf, "--debug-path", "debug").text == "main 1\n"


def test_doctor_names_each_fix(tmp_path):
    assert "missing" not in run("doctor", SAMPLE_ELF).text
    poor = build_sample(tmp_path, "-fomit-frame-pointer -g0")
    assert all(
        fix in run("doctor", poor).text for fix in ["compile with -g", "CONFIG_FRAME_POINTER=y"]
    )
    call("llvm-strip", poor)
    assert all(fix in run("doctor", poor).text for fix in ["stripped", "CONFIG_PROFILING_PERF=y"])


@pytest.mark.parametrize("target, sp, fp", [("i386", "%esp", "%ebp"), ("x86_64", "%rsp", "%rbp")])
def test_doctor_sees_frame_pointers_on_x86(target, sp, fp):
    framed = function("framed", f"push {fp}\nmov {sp}, {fp}\ncall bare\nleave\nret")
    elf = assemble(framed + function("bare", "call framed\nret"), target=target)
    assert "1 of 2 calling functions" in run("doctor", elf).text
