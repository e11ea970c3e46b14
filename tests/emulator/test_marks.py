"""Marks and the flight recorder on the target. The firmware types its own commands, except where
`record` is the subject."""

import re
import shlex
import signal
from pathlib import Path

import pytest

from support import firmware, workloads
from support.program import SANITIZED, finish, run, start, wait_until

FLAGS = "-O2 -fno-omit-frame-pointer"

# Of marks.c: its scenarios by their dumps, and what each of their rounds does.
PLAIN, MANY_MARKS, SLOW_LINK, NO_CLOCK, BUFFERED, MANY_NAMES, MASKED, FLIGHT = range(1, 9)
IN_HANDLER, WITH_SLEEP = range(9, 11)
ROUNDS, ITEMS, PERIODS, WORK_SHARE = 1500, 12, 150, 0.25
WORK, ASLEEP = "reset;start;main;work", "[idle];[asleep]"
# Of spike.c, at 100 Hz. The dither can move a sample across each end of the spike.
SPIKE, SPIKE_SECOND, SPIKE_SAMPLES = "reset;start;main;tidy_log", 41.3, range(3, 8)


def build(name, board_name, folder):
    board = firmware.BOARDS[board_name]
    return board, firmware.build(board, [workloads.FOLDER / name], folder, FLAGS)


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    board, elf = build("marks.c", "m3", tmp_path_factory.mktemp("marks"))
    return firmware.boot(board, elf), elf


@pytest.fixture(scope="module")
def spike(tmp_path_factory):
    """Not on Cortex-M, where QEMU loses SysTick's interrupts when it skips idle time."""
    board, elf = build("spike.c", "rv32", tmp_path_factory.mktemp("spike"))
    return ["--exec", shlex.join(firmware.qemu_command(board, elf)), "--save=uart.log"], elf


def iterations(name, *inputs):
    report = run("check", f"--per=^{name}$", "--max=main=100s", *inputs, status=None).text
    return int(re.search(r"mean of (\d+) iteration", report)[1])


@pytest.mark.parametrize("dump", [PLAIN, MANY_MARKS, SLOW_LINK, NO_CLOCK, BUFFERED])
def test_phases_and_iterations_are_exact_at_any_rate_of_marks(scenarios, dump):
    inputs = f"--dump={dump}", *scenarios
    assert iterations("round", *inputs) == ROUNDS
    in_round = run("--strict", "--phase=^round$", *inputs)
    assert not in_round.warnings and in_round.stacks[WORK] == run(*inputs).stacks[WORK] > 0
    assert WORK not in run("--phase=^rest$", *inputs).stacks


@pytest.mark.parametrize("dump", [PLAIN, MANY_MARKS])
def test_marks_in_a_loop_at_1_khz_take_no_samples_from_115200_baud(scenarios, dump):
    result = run(f"--dump={dump}", *scenarios)
    assert int(re.search(r"(\d+) samples", result.errors)[1]) == result.stacks.total()
    assert result.stacks.total() == pytest.approx(PERIODS, rel=0.07)


def test_a_saved_profile_keeps_the_marks_without_times(scenarios):
    inputs = f"--dump={MANY_MARKS}", *scenarios
    run("-o", "saved.cbor", *inputs)
    assert iterations("item", *inputs) == iterations("item", "saved.cbor") == ITEMS * ROUNDS
    assert run("--phase=^round$", "saved.cbor").stacks == run("--phase=^round$", *inputs).stacks


def test_marks_count_up_to_the_stop_and_not_outside_a_recording(scenarios):
    inputs = f"--dump={NO_CLOCK}", *scenarios
    assert iterations("typed", *inputs) == iterations("last", *inputs) == 1
    refusal = run("--phase=before|after|trigger", *scenarios, status=2).errors
    assert "matches no mark" in refusal


def test_a_mark_with_one_name_too_many_is_reported_as_lost(scenarios):
    inputs = f"--dump={MANY_NAMES}", *scenarios
    assert "lost-marks" in run("check", "--per=^round$", "--max=work=1s", *inputs, status=5).text
    assert "is not known" in run("--phase=^round$", *inputs).errors


def test_a_late_sample_is_in_the_phase_in_which_it_fell_due(scenarios):
    stacks = run(f"--dump={MASKED}", "--phase=^round$", *scenarios).stacks
    assert all(stack.endswith("[interrupts masked]") for stack in stacks)
    assert stacks.total() / PERIODS == pytest.approx(WORK_SHARE, abs=0.12)


def test_a_handler_can_make_the_marks(scenarios):
    inputs = f"--dump={IN_HANDLER}", *scenarios
    assert iterations("round", *inputs) == ROUNDS
    in_work = {stack: count for stack, count in run(*inputs).stacks.items() if "work" in stack}
    assert in_work and in_work.items() <= run("--phase=^round$", *inputs).stacks.items()


def test_sleep_counts_for_the_phase_that_holds_it(scenarios):
    inputs = f"--dump={WITH_SLEEP}", *scenarios
    assert iterations("round", *inputs) == ROUNDS
    assert run("--phase=^rest$", *inputs).stacks[ASLEEP] == pytest.approx(PERIODS / 2, rel=0.1)
    assert ASLEEP not in run("--phase=^round$", *inputs).stacks


def test_a_flight_recording_without_a_trigger_holds_its_end(scenarios):
    result = run("--strict", f"--dump={FLIGHT}", *scenarios)
    [warning] = result.warnings
    first, last = map(float, re.search(r"kept (\S+) s to (\S+) s", warning).groups())
    assert "no trigger came" in warning and first > 1 and last == pytest.approx(1.5, abs=0.02)
    assert result.stacks.total() == pytest.approx(100 * (last - first), abs=2)
    assert iterations("last", f"--dump={FLIGHT}", *scenarios) == 1


@pytest.mark.skipif(SANITIZED, reason="the other tests read the same items")
def test_a_spike_in_a_minute_is_found_by_its_mark_and_by_its_time(spike):
    board, elf = spike
    stacks = run("record", *board, "--duration=60s", "--strict", "--phase=upkeep", elf).stacks
    assert list(stacks) == [SPIKE] and stacks[SPIKE] in SPIKE_SAMPLES
    span = f"--from={SPIKE_SECOND}s", f"--to={SPIKE_SECOND + 0.08:.2f}s"
    assert run(*span, "uart.log", elf).stacks[SPIKE] == stacks[SPIKE]
    assert run("uart.log", elf).stacks.total() == pytest.approx(6000, rel=0.02)
    assert iterations("frame", "uart.log", elf) in (599, 600)


def test_the_flight_recorder_catches_the_spike(spike):
    board, elf = spike
    result = run("record", *board, "--trigger", "--strict", "--send=scfw mark begin", elf)
    assert not result.warnings and result.stacks[SPIKE] in SPIKE_SAMPLES
    first, last = map(float, re.search(r"kept (\S+) s to (\S+) s", result.errors).groups())
    assert 1 < last - first < 5 and last == pytest.approx(SPIKE_SECOND + 0.06, abs=0.03)
    assert result.stacks.total() == pytest.approx(100 * (last - first), rel=0.07)
    assert run(f"--from={SPIKE_SECOND}s", "uart.log", elf).stacks[SPIKE] == result.stacks[SPIKE]
    assert iterations("trigger", "uart.log", elf) == 1
    run("check", "--max=tidy_log=5ms", "uart.log", elf, status=1)
    run("check", "--max=tidy_log=200ms", "uart.log", elf, status=0)

    lines = Path("uart.log").read_text().splitlines(keepends=True)
    del lines[len(lines) // 2]
    damaged = run("-", elf, stdin="".join(lines).encode())
    assert 0 < int(re.search(r"(\d+) samples lost", damaged.errors)[1]) <= 32


def test_ctrl_c_fetches_what_the_flight_recorder_has(tmp_path):
    board = firmware.BOARDS["a64"]
    elf = firmware.build_sample(tmp_path, "", "a64", "console_main.c")
    command = shlex.join(firmware.qemu_command(board, elf))
    send = "--send=scfw mark begin"
    process = start("record", "--exec", command, "--trigger", send, "--save=uart.log", elf)
    wait_until(lambda: Path("uart.log").exists() and "busy" in Path("uart.log").read_text())
    process.send_signal(signal.SIGINT)
    assert "no trigger came" in finish(process).errors
