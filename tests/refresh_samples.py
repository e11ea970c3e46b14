#!/usr/bin/python3
"""Rebuilds samples/controller.elf and its log from samples/firmware."""

import tempfile
from pathlib import Path

from support.firmware import BOARDS, boot, build_sample
from support.program import SAMPLE_ELF, SAMPLE_LOG

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        elf = build_sample(Path(folder))
        SAMPLE_LOG.write_bytes(boot(BOARDS["rv32"], elf).read_bytes())
        SAMPLE_ELF.write_bytes(elf.read_bytes())
