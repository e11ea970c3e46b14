"""Samples read plus samples lost is what the target recorded, or the loss is called unknown."""

import json
import struct

import pytest

from support import damage, toy
from support.damage import compact_lines, printbuf_lines
from support.program import dump_lines, run, words_of, write

FIRST, SECOND, THIRD = (toy.samples(40 + seed, seed) for seed in range(3))


def log_of(*parts):
    return write("uart.log", "".join(line + "\n" for part in parts for line in part))


def sizes(*arguments):
    doubts = json.loads(run("--format=json", *arguments).text)["health"]["doubts"]
    ever_present = ("fixed-period", "unchecked-elf", "chosen-dump")
    return {each["kind"]: each["samples"] for each in doubts if each["kind"] not in ever_present}


@pytest.mark.parametrize("format", ["printbuf", "compact"])
@pytest.mark.parametrize("kind", damage.DAMAGES)
def test_every_sample_is_accounted_for(toy_elf, format, kind):
    for seed in range(4):
        assert damage.account(f"{seed} {kind}", format, [kind], toy_elf) in damage.RIGHT


def test_a_loss_with_a_place_is_counted_and_one_without_is_unknown(toy_elf):
    lines = dump_lines(FIRST)
    assert "unknown-loss" not in sizes(log_of(lines[:2], lines[3:]), toy_elf)
    whole_sample = 1 + len(FIRST[0])
    assert "unknown-loss" in sizes(log_of(lines[:1], lines[1 + whole_sample :]), toy_elf)


def with_length_line(samples, template):
    return [template.format(len(words_of(samples))), *dump_lines(samples)[1:]]


@pytest.mark.parametrize(
    "template", ["Perf buf lngth {}", "Perf bug length {}", "erf buf length {}", "P~~~ength {}"]
)
def test_a_garbled_length_line_costs_nothing(toy_elf, template):
    log = log_of(dump_lines(FIRST), with_length_line(SECOND, template), dump_lines(THIRD))
    assert run("--strict", log, toy_elf).stacks == toy.folded(FIRST + SECOND + THIRD)
    assert run("--dump=2", log, toy_elf).stacks == toy.folded(SECOND)
    assert run("--dump=3", log, toy_elf).stacks == toy.folded(THIRD)


def cut_short(lines):
    return [line[:20] for line in lines]


@pytest.mark.parametrize(
    "last, samples, doubt",
    [
        (dump_lines([]), [], "empty-dump"),
        (["Perf buf lenth 0"], [], "empty-dump"),
        (["idle", "idle", *dump_lines(SECOND)[1:]], SECOND, "unknown-loss"),
        (with_length_line(SECOND, "Perf buf length ?"), SECOND, "unknown-loss"),
        (dump_lines(SECOND)[:1], [], "unknown-loss"),
        (["Perf buf length"], [], "unknown-loss"),
        (["Perf bu"], [], "unknown-loss"),
        (["uart:~$ perf printbuf"], [], "unknown-loss"),
        (cut_short(compact_lines(SECOND)), [], "unknown-loss"),
        (compact_lines(SECOND)[1:-1], [], "unknown-loss"),
        (["@sc"], [], "unknown-loss"),
    ],
)
def test_the_last_dump_is_never_an_earlier_one(toy_elf, last, samples, doubt):
    log = log_of(dump_lines(FIRST), last)
    assert run("--dump=last", log, toy_elf).stacks == toy.folded(samples)
    assert doubt in sizes("--dump=last", log, toy_elf)
    assert run("--dump=1", "--strict", log, toy_elf).stacks == toy.folded(FIRST)


def test_a_last_recording_that_was_never_printed_is_refused(toy_elf):
    log = log_of(dump_lines(FIRST), ["Enabled perf", "*** Booting ***"])
    assert "--dump 1" in run("--dump=last", log, toy_elf, status=3).errors
    assert run("--strict", log, toy_elf).stacks == toy.folded(FIRST)


def test_a_recording_without_a_whole_line_keeps_its_number(toy_elf):
    log = log_of(compact_lines(FIRST), cut_short(compact_lines(SECOND)), compact_lines(THIRD))
    assert run("--dump=3", log, toy_elf).stacks == toy.folded(THIRD)
    assert "unknown-loss" in sizes(log, toy_elf)


def test_a_reboot_is_not_taken_for_the_late_lines_of_a_cut_recording(toy_elf):
    log = log_of(compact_lines(FIRST)[-1:], compact_lines(SECOND))
    assert run(log, toy_elf).stacks == toy.folded(SECOND)
    assert sizes(log, toy_elf)["missing-lines"] == len(FIRST)


def test_a_log_that_starts_inside_a_dump_cannot_pass(toy_elf):
    log = log_of(dump_lines(FIRST)[50:], dump_lines(SECOND))
    assert "cut-start" in sizes(log, toy_elf)
    assert sizes("--dump=1", log, toy_elf) == {}


def statistics(*cpus, thread=()):
    lines = [*thread, f"Number of CPUs: {len(cpus)}", "Enabled perf", "=== Perf Statistics ==="]
    lines += [f"Timer fires: {cpus[0][0]}", ""]
    lines += [f"CPU {n}: Attempts={tried}, Samples={got}" for n, (tried, got) in enumerate(cpus)]
    return lines + ["=" * 22, "", "Perf done!"]


@pytest.mark.parametrize(
    "before, expected",
    [
        (statistics((41, 41)), {}),
        (statistics((42, 41)), {"missed-samples": 1}),
        (statistics((25, 21), (25, 20)), {"missed-samples": 9}),
        (statistics((23, 20)) + statistics((23, 21)), {"missed-samples": 5}),
        ([line for line in statistics((42, 41)) for _ in range(2)], {"missed-samples": 1}),
        (statistics((99, 9)) + ["Perf buffer cleared"] + statistics((41, 41)), {}),
        (statistics((100, 41), thread=["Tracing thread: 0x20000100"]), {"filter": 59}),
    ],
)
def test_attempts_without_a_sample_count_for_the_dump_that_follows(toy_elf, before, expected):
    log = log_of(printbuf_lines(FIRST[:3]), before, printbuf_lines(SECOND), printbuf_lines(THIRD))
    assert sizes(log, toy_elf) == sizes("--dump=2", log, toy_elf) == expected
    assert run(log, toy_elf).stacks == toy.folded(FIRST[:3] + SECOND + THIRD)


def test_statistics_in_the_middle_of_another_boards_dump(toy_elf):
    first = [f"dut1: {line}" for line in dump_lines(FIRST)]
    second = [f"dut2: {line}" for line in statistics((44, 41))[-4:] + dump_lines(SECOND)]
    log = log_of(first[:20], second[:30], first[20:], second[30:])
    assert sizes("--dump=1", log, toy_elf) == {}
    assert sizes("--dump=2", log, toy_elf) == {"missed-samples": 3}


@pytest.mark.parametrize("fill, offset", [(b"\0", 200_001), (b"U", 65_530), (b"\xaa", 131_070)])
def test_a_buffer_far_into_a_copy_of_memory(toy_elf, fill, offset):
    words = words_of(FIRST)
    header = struct.pack("<IIHHIII", 0x77666373, 0x88999C8C, 1, 4, 2000, len(words), 17)
    memory = fill * offset + header + b"".join(word.to_bytes(4, "big") for word in words)
    assert run("-", toy_elf, stdin=memory).stacks == toy.folded(FIRST)
    assert sizes(write("ram", memory), toy_elf) == {"overflow": 17}


def test_a_line_cut_by_the_end_of_the_log_does_not_blame_its_length(toy_elf):
    errors = run("-", toy_elf, stdin="\n".join(compact_lines(FIRST))[:-9].encode()).errors
    assert "cut off" in errors and "line_length" not in errors


@pytest.mark.parametrize(
    "lines, cause",
    [
        (cut_short(compact_lines(FIRST)), "wrong checksum"),
        (["uart:~$ perf printbuf", "perf: command not found"], "CONFIG_PROFILING_PERF"),
        (["uart:~$ perf printbuf", "Perf is running"], "still recording"),
        (["Enabled perf", "Perf done!"], "never printed"),
        (["Enabled perf"], "ends during the recording"),
    ],
)
def test_a_log_without_a_dump_gets_its_cause(toy_elf, lines, cause):
    assert cause in run(log_of(lines), toy_elf, status=3).errors
