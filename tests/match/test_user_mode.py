"""Walked stacks that end at a kernel's way into user mode."""

import pytest

from support.assembler import assemble, function, symbols
from support.program import collapse

PROLOGUE = "addi sp, sp, -16\nsw ra, 12(sp)\nsw s0, 8(sp)\naddi s0, sp, 16\n"
EPILOGUE = "lw ra, 12(sp)\nlw s0, 8(sp)\naddi sp, sp, 16\nret"


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    text = function("enter", f"{PROLOGUE}jal protect\nin_enter:\nmret")
    text += function("other", f"{PROLOGUE}jal protect\nin_other:\n{EPILOGUE}")
    text += function("protect", "ret")
    text += function("thread", f"{PROLOGUE}1: jal work\nin_thread:\nj 1b")
    text += function("work", f"{PROLOGUE}in_work:\nnop\n{EPILOGUE}")
    elf = assemble(text, name=tmp_path_factory.mktemp("kernel") / "kernel.elf")
    return elf, symbols(elf)


@pytest.mark.parametrize(
    "callers, shown",
    [
        ("thread enter", "thread;work"),
        ("thread other", "[truncated];thread;work"),
    ],
)
def test_only_a_return_from_a_trap_leaves_a_link_register_behind(kernel, callers, shown):
    elf, at = kernel
    sample = [at["in_work"], *(at[f"in_{name}"] for name in callers.split())]
    good = [[at["in_other"]]] * 20
    assert collapse([sample, *good], elf).stacks == {shown: 1, "other": 20}
