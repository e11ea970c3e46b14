"""--inline and --lines against llvm-symbolizer, on every instruction of real images."""

import json
import os
from dataclasses import replace

import pytest

from support import workloads
from support.disassembly import disassemble
from support.firmware import BOARDS, call
from support.program import collapse, script_chains


def reference(elf, addresses):
    output = call(
        "llvm-symbolizer",
        "--output-style=JSON",
        "--functions=short",
        "-e",
        elf,
        input="\n".join(map(hex, addresses)),
    )
    return [json.loads(line)["Symbol"] for line in output.splitlines()]


def position(entry):
    return f" ({os.path.basename(entry['FileName'])}:{entry['Line']})" if entry["Line"] else ""


@pytest.mark.parametrize(
    "name, flags, clang",
    [
        ("m3", "-O2 -gdwarf-5", False),
        ("m3", "-O2 -gdwarf-4", False),
        ("m3", "-O2 -flto", False),
        ("m3", "-O2", True),
        ("rv32", "-O2", False),
        ("rv64", "-Os -gdwarf-4", True),
        ("a64be", "-O2", False),
    ],
)
def test_every_instruction(tmp_path, name, flags, clang):
    board = BOARDS[name]
    elf = workloads.build(board, "library", tmp_path / "real", flags, clang)
    # Where flash starts at 0, discarded functions mislead the reference too.
    shift = 0 if board.flash else 0x100000
    moved = (
        workloads.build(
            replace(board, flash=board.flash + shift), "library", tmp_path / "moved", flags, clang
        )
        if shift
        else elf
    )
    addresses = [each.address for each in disassemble(board.tool("objdump"), elf).values()]
    result = collapse(
        [[address] for address in addresses],
        elf,
        "--inline",
        "--lines",
        "--format=script",
        "--raw-names",
    )
    inlined = 0
    for (_, frames), entries in zip(
        script_chains(result.text), reference(moved, [at + shift for at in addresses]), strict=True
    ):
        if frames[-1][1] == "[unknown]":
            continue
        outermost = frames[-1][1].split(" (")[0]
        names = [entry["FunctionName"] for entry in entries[:-1]] + [outermost]
        assert [label for _, label in frames] == [
            each + position(entry) for each, entry in zip(names, entries)
        ], hex(frames[0][0])
        inlined += len(frames) > 1
    assert inlined > 50
