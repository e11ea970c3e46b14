"""What vendors' firmware and real chips ask of the sampler."""

import re

import pytest

from support import controller, firmware, workloads
from support.program import SANITIZED, run

pytestmark = pytest.mark.skipif(SANITIZED, reason="the firmware is the same in both builds")


def boot(board_name, source, folder, flags="-O2"):
    board = firmware.BOARDS[board_name]
    elf = firmware.build(board, [workloads.FOLDER / source], folder, flags)
    return firmware.boot(board, elf), elf


def share(result, ending):
    periods = sum(count for stack, count in result.stacks.items() if stack.endswith(ending))
    return periods / result.stacks.total()


def rate(result):
    return float(re.search(r"at ([\d.]+) Hz", result.errors)[1])


# At the tick's own rate, samples that kept step with it would all find the same code.
@pytest.mark.parametrize("board", ["m3", "rv32"])
def test_a_vendors_tick_stays_right_and_does_not_bias_the_profile(tmp_path, board):
    log, elf = boot(board, "vendor_tick.c", tmp_path)
    result = run("--strict", log, elf)
    assert "the tick count was off by 0" in log.read_text()
    assert share(result, "work") == pytest.approx(0.3, abs=0.05)
    assert share(result, "wait_for_tick") == pytest.approx(0.7, abs=0.05)
    assert result.stacks.total() == pytest.approx(1000, rel=0.04)


@pytest.mark.parametrize("board", ["m3", "rv32"])
def test_stray_interrupts_do_no_harm_and_a_slow_rate_is_kept(tmp_path, board):
    result = run("--strict", *boot(board, "timer_edges.c", tmp_path))
    assert result.stacks.total() == pytest.approx(200, rel=0.03)
    assert rate(result) == pytest.approx(1, rel=0.03)


def test_code_is_read_only_in_aligned_words(tmp_path):
    board = firmware.BOARDS["rv32"]
    traced = "-O2 -Xclang -fsanitize-coverage-type=1 -Xclang -fsanitize-coverage-trace-loads"
    sources = [workloads.FOLDER / "aligned_reads.c", *(firmware.ROOT / "target/src").glob("*.c")]
    objects = firmware.compile_objects(board, sources, tmp_path, traced, clang=True)
    names = ["board_riscv.S", "board_riscv.c", "memory.c", "controller.c"]
    sources = [firmware.SAMPLE / name for name in names]
    objects += firmware.compile_objects(board, sources, tmp_path, "-O2")
    elf = firmware.link(board, objects, tmp_path / "firmware.elf")

    log = firmware.boot(board, elf)
    assert "every read of code was an aligned word" in log.read_text()
    # The host accepts the checksums, and the calls were recognised.
    result = run("--strict", log, elf)
    assert share(result, tuple(controller.SHARES)) > 0.5
