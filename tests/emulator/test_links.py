"""`record` against the console sample in QEMU, over each kind of link."""

import functools
import getpass
import os
import re
import shlex
import signal
import socket
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import controller, firmware

from support.program import finish, run, start, wait_until, write

ROUND = ["--duration=3s", "--freq=1000", "--timeout=30s", "--strict"]


def assert_known_profile(result):
    """At 1 kHz the profiler takes a tenth or more of this slow CPU, which is warned of."""
    controller.assert_known_profile(result, printing=0.25, true_warning="the profiler took")


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @functools.cache
    def make(name):
        elf = firmware.build_sample(tmp_path_factory.mktemp(name), "", name, "console_main.c")
        return firmware.BOARDS[name], elf

    return make


@contextmanager
def running(command, **options):
    bounded = ["timeout", "100", *map(str, command)]
    with subprocess.Popen(bounded, stdin=subprocess.DEVNULL, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def on_pty(board, elf):
    with running(firmware.qemu_command(board, elf, "pty"), stdout=subprocess.PIPE) as qemu:
        yield re.search(r"/dev/pts/\d+", qemu.stdout.readline())[0], qemu


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def has_samples(path):
    return Path(path).exists() and Path(path).read_bytes().count(b"@scfw:") > 150


@pytest.mark.parametrize("name, extra", [
    ("m0", []), ("m3", ["--buffered", "--rounds=2", "--duration=400ms"]),
    ("rv64", ["--record-args=walked"]), ("a64", []),
])  # fmt: skip
def test_exec(build, name, extra):
    board, elf = build(name)
    command = shlex.join(firmware.qemu_command(board, elf))
    assert_known_profile(run("record", "--exec", command, elf, *ROUND, *extra))


@pytest.mark.parametrize("protocol", ["tcp", "telnet"])
def test_tcp(build, protocol):
    (board, elf), address = build("rv32"), f"127.0.0.1:{free_port()}"
    command = firmware.qemu_command(board, elf, f"{protocol}:{address},server=on")
    with running(command, stderr=subprocess.PIPE) as qemu:
        assert "waiting for connection" in qemu.stderr.readline()
        result = run("record", "--tcp", address, elf, *ROUND, "--save=raw.log")
    assert_known_profile(result)
    assert result.stacks.total() == pytest.approx(3000, abs=60)
    assert run("raw.log", elf).stacks == result.stacks


def test_ctrl_c_and_an_unplugged_cable_on_a_pty(build):
    board, elf = build("m3")
    with on_pty(board, elf) as (port, qemu):
        options = ["record", "--port", port, elf, "--duration=1h", "--freq=1000"]
        process = start(*options, "--save=first.log")
        wait_until(lambda: has_samples("first.log"))
        process.send_signal(signal.SIGINT)
        assert_known_profile(finish(process))

        process = start(*options, "--save=second.log")
        wait_until(lambda: has_samples("second.log"))
        qemu.terminate()
        result = finish(process)
    assert "link was lost" in result.errors and result.stacks.total() > 400


def test_a_reboot_halfway(build):
    (board, elf), address = build("m3"), f"127.0.0.1:{free_port()}"
    command = firmware.qemu_command(board, elf, f"tcp:{address},server=on")
    with running(
        [*command, "-monitor", "unix:monitor,server=on,wait=off"], stderr=subprocess.PIPE
    ) as qemu:
        qemu.stderr.readline()
        process = start(
            "record", "--tcp", address, elf, "--duration=30s", "--freq=1000", "--save=raw.log"
        )
        wait_until(lambda: has_samples("raw.log"))
        with socket.socket(socket.AF_UNIX) as monitor:
            monitor.connect("monitor")
            monitor.sendall(b"system_reset\n")
            result = finish(process)
    assert "rebooted" in result.errors and result.stacks.total() > 30000


def test_a_damaged_dump_is_printed_again(build):
    board, elf = build("m3")
    command = shlex.join(firmware.qemu_command(board, elf)) + " | sed -u 12d"
    options = ["--buffered", "--duration=400ms", "--freq=1000", "--strict", "--save=raw.log"]
    result = run("record", "--exec", command, elf, *options)
    assert result.errors.count("asked for again") == 1
    assert result.stacks.total() == pytest.approx(400, abs=25)
    assert run("raw.log", elf, "--strict").stacks == result.stacks


def test_a_hang_halfway(build):
    board, elf = build("m3")
    command = shlex.join([*firmware.qemu_command(board, elf), "-pidfile", "qemu.pid"])
    options = ["--duration=1h", "--freq=1000", "--timeout=3s", "--save=raw.log"]
    process = start("record", "--exec", command, elf, *options)
    wait_until(lambda: has_samples("raw.log"))
    os.kill(int(Path("qemu.pid").read_text()), signal.SIGSTOP)
    result = finish(process, status=3)
    assert "has hung" in result.errors and result.stacks.total() > 400


def test_a_wrong_elf_is_refused_while_the_board_streams(build):
    (board, elf), (_, other_elf) = build("m3"), build("m0")
    command = shlex.join(firmware.qemu_command(board, elf))
    run("record", "--exec", command, other_elf, "--duration=100h", "--save=raw.log", status=4)
    assert run("raw.log", elf).stacks


@pytest.fixture
def ssh_options(tmp_path):
    for key in ("host_key", "user_key"):
        firmware.call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    port = free_port()
    settings = f"""ListenAddress 127.0.0.1:{port}
        HostKey {tmp_path}/host_key
        AuthorizedKeysFile {tmp_path}/user_key.pub
        StrictModes no
        PasswordAuthentication no
        UsePAM yes
        PidFile none
    """
    if not os.geteuid():
        os.makedirs("/run/sshd", exist_ok=True)
    command = ["/usr/sbin/sshd", "-D", "-e", "-f", write("sshd_config", settings)]
    with running(command, stderr=subprocess.PIPE) as sshd:
        assert any("listening" in line for line in sshd.stderr)
        trust = "-o StrictHostKeyChecking=no -o 'UserKnownHostsFile known_hosts' -o BatchMode=yes"
        yield [
            f"--ssh={getpass.getuser()}@127.0.0.1",
            f"--ssh-args=-F none -p {port} -i user_key -o LogLevel=ERROR {trust}",
        ]


def test_ssh(build, ssh_options, tmp_path):
    board, elf = build("rv32")
    with on_pty(board, elf) as (port, _):
        awkward = tmp_path / f"a b';$(touch {tmp_path.name});`id`\"\\n*"
        awkward.symlink_to(port)
        held = os.open(port, os.O_RDWR | os.O_NOCTTY)
        before = termios.tcgetattr(held)
        assert_known_profile(run("record", *ssh_options, "--port", awkward, elf, *ROUND))
        assert termios.tcgetattr(held) == before
        os.close(held)
        assert_known_profile(run("record", *ssh_options, "--port", port, elf, *ROUND))
    errors = run("record", *ssh_options, "--port", tmp_path / "absent", elf, status=3).errors
    assert "no such serial port" in errors


def test_ssh_ends_when_the_remote_board_is_unplugged(build, ssh_options):
    board, elf = build("rv32")
    with on_pty(board, elf) as (port, qemu):
        process = start(
            "record",
            *ssh_options,
            "--port",
            port,
            elf,
            "--duration=1h",
            "--freq=1000",
            "--save=raw.log",
        )
        wait_until(lambda: has_samples("raw.log"))
        qemu.terminate()
        assert "link was lost" in finish(process).errors
