import re

import pytest

from support.controller import assert_known_profile
from support.firmware import BOARDS, boot, build_sample
from support.program import SAMPLE_ELF, SAMPLE_LOG, run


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
