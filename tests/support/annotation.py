"""Reads the report of `annotate`."""

import re
from collections import Counter
from dataclasses import dataclass, field

COUNT_COLUMNS = 27  # self, calls and share
INLINED = re.compile(r" {8}( *)> .*? \((\S+:\d+)")


@dataclass
class Report:
    """The counters are by "self" or "calls", and then by what is counted. A line is the function
    with "file:line" for it and for each level of inlining."""

    functions: Counter = field(default_factory=Counter)
    lines: Counter = field(default_factory=Counter)
    addresses: Counter = field(default_factory=Counter)
    source_text: dict = field(default_factory=dict)  # by "file:line"
    instructions: dict = field(default_factory=dict)  # by address


def add_counts(counter, row, key):
    for kind, column in ("self", row[:8]), ("calls", row[8:17]):
        if column.strip():
            counter[kind, key] += int(column)


def parse_report(text):
    report, chain = Report(), ()
    for row in text.splitlines()[1:]:
        rest = row[COUNT_COLUMNS:]
        if heading := re.match(r"== (.*): (\d+) self .* (\d+) in calls", row):
            function = heading[1]
            report.functions["self", function] = int(heading[2])
            report.functions["calls", function] = int(heading[3])
        elif row.split()[:3] == ["self", "calls", "share"]:
            table, title = rest.split()[:2]
        elif not row.startswith(" ") or rest.strip() == "...":
            continue
        elif table == "address":
            address, words = rest.split(None, 1)
            report.instructions[int(address, 16)] = words
            add_counts(report.addresses, row, int(address, 16))
        elif inlined := INLINED.match(rest):
            chain = chain[: len(inlined[1]) // 2 + 1] + (inlined[2],)
            add_counts(report.lines, row, (function, *chain))
        else:
            chain = (f"{title.rsplit('/', 1)[-1]}:{rest[:6].strip()}",)
            report.source_text[chain[0]] = rest[8:]
            add_counts(report.lines, row, (function, *chain))
    return report
