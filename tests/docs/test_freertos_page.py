"""Compiles the examples of docs/freertos.md. They use the kernel for one type and its options only,
so the page's own options stand in for its header."""

import re
import subprocess

import pytest

from support import firmware
from support.pages import examples
from support.program import ROOT, write

OPTIONS, *PROFILER_FILES = examples("docs/freertos.md", "c")
EXAMPLES = dict(zip(["m3", "rv32"], PROFILER_FILES, strict=True))
KERNEL_HEADER = """
typedef unsigned long UBaseType_t;
#define configCPU_CLOCK_HZ 10000000
"""
MTIME = "#define configMTIME_BASE_ADDRESS 0x0200bff8\n"
# Only scfw_freertos.c asks for this one, and that file needs the real kernel.
STACK_OPTION = "configRECORD_STACK_HIGH_ADDRESS"


def compile_example(board_name, options):
    """Returns the compiler's errors, or "" if there are none."""
    board = firmware.BOARDS[board_name]
    write("FreeRTOS.h", KERNEL_HEADER + options)
    command = [board.tool("gcc"), *board.cpu_flags.split(), *firmware.WARNINGS, "-ffreestanding"]
    command += ["-I.", f"-I{ROOT}/target/include", f"-I{ROOT}/target/freertos"]
    command += ["-c", write("profiler.c", EXAMPLES[board_name])]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode == 0) == (done.stderr == "")
    return done.stderr


@pytest.mark.parametrize("board_name", EXAMPLES)
def test_example_compiles(board_name):
    assert compile_example(board_name, OPTIONS + MTIME) == ""


def test_the_build_names_each_missing_option():
    names = set(re.findall(r"#define (\w+)", OPTIONS)) - {STACK_OPTION}
    assert set(re.findall(r"set (\w+) to 1", compile_example("m3", ""))) == names


@pytest.mark.parametrize("more", ["", MTIME + "#define configUSE_TICKLESS_IDLE 1\n"])
def test_mtime_is_refused_where_it_cannot_be_shared(more):
    assert "give scfw a spare timer" in compile_example("rv32", OPTIONS + more)
