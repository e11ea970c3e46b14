"""Recordings of version 2, written from docs/compact-format.md alone."""

import json
import re

import pytest

from support import compact, toy
from support.assembler import assemble, filler
from support.compact import PERIOD_UNITS, TimedRecording
from support.program import ROOT, run, write

WORK, HOG = [toy.inside(1), toy.inside(0)], [toy.inside(2), toy.inside(0)]
SECOND = 100 * PERIOD_UNITS
WITHOUT_ROOM, CLOCK_NAME, CODE = 10, 12, 13
LONGEST_DELAY, SAMPLING_TICKS, SLEEP_IS_UNSEEN = 16, 17, 18


def read(records, elf, *options, **expected):
    return run(write("uart.log", compact.log_of(records)), elf, *options, **expected)


def causes(records, elf, kind):
    doubts = json.loads(read(records, elf, "--format=json").text)["health"]["doubts"]
    return [each["cause"] for each in doubts if each["kind"] == kind]


def working(samples, start=0):
    recording = TimedRecording(start)
    for _ in range(samples):
        recording.sample(WORK)
    return recording


def test_a_slow_sample_counts_for_its_whole_period(toy_elf):
    recording = working(100)
    for _ in range(50):
        recording.sample(HOG, weight=6)
    result = read(recording.finish(), toy_elf)
    assert result.stacks == {"f0;f1": 100, "f0;f2": 300} and not result.warnings
    assert "150 samples at 100.0 Hz" in result.errors


def test_masked_time_lies_on_the_stack_that_unmasked(toy_elf):
    recording = working(10)
    recording.sample(WORK, late=1)
    recording.sample(HOG, late=3, weight=2)
    recording.sample(HOG)
    result = read(recording.finish({LONGEST_DELAY: 51_200}), toy_elf)
    assert result.stacks == {
        "f0;f1": 10,
        "f0;f1;[interrupts masked]": 1,
        "f0;f2;[interrupts masked]": 6,
        "f0;f2": 1,
    }
    assert "masked for up to 50000 us" in result.errors


@pytest.mark.parametrize(
    "function, root", [("idle", "idle"), ("prvIdleTask", "prvIdleTask"), ("nap", "[idle]")]
)
def test_time_that_the_application_left_is_idle(function, root):
    elf = assemble(filler("f0") + filler(function), at=toy.BASE, keeps_code=False)
    recording = TimedRecording()
    for _ in range(100):
        recording.sample([toy.BASE + 4])
        recording.profiler(compact.PROFILER_IN_IDLE_TIME)
        recording.sleep(2 * PERIOD_UNITS)
    recording.profiler()
    records = recording.finish()
    assert read(records, elf).stacks == {
        "f0": 100,
        f"{root};[profiler]": 100,
        f"{root};[asleep]": 200,
        "[profiler]": 1,
    }
    assert read(records, elf, "--no-idle").stacks == {"f0": 100, "[profiler]": 1}


def test_short_sleeps_add_up(toy_elf):
    recording = working(1)
    for _ in range(400):
        recording.sleep(PERIOD_UNITS // 4)
    assert read(recording.finish(), toy_elf).stacks["[idle];[asleep]"] == 100


@pytest.mark.parametrize("printing, percent, is_warned", [(1, 2.0, False), (9, 10.0, True)])
def test_overhead_is_stated_and_saved(toy_elf, printing, percent, is_warned):
    recording = working(100 - printing)
    for _ in range(printing):
        recording.profiler()
    records = recording.finish({SAMPLING_TICKS: compact.CLOCK_HZ // 100})
    for result in read(records, toy_elf, "-o", "saved.cbor"), run("saved.cbor"):
        assert f"{percent}% overhead" in result.errors
        assert any("took 10% of the CPU" in line for line in result.warnings) == is_warned


def test_gaps_have_a_place_and_a_length(toy_elf):
    recording = working(200)
    recording.gap(3 * SECOND // 2)
    recording.sample(WORK)
    recording.close_group()
    recording.now += SECOND
    records = recording.finish({WITHOUT_ROOM: 250})
    assert causes(records, toy_elf, "gap") == [
        "dump 1 has a gap of 1.000 s, from 3.510 s after its start",
        "dump 1 has a gap of 1.500 s, from 2.000 s after its start",
    ]
    assert "250 samples lost" in read(records, toy_elf, "--dump=1").errors
    read(records, toy_elf, "--strict", status=3)


def test_lost_lines_leave_a_gap_that_a_second_printing_fills(toy_elf):
    header, *groups, end = working(128).finish()
    damaged = [header, groups[0], *groups[2:], end]
    expected = ["dump 1 has a gap of 0.320 s, from 0.320 s after its start"]
    assert causes(damaged, toy_elf, "gap") == expected
    mended = read([*damaged, header, *groups, end], toy_elf)
    assert mended.stacks == {"f0;f1": 128} and not mended.warnings


def test_the_version_may_come_last_in_the_only_header(toy_elf):
    recording = working(100)
    recording.sleep(9 * SECOND)
    header, *groups, _ = recording.finish()
    header[1] = dict(reversed(header[1].items()))
    assert read([header, *groups], toy_elf).stacks == {"f0;f1": 100, "[idle];[asleep]": 900}


def test_a_gate_allows_for_the_time_of_heavy_samples_that_are_lost(toy_elf):
    recording = working(320)
    for _ in range(32):
        recording.sample(HOG, weight=20)
    for _ in range(320):
        recording.sample(WORK)
    header, *groups, end = recording.finish()
    del groups[10]
    read([header, *groups, end], toy_elf, "-o", "lossy.cbor")
    # Half of the time was lost, and all of that was f2's.
    run("check", "--max=f2=40%", "lossy.cbor", status=5)


def test_samples_without_a_header_are_counted_by_their_indexes(toy_elf):
    _, *groups, _ = working(97).finish()
    assert "97 samples lost" in read(groups, toy_elf).errors


def test_perf_text_of_a_slowed_recording_comes_with_a_warning(toy_elf):
    recording = working(10)
    assert not read(recording.finish(), toy_elf, "--format=script").warnings
    recording.sample(HOG, weight=6)
    [warning] = read(recording.finish(), toy_elf, "--format=script").warnings
    assert "slowed down" in warning


def test_the_clock_wraps_around(toy_elf):
    start = 2**32 - SECOND
    recording = working(200, start)
    recording.gap(SECOND)
    recording.sample(WORK)
    [cause] = causes(recording.finish(), toy_elf, "gap")
    assert f"from {(start + 2 * SECOND) / SECOND:.3f} s" in cause


def test_a_sample_may_repeat_the_start_of_an_earlier_one(toy_elf):
    recording = TimedRecording()
    recording.sample(WORK, thread=1)
    recording.sample(HOG, thread=2)
    for original, (addresses, thread) in enumerate([(HOG, 1), (WORK, 2)]):
        whole = compact.walked_sample(addresses, PERIOD_UNITS, thread)
        # The head, the thread and the five bytes of the root are the original's.
        recording.put(compact.item(compact.REPEAT + original, 7) + whole[7:], PERIOD_UNITS, 1)
    assert read(recording.finish(threads=["a", "b"]), toy_elf, "--by-thread").stacks == {
        "a;f0;f1": 1,
        "a;f0;f2": 1,
        "b;f0;f1": 1,
        "b;f0;f2": 1,
    }


def test_marks_and_later_items_are_passed_over(toy_elf):
    recording = working(3)
    recording.put(compact.item(compact.MARK, 1, 1000) + compact.item(250, 3) + b"\xff\x00\xf1")
    recording.sample(HOG)
    header, *rest = recording.finish()
    result = read([header, [4, 1, b"phase"], *rest], toy_elf)
    assert result.stacks == {"f0;f1": 3, "f0;f2": 1} and not result.warnings


@pytest.mark.parametrize(
    "item",
    [b"\xf1\x00", b"\xf3", b"\xf2" + compact.varint(2**40), b"\xf8\x7f"]
    # Repeats: of no original, of bytes to come, of nothing, and of more than one sample.
    + [b"\xef\x07\x01", b"\xe0\xff\x01", b"\xe0\x00", b"\xe0\x20"],
)
def test_a_malformed_group_is_lost_whole(toy_elf, item):
    recording = working(40)
    recording.put(item)
    result = read(recording.finish(), toy_elf)
    assert result.stacks == {"f0;f1": 32} and "8 samples lost" in result.errors


def test_sleep_that_no_clock_measures_is_warned_of(toy_elf):
    [warning] = read(working(5).finish({SLEEP_IS_UNSEEN: 1}), toy_elf).warnings
    assert "idle time is missing" in warning


@pytest.mark.parametrize(
    "function, remedy", [("prvIdleTask", "docs/freertos.md"), ("idle", "scfw,counter")]
)
def test_the_tick_warning_has_the_remedy_of_its_kernel(function, remedy):
    elf = assemble(filler("f0") + filler("f1") + filler(function), at=toy.BASE, keeps_code=False)
    recording = TimedRecording()
    recording.sample([toy.BASE + 4])
    [warning] = read(recording.finish({CLOCK_NAME: "kernel tick"}), elf).warnings
    assert remedy in warning and ("Zephyr" in warning) == (function == "idle")


@pytest.mark.parametrize("flipped_bits, status", [(0, 0), (1, 4)])
def test_a_checksum_that_comes_last_still_decides(flipped_bits, status):
    elf = ROOT / "samples/threads.elf"
    real = compact.records_of((ROOT / "samples/threads.log").read_bytes())[0][1]
    [[start, size, *crcs]] = real[CODE]
    recording = TimedRecording()
    # More lines than one read takes, so that samples go on before the end record is seen.
    for _ in range(60_000):
        recording.profiler()
    records = recording.finish({1: real[1]})
    records[-1][1][CODE] = [[start, size, *(crc ^ flipped_bits for crc in crcs)]]
    result = read(records, elf, "--format=json", status=status)
    assert ("checksum of the code" in result.errors) == bool(flipped_bits)
    assert bool(re.search('"checksum":"[0-9a-f]{8}"', result.text)) != bool(flipped_bits)


def test_version_3_is_refused(toy_elf):
    assert "version 3" in read(working(1).finish({0: 3}), toy_elf, status=3).errors


@pytest.mark.parametrize("count, is_valid", [(1, True), (65535, True), (0, False), (65536, False)])
def test_marks_without_times_count_as_iterations(toy_elf, count, is_valid):
    recording = TimedRecording()
    recording.mark("frame")
    fields = b"".join(map(compact.varint, [1, 1, count]))
    recording.put(compact.item(compact.UNTIMED_MARKS, len(fields)) + fields)
    recording.mark("frame")
    for _ in range(40):
        recording.sample(WORK)
    log = write("uart.log", compact.log_of(recording.finish()))
    if is_valid:
        report = run("check", "--per=frame", "--max=f1=10s", log, toy_elf).text
        assert f"mean of {count + 2} iterations" in report
    else:
        assert ", 32 samples lost" in run(log, toy_elf).errors


@pytest.mark.parametrize("start", [60 * SECOND, 2**32 + SECOND])
def test_what_a_flight_recorder_has_overwritten_is_no_loss(toy_elf, start):
    first_index, dropped_key = start // PERIOD_UNITS, 9
    recording = TimedRecording(start)
    recording.index = first_index
    recording.records.append([compact.FLIGHT, first_index, start, 1])
    for _ in range(100):
        recording.sample(WORK)
    records = recording.finish({dropped_key: 500})
    result = read(records, toy_elf, "--strict", f"--from={start / SECOND + 0.505:.3f}s")
    assert result.stacks == {"f0;f1": 50} and not result.warnings
    health = json.loads(read(records, toy_elf, "--format=json").text)["health"]
    assert health["recorded_ns"] == pytest.approx(1e9)

    first_group = next(each for each in records if each[0] == compact.SAMPLES)
    records.remove(first_group)
    assert "lost 32 of its 100 samples" in read(records, toy_elf).errors
