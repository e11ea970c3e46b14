"""Frame-pointer stacks, with the link register repaired, against the execution trace."""

import pytest

from support import workloads
from support.firmware import BOARDS

FRAME_POINTERS = "-fno-omit-frame-pointer -DPRINTBUF"


@pytest.mark.parametrize(
    "name, workload, flags, clang",
    [
        ("rv32", "parser", "-O2", False),
        ("rv64", "library", "-Os", False),
        ("rv32", "parser", "-O2", True),
        ("a64", "parser", "-O2", False),
    ],
)
def test_stacks_are_exact_outside_libraries(tmp_path, name, workload, flags, clang):
    board = BOARDS[name]
    trial = workloads.trial(
        board, workloads.build(board, workload, tmp_path, f"{flags} {FRAME_POINTERS}", clang)
    )
    assert trial.exact_share(trial.avoids_libraries) >= 0.98
