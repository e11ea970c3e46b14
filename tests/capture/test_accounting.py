"""Samples read plus samples lost is what the target recorded, or the loss is called unknown."""

import base64
import json
import struct
import zlib

import pytest

from support import damage, toy
from support.damage import compact_lines, printbuf_lines
from support.program import dump_lines, run, words_of, write

FIRST, SECOND, THIRD = (toy.samples(40 + seed, seed) for seed in range(3))
FORMATS = pytest.mark.parametrize("lines_of", [printbuf_lines, compact_lines])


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


STARTED = ["uart:~$ scfw record 2000 100", "scfw: recording"]


@pytest.mark.parametrize("prefix", ["", "[12:00:01.250] dut1 | "])
@pytest.mark.parametrize(
    "last", [STARTED, STARTED + ["scfw: done"], STARTED + ["*** Booting ***"], ["Enabled perf"]]
)
def test_a_last_recording_that_was_never_printed_cannot_pass(toy_elf, last, prefix):
    log = log_of(prefix + line for line in STARTED + compact_lines(FIRST) + last)
    assert "--dump 1" in run("--dump=last", log, toy_elf, status=3).errors
    assert sizes(log, toy_elf) == {"unprinted": None}
    budget = f"--max={toy.folded(FIRST).most_common()[0][0].split(';')[-1]}=99%"
    run("check", budget, log, toy_elf, status=5)
    run("check", "--dump=1", budget, log, toy_elf)


@FORMATS
def test_a_recording_that_was_started_again_raises_no_doubt(toy_elf, lines_of):
    log = log_of(STARTED, ["*** Booting ***"], STARTED, lines_of(FIRST), ["scfw: done"])
    assert sizes(log, toy_elf) == sizes("--dump=last", log, toy_elf) == {}


def test_another_boards_lines_are_not_the_dump_of_a_recording(toy_elf):
    lines = [f"dut1: {line}" for line in compact_lines(FIRST)]
    assert "unprinted" in sizes(log_of(lines[:3], ["dut2: scfw: recording"], lines[3:]), toy_elf)


@pytest.mark.parametrize("prefix", ["", "[12:00:01.250] dut1: "])
@pytest.mark.parametrize("marker", ["scfw:", "@scf:", "@scfw", "@scfw :", "@sXfw:", "@scfwZ", ""])
@pytest.mark.parametrize("step", [1, 3])
def test_a_damaged_marker_costs_nothing(toy_elf, marker, step, prefix):
    last = compact_lines(SECOND, 8)
    last[::step] = [line.replace("@scfw:", marker) for line in last[::step]]
    log = log_of(prefix + line for line in compact_lines(FIRST) + last)
    result = run("--strict", "--dump=last", log, toy_elf)
    assert (result.stacks, result.warnings) == (toy.folded(SECOND), [])


def test_cut_lines_without_their_first_byte_are_a_lost_recording(toy_elf):
    log = log_of(compact_lines(FIRST), [line[1:22] for line in compact_lines(SECOND, 8)])
    assert "unknown-loss" in sizes("--dump=last", log, toy_elf)


def test_a_printbuf_without_its_first_bytes_is_not_passed_over(toy_elf):
    log = log_of(dump_lines(FIRST), [line[1:] for line in dump_lines(SECOND)])
    assert "--dump 1" in run("--dump=last", log, toy_elf, status=3).errors


def test_an_applications_base64_with_a_crc_is_no_compact_line(toy_elf):
    message = b"temperature and pressure"
    line = base64.b64encode(message + struct.pack("<I", zlib.crc32(message))).decode()
    assert sizes(log_of(compact_lines(FIRST), [f"tx: {line}"] * 3), toy_elf) == {}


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
        (statistics((60, 60)), {"missing-lines": 19}),
        (statistics((30, 30), (31, 30)), {"missing-lines": 19, "missed-samples": 1}),
        (statistics((30, 30)) + statistics((30, 30)), {"missing-lines": 19}),
        (statistics((60, 60))[:-1] + ["Perf buf overflow!"], {"overflow": 19}),
        (statistics((20, 20)), {}),
        (statistics((60, 60)) + ["*** Booting ***"] + statistics((41, 41)), {}),
    ],
)
def test_attempts_without_a_sample_count_for_the_dump_that_follows(toy_elf, before, expected):
    log = log_of(printbuf_lines(FIRST[:3]), before, printbuf_lines(SECOND), printbuf_lines(THIRD))
    assert sizes(log, toy_elf) == sizes("--dump=2", log, toy_elf) == expected
    assert run(log, toy_elf).stacks == toy.folded(FIRST[:3] + SECOND + THIRD)


@pytest.mark.parametrize("form", ["dut{0} | {1}", "{1} (dut{0})"])
def test_each_board_has_its_own_statistics(toy_elf, form):
    parts = [statistics((40, 40)), statistics((45, 45)), dump_lines(FIRST), dump_lines(SECOND)]
    log = log_of(*([form.format(n % 2, line) for line in part] for n, part in enumerate(parts)))
    assert sizes("--dump=1", log, toy_elf) == {}
    assert sizes("--dump=2", log, toy_elf) == {"missing-lines": 4}


def buffer_of(samples, capacity=500):
    words = words_of(samples)
    header = struct.pack("<IIHHIII", 0x77666373, 0x88999C8C, 1, 4, capacity, len(words), 0)
    return header + b"".join(word.to_bytes(4, "big") for word in words).ljust(4 * capacity, b"\0")


@pytest.mark.parametrize("first", [FIRST, []], ids=["full", "empty"])
def test_every_buffer_in_a_copy_of_memory_is_a_dump(toy_elf, first):
    memory = write("ram.bin", bytes(99).join(map(buffer_of, [first, SECOND, THIRD])))
    assert run(memory, toy_elf).stacks == toy.folded(first + SECOND + THIRD)
    assert run("--dump=2", memory, toy_elf).stacks == toy.folded(SECOND)
    assert run("--dump=last", memory, toy_elf).stacks == toy.folded(THIRD)


def test_a_later_buffer_with_a_damaged_header_is_an_unknown_loss(toy_elf):
    memory = write("ram.bin", buffer_of(FIRST) + buffer_of(SECOND, capacity=1))
    assert sizes(memory, toy_elf) == {"unknown-loss": None}


def test_boards_that_nothing_tells_apart_lose_no_more_than_they_recorded(toy_elf):
    log = log_of(*zip(compact_lines(FIRST), compact_lines(SECOND)))
    health = json.loads(run("--format=json", log, toy_elf).text)["health"]
    assert "unknown-loss" in sizes(log, toy_elf)
    assert health["lost_samples"] + run(log, toy_elf).stacks.total() <= len(FIRST + SECOND)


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
