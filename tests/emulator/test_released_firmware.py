"""Firmware that was written for the first release still works with `record`."""

import shlex
import subprocess

import pytest

from support import compact, controller, firmware
from support.program import ROOT, run, write

RELEASE = "e1e0664"
BOARD = firmware.BOARDS["m3"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A folder with the release's sampler and sample firmware."""
    folder = tmp_path_factory.mktemp("released")
    command = ["git", "-C", ROOT, "archive", RELEASE, "target", "samples/firmware"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy's history lacks the release {RELEASE}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def build(released, sampler, main, folder, flags):
    target = {"released": released, "current": ROOT}[sampler] / "target"
    names = ["board_cortex_m.S", "board_cortex_m.c", "memory.c", "controller.c"]
    sources = [main] + [released / "samples/firmware" / name for name in names]
    sources += sorted((target / "src").glob("*.c"))
    flags += f" -O2 -ffreestanding -iquote {target}/include"
    objects = firmware.compile_objects(BOARD, sources, folder, flags)
    return firmware.link(BOARD, objects, folder / "firmware.elf")


@pytest.mark.parametrize(
    "sampler, flags, version",
    [("released", "", 1), ("current", "", 2), ("current", "-DSCFW_REAL_TIME=0", 1)],
)
def test_the_released_console_sample(released, tmp_path, sampler, flags, version):
    elf = build(released, sampler, released / "samples/firmware/console_main.c", tmp_path, flags)
    command = shlex.join(firmware.qemu_command(BOARD, elf))
    options = ["--duration=2s", "--freq=250", "--timeout=30s", "--strict", "--save=uart.log"]
    result = run("record", "--exec", command, elf, *options)
    controller.assert_known_profile(result, printing=0.1)
    _, end = compact.records_of((tmp_path / "uart.log").read_bytes())[-1]
    assert end[0] == version
    refusal = run("record", "--exec", command, elf, "--trigger", "--timeout=30s", status=3)
    assert "has no flight recorder" in refusal.errors


@pytest.mark.parametrize("sampler", ["released", "current"])
def test_the_smallest_buffer_that_the_release_took(released, tmp_path, sampler):
    text = (released / "samples/firmware/console_main.c").read_text()
    assert "buffer[2048]" in text
    main = write("small_main.c", text.replace("buffer[2048]", "buffer[636 / 4]"))
    elf = build(released, sampler, main, tmp_path, "")
    command = shlex.join(firmware.qemu_command(BOARD, elf))
    stacks = run("record", "--exec", command, elf, "--duration=1s", "--timeout=30s").stacks
    known = [stack for stack in stacks.elements() if stack.endswith(tuple(controller.SHARES))]
    assert len(known) > 70
