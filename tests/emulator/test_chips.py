"""What vendors' firmware and real chips ask of the sampler."""

import dataclasses
import re
import subprocess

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


@pytest.fixture(scope="module")
def trustzone(tmp_path_factory):
    """The log of trustzone_non_secure.c, its ELF, and the secure one."""
    folder = tmp_path_factory.mktemp("trustzone")
    secure_board = dataclasses.replace(firmware.BOARDS["m33"], uart=0x40200000)
    board = dataclasses.replace(secure_board, flash=0x28200000, ram=0x28300000)
    platform = firmware.compile_objects(board, firmware.platform_sources(board), folder, "-O2")

    def compile_image(name, flags):
        return platform + firmware.compile_objects(board, [workloads.FOLDER / name], folder, flags)

    entries = folder / "entries.o"
    flags = f"-Wl,--section-start=.gnu.sgstubs=0x10100000,--cmse-implib,--out-implib={entries}"
    objects = compile_image("trustzone_secure.c", "-O2 -mcmse")
    secure = firmware.link(secure_board, objects, folder / "secure.elf", flags)
    objects = compile_image("trustzone_non_secure.c", "-O2")
    elf = firmware.link(board, [*objects, entries], folder / "non_secure.elf")

    log = folder / "uart.log"
    command = firmware.qemu_command(board, secure, f"file:{log}")
    firmware.call(*command, "-device", f"loader,file={elf}", stdin=subprocess.DEVNULL, timeout=60)
    return log, elf, secure


@pytest.mark.parametrize("dump", [1, 2, 3], ids=["compact", "console", "printbuf"])
def test_secure_time_is_named_under_its_non_secure_caller(trustzone, dump):
    log, elf, _ = trustzone
    result = run("--strict", "--by-thread", f"--dump={dump}", log, elf)
    truth = {
        "run_rounds;own_work": 0.35,
        "[interrupt];[secure world]": 0.15,
        "run_rounds;send_message;encrypt;[secure world]": 0.3,
        "run_rounds;sign;[secure world]": 0.2,
    }
    shares = {stack: share(result, stack) for stack in truth}
    assert shares == pytest.approx(truth, abs=0.06), result.stacks
    assert sum(shares.values()) > 0.99
    assert dump == 3 or "approximate" not in result.errors


def test_non_secure_time_is_named_under_its_secure_caller(trustzone):
    log, _, secure = trustzone
    result = run("--dump=4", log, secure)
    ending = "secure_profile;call_back;__gnu_cmse_nonsecure_call;[non-secure world]"
    assert share(result, ending) == pytest.approx(0.4, abs=0.06), result.stacks
    assert share(result, "secure_profile;own_work") == pytest.approx(0.6, abs=0.06)
