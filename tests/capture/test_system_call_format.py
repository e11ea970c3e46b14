"""Samples with two stacks, written from docs/compact-format.md alone."""

import pytest

from support import compact, toy
from support.program import run, write

TRUNCATED, SPARSE, CALLER = 2, 16, 8192
KERNEL, USER = [toy.inside(3), toy.inside(2)], [toy.inside(1), toy.inside(0)]


def stack(addresses, kind=0):
    """Without the head, the kind and the interval of the sample that it is made from."""
    entries = compact.walked_sample(addresses, 0)[2:-1]
    return bytes([1]) + compact.varint(kind) + entries


def read(stacks, elf):
    """The sample is in a group of its own, after one that holds a plain sample."""
    recording = compact.TimedRecording()
    recording.sample(USER)
    recording.close_group()
    data = b"".join(stacks) + compact.varint(compact.PERIOD_UNITS)
    recording.put(data, compact.PERIOD_UNITS, samples=1)
    return run(write("uart.log", compact.log_of(recording.finish())), elf)


@pytest.mark.parametrize(
    "caller_flags, kernel_flags, shown",
    [
        (0, 0, "f0;f1;f2;f3"),
        (TRUNCATED, 0, "[truncated];f0;f1;f2;f3"),
        (0, TRUNCATED, "[truncated];f2;f3"),
    ],
)
def test_two_stacks_are_one_sample(toy_elf, caller_flags, kernel_flags, shown):
    result = read([stack(USER, CALLER | caller_flags), stack(KERNEL, kernel_flags)], toy_elf)
    assert result.stacks == {"f0;f1": 1, shown: 1}


@pytest.mark.parametrize(
    "stacks",
    [
        [stack(USER, CALLER)],
        [stack([], CALLER), stack(KERNEL)],
        [stack(USER, CALLER), stack([])],
        [stack(USER, CALLER), stack(USER, CALLER), stack(KERNEL)],
        [stack(USER, CALLER), stack([], SPARSE) + bytes(5)],
        [stack(USER * 1500, CALLER), stack(KERNEL * 1500)],
    ],
    ids=["no kernel", "empty caller", "empty kernel", "two callers", "two methods", "too deep"],
)
def test_a_malformed_pair_is_lost_and_counted(toy_elf, stacks):
    result = read(stacks, toy_elf)
    assert result.stacks == {"f0;f1": 1} and "1 sample lost" in result.errors
