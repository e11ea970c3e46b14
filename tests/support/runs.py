"""Compact recordings of version 1 for the toy ELF, made from counts of samples."""

from . import compact, toy
from .program import write

CLOCK_HZ = 1_000_000
DITHERED, STREAMED, SAMPLES, DROPPED, WITHOUT_ROOM, TICKS, CLOCK_NAME, CODE = range(6, 14)
GROUP_SIZE = 32


def untimed_sample(functions):
    """`functions` are the toy's, from the root. Version 1 lacks the last byte, the interval."""
    return compact.walked_sample([toy.inside(number) for number in reversed(functions)], 0)[:-1]


def recording(name, counts, hertz=100, fields=None, has_end=True):
    """`counts` gives the number of samples for each tuple of functions."""
    samples = [untimed_sample(stack) for stack, count in counts.items() for _ in range(count)]
    period = round(CLOCK_HZ / hertz)
    about = {0: 1, 1: 243, 2: 4, 3: 0, 4: CLOCK_HZ, 5: period, DITHERED: 1, STREAMED: 0}
    about |= {SAMPLES: len(samples), DROPPED: 0, WITHOUT_ROOM: 0, CLOCK_NAME: "timer", CODE: []}
    about |= fields or {}
    about[TICKS] = period * (len(samples) + about[DROPPED] + about[WITHOUT_ROOM])
    records = [[compact.HEADER, about]]
    for first in range(0, len(samples), GROUP_SIZE):
        records.append([compact.SAMPLES, first, b"".join(samples[first : first + GROUP_SIZE])])
    if has_end:
        records.append([compact.END, about])
    return write(name, compact.log_of(records))
