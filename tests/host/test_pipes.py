"""Pipes that are slow, or that close early."""

import os
import select
import subprocess

import pytest

from support.program import ROOT, SAMPLE_ELF, SAMPLE_LOG, finish, run, start, write

THREADS_LOG, THREADS_ELF = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"


@pytest.mark.parametrize("log, elf", [(THREADS_LOG, THREADS_ELF), (SAMPLE_LOG, SAMPLE_ELF)])
def test_samples_leave_a_pipe_that_is_still_open(log, elf):
    process = start("-", elf, "--format=script", stdin=subprocess.PIPE, bufsize=0)
    try:
        process.stdin.write(log.read_bytes())
        ready, _, _ = select.select([process.stdout], [], [], 60)
        assert ready
    finally:
        result = finish(process)
    assert result.data == run(log, elf, "--format=script").data


@pytest.mark.parametrize("budget, status", [("a=50%", 0), ("b=50%", 1)])
def test_a_closed_pipe_does_not_change_the_verdict(budget, status):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("check", "--max", budget, write("stacks", "x;a 10\nx;b 990\n"), stdout=writer)
    os.close(writer)
    finish(process, status)
