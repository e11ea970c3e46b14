"""An image's instructions according to objdump, which shares nothing with our decoders."""

import re
from dataclasses import dataclass

from .firmware import call

LINE = re.compile(r" *([0-9a-f]+):\t([0-9a-f ]+)\t(\S+)\s*(.*)")
CONDITION = "(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"
CALL = re.compile(rf"blx?{CONDITION}|blr|jalr?|call[ql]?")
RETURN = re.compile(rf"(ret|jr|br|bx{CONDITION}) .*|(pop|ldm)\S* .*pc}}|(ldr|mov)\S* pc,.*")


@dataclass
class Instruction:
    address: int
    size: int
    kind: str
    target: int | None
    function: str
    text: str


def kind_of(mnemonic, operands):
    if CALL.fullmatch(mnemonic):
        return "call"
    if mnemonic in ("mret", "eret"):
        return "trap return"
    return "return" if RETURN.fullmatch(f"{mnemonic} {operands}") else "other"


def disassemble(objdump, elf):
    instructions, function = {}, ""
    for line in call(objdump, "-dz", "--insn-width=16", elf).splitlines():
        if line.endswith(">:"):
            function = line[line.index("<") + 1 : -2]
        found = LINE.fullmatch(line)
        if not found or found[3] in (".word", ".short", ".byte"):
            continue
        target = re.search(r"\b([0-9a-f]+) <", found[4])
        address, size = int(found[1], 16), len(found[2].replace(" ", "")) // 2
        instructions[address] = Instruction(
            address,
            size,
            kind_of(found[3], found[4]),
            target and int(target[1], 16),
            function,
            line,
        )
    return instructions
