#!/usr/bin/python3
"""Rebuilds samples/drone.elf and its log from tests/firmware/drone.c, and the README's picture."""

import subprocess
import tempfile
from pathlib import Path

from support import browser, firmware, workloads, yardstick
from support.program import ROOT

LOG, ELF = ROOT / "samples/drone.log", ROOT / "samples/drone.elf"
PICTURE = ROOT / "docs/flame-graph.png"


def record(folder):
    kernel = sorted(workloads.FOLDER.glob("yardstick_*.c"))
    sources = [source for source in kernel if source.name != "yardstick_threads.c"]
    sources.append(workloads.FOLDER / "drone.c")
    # Each call keeps its frame, and no loop becomes a call into the C library.
    flags = "-O2 -fno-optimize-sibling-calls -ffreestanding"
    elf = firmware.build(yardstick.BOARD, sources, folder, flags)
    qemu = firmware.qemu_command(yardstick.BOARD, elf)
    LOG.write_text(firmware.call(*qemu, cwd=folder, stdin=subprocess.DEVNULL, timeout=120))
    firmware.call(yardstick.BOARD.tool("objcopy"), "--compress-debug-sections", elf, ELF)
    ELF.chmod(0o644)


def take_picture(folder):
    with browser.start(folder / "chromium") as driver:
        page = browser.Page(driver, folder / "drone.html", LOG, ELF, size=(1280, 820))
        page.open("#noidle=1&function=crc32")
        driver.save_screenshot(PICTURE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
        take_picture(Path(scratch))
