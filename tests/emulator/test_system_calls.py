"""Stacks that lead from a kernel's own stack to the code that made the system call."""

import pytest

from support import firmware, workloads
from support.program import run

IN_KERNEL = "system_call;kernel_entry;handle_call;kernel_loop"
# From the loops' counts in tests/firmware/system_calls.c.
SHARES = {"own_loop": 0.3, f"first;{IN_KERNEL}": 0.4, f"second;{IN_KERNEL}": 0.2}
MARGIN = 0.047  # three standard deviations of a share of 40% in 1,000 samples


@pytest.mark.parametrize(
    "board_name, flags",
    [("m3", "-DCONSOLE"), ("rv32", ""), ("a64", "-fno-omit-frame-pointer")],
)
def test_stacks_lead_through_a_system_call(tmp_path, board_name, flags):
    board = firmware.BOARDS[board_name]
    sources = [workloads.FOLDER / "system_calls.c"]
    elf = firmware.build(board, sources, tmp_path, f"-O2 -DSCFW_SYSTEM_CALLS=1 {flags}")
    result = run(firmware.boot(board, elf), elf)
    stacks = result.stacks
    assert stacks.total() >= 990 and "lost" not in result.errors

    def share(is_counted):
        return sum(count for stack, count in stacks.items() if is_counted(stack)) / stacks.total()

    for inner, expected in SHARES.items():
        found = share(lambda stack: stack.endswith(f"main;run_thread;{inner}"))
        assert found == pytest.approx(expected, abs=MARGIN), stacks

    # A caller with a wrong SP keeps its PC and link register at most, and is marked.
    cut = {"[truncated];" + inner for inner in (f"hostile;{IN_KERNEL}", IN_KERNEL.split(";", 1)[1])}
    assert cut <= set(stacks)
    assert share(lambda stack: stack in cut) == pytest.approx(0.1, abs=MARGIN), stacks
