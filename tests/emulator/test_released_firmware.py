"""Firmware that was written for the first release still works with `record`."""

import shlex
import subprocess

import pytest

from support import compact, controller, firmware
from support.program import ROOT, run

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


@pytest.mark.parametrize(
    "sampler, flags, version",
    [("released", "", 1), ("current", "", 2), ("current", "-DSCFW_REAL_TIME=0", 1)],
)
def test_the_released_console_sample(released, tmp_path, sampler, flags, version):
    target = {"released": released, "current": ROOT}[sampler] / "target"
    names = ["board_cortex_m.S", "board_cortex_m.c", "memory.c", "console_main.c", "controller.c"]
    sources = [released / "samples/firmware" / name for name in names]
    sources += sorted((target / "src").glob("*.c"))
    flags += f" -O2 -ffreestanding -iquote {target}/include"
    objects = firmware.compile_objects(BOARD, sources, tmp_path, flags)
    elf = firmware.link(BOARD, objects, tmp_path / "firmware.elf")

    command = shlex.join(firmware.qemu_command(BOARD, elf))
    options = ["--duration=2s", "--freq=250", "--timeout=30s", "--strict", "--save=uart.log"]
    result = run("record", "--exec", command, elf, *options)
    controller.assert_known_profile(result, printing=0.1)
    _, end = compact.records_of((tmp_path / "uart.log").read_bytes())[-1]
    assert end[0] == version
