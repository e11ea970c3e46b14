"""Logs that a terminal, a logger or a second board has rearranged are read whole."""

import json
import random

import pytest

from support import toy
from support.damage import compact_lines, printbuf_lines
from support.program import run, write

SAMPLES, OTHERS = toy.samples(70, 1), toy.samples(50, 2)
# Recursion repeats an address, which must not be taken for a doubled line.
SAMPLES[5] = SAMPLES[5][:1] * 4 + SAMPLES[5]
FORMATS = pytest.mark.parametrize("lines_of", [printbuf_lines, compact_lines])


def text_of(lines):
    return "".join(line + "\n" for line in lines)


def assert_whole(elf, logs, samples, *options):
    paths = [write(f"uart.{number}.log", log) for number, log in enumerate(logs)]
    result = run("--strict", "--keep-recursion", *options, *paths, elf)
    assert (result.stacks, result.warnings) == (toy.folded(samples), [])


def with_prefix(prefix, lines):
    return [prefix.format(n=n, t=n * 0.013) + line for n, line in enumerate(lines)]


def with_messages_inside(lines):
    text = text_of(lines)
    return "<inf> tick\n".join(text[at : at + 53] for at in range(0, len(text), 53)).splitlines()


def mixed(seed, *logs):
    turns = [iterator for log in logs for iterator in [iter(log)] * len(log)]
    random.Random(seed).shuffle(turns)
    return [next(turn) for turn in turns]


@pytest.mark.parametrize("prefix", ["", "[{t:08.3f}] "])
@pytest.mark.parametrize("width", [1, 2, 5, 13, 16, 40, 80])
def test_wrapped_compact_lines(toy_elf, width, prefix):
    lines = with_prefix(prefix, compact_lines(SAMPLES))
    rows = [line[at : at + width] for line in lines for at in range(0, len(line), width)]
    assert_whole(toy_elf, [text_of(rows)], SAMPLES)


ESCAPERS = {
    "slash": lambda n, text: json.dumps({"t": n * 0.37, "msg": text}).replace("/", "\\/"),
    "unicode": lambda n, text: json.dumps({"msg": text, "seq": n})
    .replace("+", "\\u002B")
    .replace("@", "\\u0040"),
    "twice": lambda n, text: json.dumps(json.dumps(text)[1:-1].replace("/", "\\/")),
    "python": lambda n, text: f"DEBUG: read {text.encode()!r}",
}


@FORMATS
@pytest.mark.parametrize("escaper", ESCAPERS)
@pytest.mark.parametrize("lines_in_a_string", [1, 3, 1000])
def test_escaped_lines(toy_elf, lines_of, escaper, lines_in_a_string):
    lines = [line + "\r\n" for line in lines_of(SAMPLES)]
    starts = range(0, len(lines), lines_in_a_string)
    strings = ["".join(lines[at : at + lines_in_a_string]) for at in starts]
    assert_whole(
        toy_elf, [text_of(ESCAPERS[escaper](*each) for each in enumerate(strings))], SAMPLES
    )


@FORMATS
@pytest.mark.parametrize("size", [32, 64, 100])
def test_a_json_logger_that_writes_whatever_one_read_brings(toy_elf, lines_of, size):
    text = text_of(lines_of(SAMPLES))
    reads = [ESCAPERS["slash"](at, text[at : at + size]) for at in range(0, len(text), size)]
    assert_whole(toy_elf, [text_of(reads)], SAMPLES)


@FORMATS
@pytest.mark.parametrize("interrupt", [list, with_messages_inside])
@pytest.mark.parametrize(
    "prefixes",
    [
        ["", ""],
        ["[{t:.3f}] "] * 3,
        ["", "DEBUG: #: "],
        ["DEBUG:harness: ", "[{t:08.3f}] "],
        ["INFO:root: ", "DEBUG:harness: "],
    ],
)
def test_lines_that_are_logged_twice(toy_elf, lines_of, prefixes, interrupt):
    lines = interrupt(lines_of(SAMPLES) + lines_of(OTHERS))
    copies = [with_prefix(prefix, lines) for prefix in prefixes]
    log = text_of(line for row in zip(*copies) for line in row)
    assert_whole(toy_elf, [log], SAMPLES + OTHERS)
    assert_whole(toy_elf, [log], OTHERS, "--dump=2")


@FORMATS
def test_numbered_lines_that_are_logged_twice(toy_elf, lines_of):
    lines = [line for line in lines_of(SAMPLES) + lines_of(OTHERS) for _ in range(2)]
    assert_whole(toy_elf, [text_of(with_prefix("{n} ", lines))], SAMPLES + OTHERS)


def test_an_empty_dump_that_is_logged_twice_has_one_number(toy_elf):
    lines = printbuf_lines([]) * 2 + printbuf_lines(SAMPLES)
    assert_whole(toy_elf, [text_of(line for line in lines for _ in range(2))], SAMPLES, "--dump=3")


@FORMATS
def test_a_second_logger_that_lags(toy_elf, lines_of):
    copies = [with_prefix(prefix, lines_of(SAMPLES)) for prefix in ("[{t:.3f}] ", "DEBUG: ")]
    assert_whole(toy_elf, [text_of(mixed(1, *copies))], SAMPLES)


@FORMATS
def test_some_lines_that_are_logged_twice(toy_elf, lines_of):
    lines = [line for n, line in enumerate(lines_of(OTHERS)) for _ in range(1 + (n % 9 == 4))]
    assert_whole(toy_elf, [text_of(lines)], OTHERS)


@FORMATS
@pytest.mark.parametrize("second", [SAMPLES, OTHERS], ids=["alike", "unlike"])
@pytest.mark.parametrize(
    "prefixes",
    [
        ["dut1 | ", "dut2 | "],
        ["[{t:.3f}] [left] ", "[{t:.3f}] [right] "],
        ["00> ", "01> ", "02> "],
        ["10.0.0.7: ", "10.0.0.8: "],
    ],
)
def test_boards_that_share_a_log(toy_elf, lines_of, prefixes, second):
    boards = [SAMPLES] + [second] * (len(prefixes) - 1)
    logs = [with_prefix(prefix, lines_of(each) * 2) for prefix, each in zip(prefixes, boards)]
    assert_whole(toy_elf, [text_of(mixed(2, *logs))], sum(boards, []) * 2)


def with_form(form, lines):
    return [form.format(line, n=n, t=n * 0.013) for n, line in enumerate(lines)]


def json_forms(field, *names):
    return ['{{"msg": "{0}\\n", %s"dev": %s}}' % (field, name) for name in names]


@FORMATS
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "forms",
    [
        ["{0} (dut1)", "{0} (dut2)", "{0} (dut3)"],
        ["[{t:.3f}] {0} | left", "[{t:.3f}] {0} | right"],
        json_forms("", '"a"', '"b"'),
        json_forms("", 1, 2),
        json_forms('"seq": {n}, ', '"a"', '"b"'),
    ],
)
def test_boards_that_are_named_after_their_text(toy_elf, lines_of, forms, seed):
    boards = [SAMPLES, OTHERS, toy.samples(60, 3)][: len(forms)]
    logs = [with_form(form, lines_of(each) * 2) for form, each in zip(forms, boards)]
    assert_whole(toy_elf, [text_of(mixed(seed, *logs))], sum(boards, []) * 2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("prefixes", [["", "[dut2] "], ["[{t:.3f}] ", "[{t:.3f}] peer: ", "B> "]])
def test_boards_with_one_id_and_prefixes_of_unlike_form(toy_elf, prefixes, seed):
    boards = [SAMPLES, OTHERS, toy.samples(60, 3)][: len(prefixes)]
    logs = [with_prefix(prefix, compact_lines(each)) for prefix, each in zip(prefixes, boards)]
    assert_whole(toy_elf, [text_of(mixed(seed, *logs))], sum(boards, []))


@pytest.mark.parametrize("cut", [3, 5, 20])
def test_only_one_of_two_boards_has_a_suffix(toy_elf, cut):
    lines = mixed(1, compact_lines(SAMPLES), with_form("{0} (peer)", compact_lines(OTHERS)))
    assert_whole(toy_elf, [text_of(lines[:cut]), text_of(lines[cut:])], SAMPLES + OTHERS)


@FORMATS
@pytest.mark.parametrize("forms", [["{0} (root)", "{0} (harness)"], ["{0} #{n}1", "{0} #{n}2"]])
def test_loggers_that_are_named_after_their_text(toy_elf, lines_of, forms):
    copies = [with_form(form, lines_of(SAMPLES) + lines_of(OTHERS)) for form in forms]
    assert_whole(toy_elf, [text_of(line for row in zip(*copies) for line in row)], SAMPLES + OTHERS)


def test_a_reboot_whose_first_line_follows_noise_is_no_second_board(toy_elf):
    log = text_of(compact_lines(SAMPLES)[:5]) + "boot "
    log += text_of(compact_lines(OTHERS))
    assert_whole(toy_elf, [log], OTHERS, "--dump=last")


@FORMATS
def test_boards_whose_lines_are_cut_by_their_own_messages(toy_elf, lines_of):
    first = with_prefix("A: ", with_messages_inside(lines_of(SAMPLES)))
    second = with_prefix("B: ", with_messages_inside(["*** Booting ***"] * 9 + lines_of(OTHERS)))
    assert_whole(toy_elf, [text_of(mixed(3, first, second))], SAMPLES + OTHERS)


@FORMATS
def test_a_counter_in_the_prefix_names_no_board(toy_elf, lines_of):
    log = text_of(with_prefix("{n},rx,", lines_of(SAMPLES)[:9] + lines_of(OTHERS)))
    assert_whole(toy_elf, [log], OTHERS, "--dump=last")


@FORMATS
@pytest.mark.parametrize("prefix", ["", "[{t:08.3f}] "])
def test_rotated_files(toy_elf, lines_of, prefix):
    log = text_of(with_prefix(prefix, lines_of(SAMPLES)))
    for cut in [30, 38, 39, 58, *range(700, 735, 3), len(log) - 9, len(log) - 1]:
        assert_whole(toy_elf, [log[:cut], log[cut:]], SAMPLES)
    parts = [log[at : at + 300] for at in range(0, len(log), 300)]
    assert_whole(toy_elf, parts, SAMPLES, "--dump=last")


@FORMATS
@pytest.mark.parametrize("prefix", ["", "[{t:08.3f}] "])
@pytest.mark.parametrize("overlap", [1, 3, 8])
def test_rotated_files_that_overlap(toy_elf, lines_of, prefix, overlap):
    lines = with_prefix(prefix, lines_of(SAMPLES) + lines_of(OTHERS))
    size = len(lines_of(SAMPLES))
    for cut in [overlap + 1, size // 2 + overlap, size, size + 2]:
        parts = [text_of(lines[:cut]), text_of(lines[cut - overlap :])]
        assert_whole(toy_elf, parts, SAMPLES + OTHERS)
    assert_whole(toy_elf, parts, OTHERS, "--dump=last")


def test_equal_samples_on_both_sides_of_a_rotation_are_no_overlap(toy_elf):
    lines = printbuf_lines(OTHERS[:1] * 30)
    assert_whole(toy_elf, [text_of(lines[:40]), text_of(lines[40:])], OTHERS[:1] * 30)


@FORMATS
@pytest.mark.parametrize("name", ["uart.log.{}", "uart.log-2026010{}", "uart.{}.log"])
def test_rotated_files_without_a_dump(toy_elf, lines_of, name):
    names = [name.format(number) for number in (3, 2, 1)] + ["uart.log"]
    dump = text_of(lines_of(SAMPLES))
    for place in range(4):
        logs = ["boot ok\n", "", "link is up\n"]
        logs.insert(place, dump)
        paths = [write(*each) for each in zip(names, logs)]
        assert run("--strict", "--keep-recursion", *paths, toy_elf).stacks == toy.folded(SAMPLES)


@pytest.mark.parametrize(
    "names", [["run1.log", "run2.log"], ["run-1", "run-2"], ["a.1.log", "a.2.log"]]
)
def test_another_runs_file_without_a_dump_is_refused(toy_elf, names):
    paths = [write(names[0], text_of(compact_lines(SAMPLES))), write(names[1], "boot ok\n")]
    assert names[1] in run(*paths, toy_elf, status=3).errors


@FORMATS
def test_rotated_files_in_the_wrong_order_say_so(toy_elf, lines_of):
    lines = lines_of(SAMPLES)
    half = len(lines) // 2
    paths = [write("uart.log", text_of(lines[half:])), write("uart.log.1", text_of(lines[:half]))]
    assert "rotated files oldest first" in run("--strict", *paths, toy_elf, status=3).errors


@FORMATS
def test_whole_logs_stay_apart(toy_elf, lines_of):
    logs = [text_of(lines_of(each))[:-1] for each in (SAMPLES, OTHERS)]
    assert_whole(toy_elf, logs, SAMPLES + OTHERS, "--dump=1")


@FORMATS
def test_a_long_start_that_looks_like_folded_text(toy_elf, lines_of):
    log = text_of([f"temp;sensor{n % 4} {n + 1}" for n in range(9000)] + lines_of(SAMPLES))
    assert_whole(toy_elf, [log], SAMPLES)
    assert run("-", toy_elf, "--keep-recursion", stdin=log.encode()).stacks == toy.folded(SAMPLES)
