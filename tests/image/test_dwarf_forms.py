"""DWARF that is compressed, split off, or not yet linked."""

from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from support.assembler import symbols
from support.firmware import call
from support.program import SAMPLE_ELF, SAMPLE_LOG, collapse, run, write

SOURCE = """\
extern volatile int v;
void first(void) { v = 1; }
static inline __attribute__((always_inline)) void inner(void) {
    __asm__ volatile("nop\\n.global here\\nhere: nop");
}
void outer(void) {
    inner();
}
"""
EXPECTED = "outer (a.c:7);inner (a.c:4) 1\n"
ARM = "arm-none-eabi-gcc -mthumb -mcpu=cortex-m4"
RISCV = "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32"
CLANG = "clang --target=thumbv7em-none-eabi"


def compiled(command):
    call(*command.split(), "-O1", "-g", "-c", write("a.c", SOURCE), "-o", "a.o")
    return Path("a.o")


def linked(command, *flags):
    objects = compiled(command)
    call("arm-none-eabi-ld", "-e", "outer", "--defsym=v=0x20000000", *flags, objects, "-o", "a.elf")
    return Path("a.elf")


def sources(elf, base=0):
    return collapse([[base + symbols(elf)["here"]]], f"{elf}@{base}", "--inline", "--lines")


@pytest.mark.parametrize(
    "command, flags",
    [
        (ARM, ["--compress-debug-sections=zlib"]),
        (ARM, ["--compress-debug-sections=zlib-gnu"]),
        (ARM + " -gsplit-dwarf -gdwarf-4", []),
        (ARM + " -gsplit-dwarf -gdwarf-5", []),
        (CLANG + " -gsplit-dwarf -gdwarf-5", []),
    ],
)
def test_compressed_and_split(command, flags):
    result = sources(linked(command, *flags))
    assert (result.text, result.warnings) == (EXPECTED, [])


def test_missing_split_file_is_named():
    elf = linked(ARM + " -gsplit-dwarf")
    assert "split debug" in collapse([[0x10]], "a.dwo", status=3).errors
    Path("a.dwo").unlink()
    for message in sources(elf).errors, run("doctor", elf).text:
        assert ".dwo files that cannot be found" in message


@pytest.mark.parametrize(
    "command",
    [ARM, ARM + " -gz", ARM + " -mbig-endian", RISCV, CLANG]
    + [f"clang --target={cpu}-none-elf" for cpu in ("aarch64", "i386", "x86_64")],
)
def test_object_file(command):
    result = sources(compiled(command), base=0x20004000)
    assert (result.text, result.warnings) == (EXPECTED, [])


def test_object_file_with_a_section_for_each_function():
    """`first` is in the first of them, and the loader keeps their distances."""
    extension = compiled(ARM + " -ffunction-sections")
    rows = [line.split("]")[-1].split() for line in call("readelf", "-SW", extension).splitlines()]
    offsets = {row[0]: int(row[3], 16) for row in rows if row and row[0].startswith(".text")}
    here = offsets[".text.outer"] - offsets[".text"] + symbols(extension)["here"]
    assert collapse([[0x4000 + here]], "a.o@0x4000", "--inline", "--lines").text == EXPECTED


@pytest.mark.parametrize("name", [".debug_str", ".debug_line_str"])
def test_a_string_without_an_end_is_not_read(name):
    with SAMPLE_ELF.open("rb") as stream:
        section = ELFFile(stream).get_section_by_name(name)
        end = section["sh_offset"] + section["sh_size"]
    content = bytearray(SAMPLE_ELF.read_bytes())
    content[end - 1] = ord("x")
    result = run("--lines", SAMPLE_LOG, write("damaged.elf", bytes(content)))
    assert result.stacks == run(SAMPLE_LOG, SAMPLE_ELF).stacks
    assert "--lines" in result.warnings[0]
