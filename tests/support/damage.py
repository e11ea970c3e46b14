"""Seeded logs with every kind of damage, and the check that each sample is accounted for."""

import json
import random
from collections import Counter
from dataclasses import dataclass

from . import compact, toy
from .program import dump_lines, run, write

# The kinds of doubt which say that more may be lost than is counted.
UNKNOWN_LOSS = {"unknown-loss", "no-end", "wrong-length", "cut-start"}
PREFIXES = [
    lambda number: "",
    lambda number: f"[12:{number // 600 % 60:02}:{number / 10 % 60:06.3f}] ",
    lambda number: "DEBUG: #: ",
]


@dataclass
class Line:
    text: str
    dump: int  # the index of the dump that it belongs to


def compact_lines(samples, recording_id=7):
    recording = compact.TimedRecording()
    for addresses in samples:
        recording.sample([address & ~1 for address in addresses])
    return compact.log_of(recording.finish(), recording_id).decode().splitlines()


def printbuf_lines(samples):
    return ["uart:~$ perf printbuf", *dump_lines(samples)]


def place(chance, lines):
    """Half of the time a dump's first or last lines, on which all the others depend."""
    if chance.random() < 0.5:
        return chance.randrange(len(lines))
    dump = chance.choice(lines).dump
    own = [index for index, line in enumerate(lines) if line.dump == dump]
    return chance.choice(own[:2] + own[-2:])


def drop_line(chance, lines):
    del lines[place(chance, lines)]


def drop_run(chance, lines):
    at = place(chance, lines)
    del lines[at : at + chance.randint(2, 12)]


def cut_line(chance, lines):
    line = lines[place(chance, lines)]
    line.text = line.text[: chance.randint(0, len(line.text))]


def double_line(chance, lines):
    at = place(chance, lines)
    lines.insert(at, Line(lines[at].text, lines[at].dump))


def double_run(chance, lines):
    at = place(chance, lines)
    lines[at:at] = [Line(line.text, line.dump) for line in lines[at : at + chance.randint(2, 5)]]


def swap_lines(chance, lines):
    at = min(place(chance, lines), len(lines) - 2)
    lines[at], lines[at + 1] = lines[at + 1], lines[at]


def wrap_line(chance, lines):
    at = place(chance, lines)
    text, dump = lines[at].text, lines[at].dump
    cut = chance.randint(0, len(text))
    lines[at : at + 1] = [Line(text[:cut], dump), Line(text[cut:], dump)]


def drop_line_end(chance, lines):
    at = min(place(chance, lines), len(lines) - 2)
    lines[at].text += lines.pop(at + 1).text


def change_bytes(change):
    def damage(chance, lines):
        line = lines[place(chance, lines)]
        at = chance.randrange(len(line.text) or 1)
        line.text = line.text[:at] + change(chance, line.text[at : at + 2]) + line.text[at + 2 :]

    return damage


def reboot(chance, lines):
    at = place(chance, lines)
    dump = lines[at].dump
    lines[at].text = lines[at].text[: chance.randint(0, len(lines[at].text))] + "*** Booting ***"
    lines[at + 1 :] = [line for line in lines[at + 1 :] if line.dump != dump]


def cut_start(chance, lines):
    del lines[: place(chance, lines)]
    lines[0].text = lines[0].text[chance.randint(0, len(lines[0].text)) :]


def cut_end(chance, lines):
    del lines[place(chance, lines) + 1 :]
    lines[-1].text = lines[-1].text[: chance.randint(0, len(lines[-1].text))]


DAMAGES = {
    "dropped line": drop_line,
    "dropped run": drop_run,
    "cut line": cut_line,
    "doubled line": double_line,
    "doubled run": double_run,
    "swapped lines": swap_lines,
    "wrapped line": wrap_line,
    "dropped line end": drop_line_end,
    "dropped byte": change_bytes(lambda chance, two: two[1:]),
    "doubled byte": change_bytes(lambda chance, two: two[:1] + two),
    "swapped bytes": change_bytes(lambda chance, two: two[::-1]),
    "garbled byte": change_bytes(lambda chance, two: chr(chance.randrange(256)) + two[1:]),
    "reboot": reboot,
    "cut start": cut_start,
    "cut end": cut_end,
}
# A printbuf has no checksum, so these can turn one well-formed sample into another.
CHANGE_ADDRESSES = {"swapped lines", "swapped bytes", "garbled byte"}
# A dump that is left with fewer lines may have no whole word, or no marker, to be known by.
FEWEST_LINES_OF_A_TRACE = 3
# The end of a printbuf is told from foreign hex numbers by its samples, of up to 9 words each.
FEWEST_LINES_OF_A_TAIL = 36
# Only a log with less than this may be refused. A few cut lines may each be doubled.
FEWEST_LINES_TO_READ = {"printbuf": FEWEST_LINES_OF_A_TAIL, "compact": 8}


def damaged_log(chance, format, kinds):
    """Returns the log, the samples of each dump, and how many of each dump's lines are left."""
    dumps = [toy.samples(chance.randint(20, 90), chance.random()) for _ in range(3)]
    dumps = dumps[: chance.randint(1, 3)]
    lines = []
    for index, samples in enumerate(dumps):
        if format == "printbuf":
            texts = printbuf_lines(samples)
        else:
            texts = compact_lines(samples, recording_id=chance.choice([7, 8 + index]))
        lines += [Line(text, index) for text in texts]
    for kind in kinds:
        if len(lines) >= 2:
            DAMAGES[kind](chance, lines)
    prefix = chance.choice(PREFIXES)
    log = "".join(f"{prefix(number)}{line.text}\n" for number, line in enumerate(lines))
    return log.encode("latin-1"), dumps, Counter(line.dump for line in lines)


def possible_totals(format, kinds, dumps, lines_left):
    """What the target recorded, with and without the dumps that have left too little trace."""
    totals = {0}
    for index, samples in enumerate(dumps):
        is_tail = format == "printbuf" and "cut start" in kinds and index == min(lines_left)
        fewest = FEWEST_LINES_OF_A_TAIL if is_tail else FEWEST_LINES_OF_A_TRACE
        with_it = {total + len(samples) for total in totals}
        totals = with_it if lines_left[index] >= fewest else with_it | totals
    return totals


def account(seed, format, kinds, elf):
    """Gives "whole", "counted", "unknown" or "refused", or else what is wrong."""
    log, dumps, lines_left = damaged_log(random.Random(seed), format, kinds)
    path = write("damaged.log", log)
    result = run(path, elf, "--format=json", status=None)
    if result.status:
        holds_little = max(lines_left.values(), default=0) < FEWEST_LINES_TO_READ[format]
        return "refused" if result.status == 3 and holds_little else result.errors
    health = json.loads(result.text)["health"]
    doubts = {doubt["kind"] for doubt in health["doubts"]}
    stacks = run(path, elf, "--keep-recursion").stacks
    recorded = toy.folded(chain for samples in dumps for chain in samples)

    is_unknown = bool(doubts & UNKNOWN_LOSS)
    may_change = format == "printbuf" and (is_unknown or CHANGE_ADDRESSES & set(kinds))
    if stacks - recorded and not may_change:
        return "a stack that the target did not record"
    if is_unknown:
        return "unknown"
    totals = possible_totals(format, kinds, dumps, lines_left)
    if stacks.total() + health["lost_samples"] not in totals:
        return "read and lost samples do not add up"
    return "counted" if health["lost_samples"] else "whole"


RIGHT = {"whole", "counted", "unknown", "refused"}
