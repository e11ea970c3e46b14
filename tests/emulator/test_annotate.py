"""The counts of `annotate`, against QEMU's execution trace and the toolchain's addr2line."""

import re
from collections import Counter

from support import workloads
from support.annotation import parse_report
from support.firmware import BOARDS, call
from support.program import ROOT, run


def positions(elf, addresses):
    """By address, "file:line" from the function's own line to the innermost inlined one."""
    words = [f"{address:#x}" for address in addresses]
    printed = call(BOARDS["m3"].tool("addr2line"), "-ai", "-e", elf, *words)
    blocks = re.split(r"^0x\w+\n", printed, flags=re.MULTILINE)[1:]
    return {
        address: tuple(reversed(re.findall(r"([^/\n]+:\d+)", block)))
        for address, block in zip(addresses, blocks, strict=True)
    }


def count_once(counter, keys_by_level):
    """The first level is the leaf. A recursive sample counts once."""
    leaf, *callers = map(set, keys_by_level)
    counter.update(("self", key) for key in leaf)
    counter.update(("calls", key) for key in set().union(*callers) - leaf)


def test_counts_are_those_of_the_trace(tmp_path):
    trial = workloads.measure("m3", "inlined", tmp_path, "-O2 -DSAMPLES=40 -DSAMPLES_PER_SLICE=0")
    code = trial.code
    call_before = {at + each.size: at for at, each in code.items()}
    stacks = [
        [truth.addresses[0], *(call_before[at] for at in truth.addresses[1:])]
        for truth, _, _ in trial.pairs
    ]
    chains = positions(trial.elf, sorted({at for stack in stacks for at in stack}))

    def lines_at(address):
        function, chain = workloads.without_suffix(code[address].function), chains[address]
        if function == "reset":  # has no lines, but addr2line gives it those of discarded code
            return []
        return [(function, *chain[: depth + 1]) for depth in range(len(chain))]

    true_addresses, true_lines = Counter(), Counter()
    for stack in stacks:
        count_once(true_addresses, [[at] for at in stack])
        count_once(true_lines, [lines_at(at) for at in stack])

    result = run("annotate", "--function=.", "--source-path", ROOT, trial.log, trial.elf)
    report = parse_report(result.text)
    assert report.addresses == true_addresses and report.lines == true_lines
    assert {kind for kind, line in true_lines if len(line) > 2} == {"self", "calls"}
    for _, address in true_addresses:
        assert report.instructions[address].split()[0] in code[address].text
    source = (ROOT / "tests/firmware/inlined_work.c").read_text().splitlines()
    shown = {at: words for at, words in report.source_text.items() if "inlined_work.c" in at}
    assert shown and all(words == source[int(at.split(":")[1]) - 1] for at, words in shown.items())
