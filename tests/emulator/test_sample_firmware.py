import re

import pytest

from support.firmware import BOARDS, boot, build_sample
from support.program import SAMPLE_ELF, SAMPLE_LOG, run

# The units of work in samples/firmware/controller.c.
SHARES = {
    "read_sensors;read_adc": 0.10, "read_sensors;calibrate": 0.10, "run_filter;fir_filter": 0.35,
    "run_filter;update_pid": 0.15, "send_telemetry;encode_frame": 0.10, "send_telemetry;compute_crc": 0.20,
}  # fmt: skip


def assert_known_profile(result):
    stacks = result.stacks
    shares = {
        stack.partition("main;control_step;")[2]: count / stacks.total()
        for stack, count in stacks.items()
    }
    assert not result.warnings and stacks.total() > 400
    assert {path: shares[path] for path in SHARES} == pytest.approx(SHARES, abs=0.04)
    assert sum(shares[path] for path in SHARES) > 0.99


@pytest.mark.parametrize("board", ["rv32", "rv64", "m3", "a64be"])
def test_booted_sample_has_its_known_profile(tmp_path, board):
    elf = build_sample(tmp_path, board=board)
    assert_known_profile(run("--strict", "--keep-recursion", boot(BOARDS[board], elf), elf))


def test_committed_sample_has_its_known_profile_and_no_build_path():
    assert_known_profile(run("--strict", SAMPLE_LOG, SAMPLE_ELF))
    assert not re.search(rb"\0/[a-z]+/", SAMPLE_ELF.read_bytes())


def test_full_buffer_is_reported(tmp_path):
    elf = build_sample(tmp_path, "-DBUFFER_WORDS=200")
    result = run("--strict", boot(BOARDS["rv32"], elf), elf)
    assert "overflowed" in result.warnings[0] and 15 < result.stacks.total() < 30
