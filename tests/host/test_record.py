"""`record` against a stand-in for stock Zephyr, which replays captures and injects faults."""

import fcntl
import os
import pty
import signal
import socket
import termios
import threading
import time
from pathlib import Path

import pytest

from support.fake_shell import Babbler, PerfShell, Terminal
from support.program import SAMPLE_ELF, SAMPLE_LOG, finish, run, start, wait_until, write

DUMP = SAMPLE_LOG.read_bytes().replace(b"\n", b"\r\n")


@pytest.fixture(scope="module")
def once():
    return run(SAMPLE_LOG, SAMPLE_ELF).stacks


def record(board, *arguments, elf=SAMPLE_ELF, **options):
    return run("record", "--port", board.port, "--duration=50ms", elf, *arguments, **options)


@pytest.mark.parametrize(
    "case", ["threads-riscv32", "threads-cortex-m3", "printk-riscv32", "deferred-log-riscv32"]
)
def test_real_captures_replayed(zephyr_case, case):
    folder, elf = zephyr_case(case)
    log = (folder / "uart.log").read_bytes()
    with PerfShell([log[log.index(b"Perf buf length") :]]) as board:
        result = record(board, "--save=raw.log", elf=elf)
    assert result.stacks == run(folder / "dump.txt", elf).stacks == run("raw.log", elf).stacks


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prompt": ""},
        {"prompt": "motor[3]> "},
        {"is_old": True},
        {"ending": ""},
    ],
)
def test_rounds_add_up_on_any_shell(once, options):
    with PerfShell([DUMP] * 2, **options) as board:
        result = record(board, "--rounds=2", "--freq=99", "--strict")
    assert result.stacks == once + once and board.commands.count("perf record 50 99") == 2
    [saved] = Path().glob("scfw-*.log")
    assert saved.name in result.errors


@pytest.mark.parametrize("is_old", [False, True])
def test_a_buffer_left_full_is_kept_apart(once, is_old):
    with PerfShell([DUMP], left=DUMP, is_old=is_old) as board:
        result = record(board, "--save=raw.log")
    [leftover] = Path().glob("raw.log.leftover-*")
    assert result.stacks == once == run(leftover, SAMPLE_ELF).stacks
    assert leftover.name in result.warnings[0]


def test_overflow_and_another_rate_are_reported(once):
    with PerfShell([DUMP], ending="Perf buf overflow!") as board:
        assert ["overflowed" in line for line in record(board).warnings] == [True]
    with PerfShell([DUMP]) as board:
        [warning] = record(board, "--duration=500ms", "--freq=5000").warnings
    assert f"asked for 5000 Hz, and the target sampled at {2 * once.total() - 1} Hz" in warning


def test_a_reboot_repeats_the_round_and_the_workload(once):
    def crash_once(shell, line):
        if line == "go" and shell.commands.count("go") == 1:
            shell.reboot()
        return line == "go"

    with PerfShell([DUMP], fault=crash_once) as board:
        result = record(board, "--send=go", "--duration=300ms")
    assert result.stacks == once and "rebooted" in result.warnings[0]
    assert board.commands.count("go") == 2


def test_until_ends_the_rounds_and_ignores_the_echo(once):
    def finish_late(shell, line):
        if line == "perf printbuf" and len(shell.dumps) == 1:
            shell.say("\x1b[1;32mtest PASS\x1b[m")
        return line == "run test PASS"

    with PerfShell([DUMP] * 3, fault=finish_late) as board:
        result = run(
            "record", "--port", board.port, "--send=run test PASS", "--until=test PASS$", SAMPLE_ELF
        )
    assert result.stacks == once + once


def test_an_until_line_that_never_comes_is_an_error_with_a_profile(once):
    with PerfShell([DUMP] * 9) as board:
        result = run(
            "record", "--port", board.port, "--until=PASS", "--timeout=1s", SAMPLE_ELF, status=3
        )
    assert result.stacks.keys() == once.keys() and "no line matched" in result.errors


def test_an_unplugged_cable_yields_the_profile_so_far(once):
    def unplug(shell, line):
        if line == "perf printbuf" and not shell.dumps:
            shell.put(DUMP[: len(DUMP) // 2])
            time.sleep(0.3)
            shell.is_on = False

    with PerfShell([DUMP] * 2, fault=unplug) as board:
        result = record(board, "--rounds=3")
    assert 1.4 < result.stacks.total() / once.total() < 1.6 and "link was lost" in result.errors


def test_a_board_that_hangs_yields_the_profile_so_far(once):
    with PerfShell([DUMP], fault=lambda shell, _: not shell.dumps and not shell.buffer) as board:
        result = record(board, "--rounds=2", "--timeout=1s", status=3)
    assert result.stacks == once and "did not start recording" in result.errors


def test_ctrl_c_waits_for_the_round_and_restores_the_port(once):
    with PerfShell([DUMP] * 9) as board:
        before = termios.tcgetattr(board.slave)
        before[2] |= termios.HUPCL
        termios.tcsetattr(board.slave, termios.TCSANOW, before)
        process = start(
            "record", "--port", board.port, "--baud=9600", "--rounds=9", "--duration=1s", SAMPLE_ELF
        )
        wait_until(lambda: board.ends_at)
        during = termios.tcgetattr(board.slave)
        process.send_signal(signal.SIGINT)
        assert finish(process).stacks == once
        assert termios.tcgetattr(board.slave) == before
    assert during[4] == termios.B9600 and not during[2] & termios.HUPCL


@pytest.mark.parametrize(
    "board, cause",
    [
        (Terminal(), "silent"),
        (Babbler(b"\x00\xf8\x80x\xfe"), "baud rate"),
        (Babbler(b"tick\r\n"), "needs a shell"),
        (
            PerfShell(
                [],
                fault=lambda shell, line: shell.say(f"{line.split()[0]}: command not found")
                or True,
            ),
            "neither the scfw nor",
        ),
    ],
)
def test_a_board_without_an_answer_gets_its_likely_cause(board, cause):
    write("old.svg", "old")
    with board:
        assert cause in record(board, "--timeout=600ms", "-o", "old.svg", status=3).errors
    assert Path("old.svg").read_text() == "old"


def test_ports_that_cannot_be_used():
    with Terminal() as board:
        fcntl.flock(board.slave, fcntl.LOCK_EX)
        assert "busy" in record(board, status=3).errors
    assert "plugged in" in run("record", "--port=absent", SAMPLE_ELF, status=3).errors
    assert (
        "not a serial port"
        in run("record", "--port", write("plain", ""), SAMPLE_ELF, status=3).errors
    )
    assert not list(Path().glob("*.log"))


def test_a_forbidden_port_names_the_group():
    def give_up_root_powers():
        import ctypes

        drop_from_bounding_set, override_permissions = 24, 1
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0)

    port = write("forbidden", "")
    port.chmod(0)
    errors = run(
        "record", "--port", port, SAMPLE_ELF, status=3, preexec_fn=give_up_root_powers
    ).errors
    assert "dialout" in errors


@pytest.mark.parametrize(
    "arguments, status",
    [
        (["--freq=0"], 2),
        (["--duration=0s"], 2),
        (["--duration=soon"], 2),
        (["--rounds=0"], 2),
        (["--baud=0"], 2),
        (["--flow=maybe"], 2),
        (["--flow=rtscts", "--rts=on"], 2),
        (["--until=("], 2),
        (["--tcp=localhost:1"], 2),
        (["--format=png"], 2),
        (["--record-args=a\nreboot"], 2),
        (["--record-args=--help"], 2),
        (["--listen", "--send=x"], 2),
        (["--save", SAMPLE_ELF], 2),
        (["--save=same", "-o", "same"], 2),
        (["--dtr=maybe"], 2),
        (["-o", "absent/out.svg"], 3),
        (["--save=absent/raw.log"], 3),
        (["absent.elf"], 3),
        ([SAMPLE_LOG], 3),
    ],
)
def test_mistakes_are_found_before_the_board_is_touched(arguments, status):
    with Terminal() as board:
        assert len(record(board, *arguments, status=status).errors.splitlines()) == 1
    assert not board.received and not list(Path().iterdir())


@pytest.mark.parametrize(
    "extra",
    [
        "-t",
        "-vtt",
        "-N",
        "-f",
        "-n",
        "-W a:1",
        "-o RequestTTY=force",
        "-oremotecommand=ls",
        "-o 'SessionType none'",
        "reboot",
        "-p",
        "-i 'open",
    ],
)
def test_ssh_arguments_that_would_break_the_capture_are_refused(extra):
    arguments = ["--ssh=127.0.0.1", "--port=x", "--ssh-args", extra, SAMPLE_ELF]
    assert "--ssh-args" in run("record", *arguments, status=2, env={"PATH": "."}).errors


def test_record_arguments_reach_the_target():
    with PerfShell([]) as board:
        assert "--record-args" in record(board, "--record-args=all", status=3).errors
    assert "perf record 50 100 all" in board.commands


def test_listening_sends_nothing_and_drops_telnet_negotiation(once):
    def serve():
        with server.accept()[0] as client:
            noisy = DUMP.replace(b"8000", b"80\xff\xfb\x01\xff\xf1\xff\xfa\x18\x01\xff\xf000")
            client.sendall(b"\xff\xfd\x03" + noisy)
            received.append(client.recv(100))

    received = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        address = f"127.0.0.1:{server.getsockname()[1]}"
        thread = threading.Thread(target=serve)
        thread.start()
        result = run("record", "--tcp", address, "--listen", "--save=raw.log", SAMPLE_ELF)
        thread.join()
    assert result.stacks == once and received == [b""] and Path("raw.log").read_bytes() == DUMP


def test_a_server_that_is_not_listening():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        assert "refused" in run("record", "--tcp", address, SAMPLE_ELF, status=3).errors


def test_no_child_is_left_behind(once):
    command = f"trap '' TERM; sleep 50 & echo $! > child; cat {SAMPLE_LOG}; wait"
    assert run("record", "--exec", command, "--listen", SAMPLE_ELF).stacks == once
    state = Path(f"/proc/{int(Path('child').read_text())}/stat")
    wait_until(lambda: not state.exists() or " Z " in state.read_text(), 5)


def test_progress_appears_on_a_terminal():
    screen, errors = pty.openpty()
    with PerfShell([DUMP]) as board:
        options = {"stderr": errors, "env": {**os.environ, "TERM": "xterm"}}
        process = start("record", "--port", board.port, "--duration=1s", SAMPLE_ELF, **options)
        process.communicate(timeout=60)
    assert b"recording, round 1" in os.read(screen, 9999)
