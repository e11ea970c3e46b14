"""Stacks that the target has walked and the host has repaired, against the execution trace."""

import pytest

from support import workloads
from support.firmware import BOARDS
from support.program import SANITIZED

FRAME_POINTERS = "-fno-omit-frame-pointer -DPRINTBUF"


CASES = [
    ("rv32", "parser", "-O2", True),
    ("rv64", "library", "-Os", False),
    ("a64", "parser", "-O2", False),
]


@pytest.mark.parametrize("name, workload, flags, clang", CASES[:1] if SANITIZED else CASES)
def test_stacks_are_exact_outside_libraries(tmp_path, name, workload, flags, clang):
    board = BOARDS[name]
    trial = workloads.trial(
        board, workloads.build(board, workload, tmp_path, f"{flags} {FRAME_POINTERS}", clang)
    )
    assert trial.exact_share(trial.avoids_libraries) >= 0.98


def test_a_walk_by_exidx_leaves_no_wrong_stack(tmp_path):
    board, flags = BOARDS["m3"], "-O2 -fno-omit-frame-pointer -DSAMPLES=150"
    trial = workloads.trial(board, workloads.build_with_exidx(board, "parser", tmp_path, flags))
    outcomes = trial.outcomes()
    assert outcomes["wrong"] == 0 and outcomes["right"] > 2 * outcomes["marked"]
