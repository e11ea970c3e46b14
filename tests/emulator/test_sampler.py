"""The sampler under load and at its limits."""

import re

import pytest

from support import footprint, workloads
from support.program import run


@pytest.mark.parametrize(
    "board, rate, flags", [("m3", 150, ""), ("rv32", 150, ""), ("rv32", 600, workloads.WALKED)]
)
def test_streams_at_115200_baud_without_loss(tmp_path, board, rate, flags):
    result = run("--strict", *workloads.stream(board, tmp_path, rate, flags))
    assert result.stacks.total() >= 2000 and not result.warnings
    assert float(re.search(r"at ([\d.]+) Hz", result.errors)[1]) == pytest.approx(rate, rel=0.02)


def test_samples_that_the_link_cannot_carry_are_counted(tmp_path):
    result = run(*workloads.stream("m3", tmp_path, 1500))
    lost = int(re.search(r"(\d+) samples lost", result.errors)[1])
    assert "link was too slow" in result.errors and lost > 1000
    assert 2000 <= result.stacks.total() + lost < 2030


@pytest.mark.parametrize("board", ["m3", "rv32", "a64"])
def test_a_rate_beyond_the_cpu_does_not_lock_it_up(tmp_path, board):
    flags = "-DRATE_HZ=40000 -DSAMPLES=100 -fno-omit-frame-pointer"
    result = run(*workloads.record(board, tmp_path, flags))
    assert float(re.search(r"at ([\d.]+) Hz", result.errors)[1]) < 30000


def test_a_stack_beyond_the_scan_limit_is_marked_truncated(tmp_path):
    stacks = run(*workloads.record("m3", tmp_path, "-DSETTINGS=.scan_words=12")).stacks
    roots = {stack.split(";")[0] for stack in stacks}
    assert "[truncated]" in roots
    assert roots <= {"[truncated]", "reset", "start", "second_thread", "soft_interrupt_handler"}


@pytest.mark.parametrize("entries, flash", [(footprint.PRINTBUF, 1120), (footprint.COMPACT, 3560)])
def test_footprint_on_m0(tmp_path, entries, flash):
    used_flash, used_ram = footprint.footprint("m0", entries, tmp_path)
    assert used_flash <= flash and used_ram <= 128


@pytest.mark.parametrize(
    "entries, flags, flash",
    [
        (footprint.STEPS_AND_SLICES, "-Os", 9700),
        (footprint.CONSOLE, "-Os -DSCFW_REAL_TIME=0", 5600),
    ],
)
def test_footprint_of_the_console_on_m3(tmp_path, entries, flags, flash):
    used_flash, used_ram = footprint.footprint("m3", entries, tmp_path, flags)
    assert used_flash <= flash and used_ram <= 128


@pytest.mark.parametrize("board, flags, clang", [("m0", "-Os", True), ("rv32", "-O3", False)])
def test_the_console_links_without_a_c_library(tmp_path, board, flags, clang):
    entries = footprint.STEPS_AND_SLICES + footprint.CONSOLE
    assert footprint.footprint(board, entries, tmp_path, flags, clang)[1] <= 128


@pytest.mark.parametrize("board", ["m0", "rv32", "a64"])
@pytest.mark.parametrize("flags, clang", [("-O3", False), ("-Os", True)])
def test_links_without_any_library(tmp_path, board, flags, clang):
    entries = footprint.PRINTBUF + footprint.COMPACT
    assert footprint.footprint(board, entries, tmp_path, flags, clang)[1] <= 128
