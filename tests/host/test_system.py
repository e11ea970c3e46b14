"""What the program leaves to the operating system: signals, files and other programs."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.program import BUILD, SAMPLE_ELF, SAMPLE_LOG, finish, run, start, wait_until, write


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_keeps_the_old_output_and_no_temporary_file(number):
    def obey_signal():
        signal.signal(number, signal.SIG_DFL)

    write("out", "old")
    # The capture is read once the output is open. This one never ends, and is too long for the
    # pipe to hold, so the write returns only when the program has got that far.
    process = start("-", SAMPLE_ELF, "-o", "out", stdin=subprocess.PIPE, preexec_fn=obey_signal)
    process.stdin.write(SAMPLE_LOG.read_bytes() * (1 + 2**21 // SAMPLE_LOG.stat().st_size))
    process.stdin.flush()
    wait_until(lambda: list(Path().glob(".scfw-*")))
    process.send_signal(number)
    process.wait(timeout=60)
    finish(process, status=-number)
    assert os.listdir() == ["out"] and Path("out").read_text() == "old"


def test_a_new_output_follows_the_umask():
    run(SAMPLE_LOG, SAMPLE_ELF, "-o", "out", umask=0o027)
    assert os.stat("out").st_mode & 0o777 == 0o640


def test_an_older_log_is_replaced_only_once_the_board_speaks():
    old = b"x" * (SAMPLE_LOG.stat().st_size + 1)
    log = write("raw.log", old)
    run("record", "--exec=true", "--listen", "--save=raw.log", SAMPLE_ELF, status=3)
    assert log.read_bytes() == old
    run("record", "--exec", f"cat {SAMPLE_LOG}", "--listen", "--save=raw.log", SAMPLE_ELF)
    assert log.read_bytes() == SAMPLE_LOG.read_bytes()


def test_a_missing_ssh_is_named():
    arguments = ["record", "--ssh=127.0.0.1", "--port=x", SAMPLE_ELF]
    assert "cannot run ssh: No such file" in run(*arguments, status=3, env={"PATH": "."}).errors


def test_the_library_leaves_signals_ports_and_processes_to_its_user():
    listing = subprocess.check_output(["nm", "-D", "--undefined-only", BUILD / "libscfw.so"])
    imported = {line.split()[-1].split("@")[0] for line in listing.decode().splitlines()}
    assert "malloc" in imported
    assert not imported & {"sigaction", "signal", "umask", "fork", "kill", "socket", "tcsetattr"}
