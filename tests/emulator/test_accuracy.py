"""The sampler's stacks and cost, against the execution trace. measure_sampler.py has all builds."""

import pytest

from support import workloads
from support.program import SANITIZED

# The limits on cost and size are a little above today's figures, so that a regression fails.
CASES = [
    ("m0", "library", "-Os", False, 0.99, 3800, 55),
    ("m4f", "parser", "-O2 -flto", False, 0.99, 2200, 55),
    ("m33", "library", "-O2", True, 0.99, 3100, 85),
    ("rv32", "library", "-O2", False, 0.99, 2350, 72),
    ("rv64", "parser", "-O2", True, 0.99, 2350, 70),
    ("a64be", "parser", f"-O2 {workloads.WALKED}", False, 0.99, 900, 25),
    ("m3", "library", "-O2 -DPRINTBUF", False, 0.95, 2000, 300),
]


@pytest.mark.parametrize(
    "board, workload, flags, clang, exact, cost, wire_bytes", CASES[:1] if SANITIZED else CASES
)
def test_stacks_are_exact(tmp_path, board, workload, flags, clang, exact, cost, wire_bytes):
    trial = workloads.measure(board, workload, tmp_path, flags, clang)
    assert trial.exact_share() >= exact
    assert trial.mean(lambda truth: truth.cost) <= cost and trial.wire_bytes <= wire_bytes
    assert 0 < trial.mean(lambda truth: truth.in_interrupt) < 0.5
    for truth, thread, _ in trial.pairs:
        if truth.in_interrupt:
            assert thread == "[interrupt]"
        elif "PRINTBUF" not in flags:
            assert thread == ("first", "second")[truth.thread]
