"""The outputs that keep each sample's time: trace, speedscope and script."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from support import compact, toy
from support.compact import PERIOD_UNITS, TimedRecording
from support.firmware import call
from support.program import ROOT, SAMPLE_ELF, SAMPLE_LOG, run, write

THREADS = [ROOT / "samples/threads.log", ROOT / "samples/threads.elf"]
MAIN, NET = 1, 2
CPU, CPU_COUNT, PERIOD = 3, 19, 5
MS = 1000  # in a trace's microseconds
PERF = "".join(
    f"{task} [{cpu:03}] {time}: {period} cycles:\n\t10 {leaf} (/a)\n\t20 main (/a)\n\n"
    for task, cpu, time, period, leaf in [
        ("app 7/8", 0, "100.000000", 5, "Profile"),
        ("db 3", 1, "100.001000", 6, "query"),
        ("app 7/8", 0, "100.002000", 7, "Profile"),
        ("app 7/8", 0, "100.004000", 8, "send"),
        ("app 7/8", 0, "100.050000", 9, "send"),
    ]
).encode()


def chain(number):
    return [toy.inside(number), toy.inside(0)]


def story():
    """Periods are 10 ms. The comments give the time at which each step ends."""
    timed = TimedRecording()
    for number in 1, 1, 2:
        timed.sample(chain(number), thread=MAIN)  # 10, 20, 30
    timed.mark("burst", ticks=1024)  # 31
    timed.sample(chain(3), thread=NET, weight=4)  # 70
    timed.sample(chain(1), thread=MAIN)  # 80
    timed.gap(5 * PERIOD_UNITS)  # 130
    timed.sample(chain(1), thread=MAIN)  # 140
    return timed


def logged(timed, name="uart.log", fields=None, recording_id=7):
    records = timed.finish(fields, threads=["main", "net"])
    return write(name, compact.log_of(records, recording_id))


def read_trace(*arguments, **options):
    """By "process/thread": slices as (stack, start, length), and samples as (stack, time)."""
    run(*arguments, "--format=trace", "-o", "out.trace.json", **options)
    return json.loads(call("node", ROOT / "tests/report/read_trace.mjs", "out.trace.json"))


def events(*arguments, **options):
    return json.loads(run("--format=trace", *arguments, **options).text)["traceEvents"]


def in_ms(rows):
    return [(name, *(time and time / MS for time in times)) for name, *times in rows]


def test_devtools_reads_a_trace(toy_elf):
    other = TimedRecording()
    other.sample(chain(2), thread=MAIN, weight=2)
    logs = [
        logged(timed, f"{cpu}.log", {CPU: cpu, CPU_COUNT: 2}, 40 + cpu).read_bytes()
        for cpu, timed in enumerate([story(), other])
    ]
    lanes = read_trace("-", toy_elf, stdin=b"".join(logs))
    assert in_ms(lanes["CPU 0/main"]["slices"]) == [
        ("f0", 0, 30),
        ("f0;f1", 0, 20),
        ("f0;f2", 20, 10),
        ("f0", 70, 10),
        ("f0;f1", 70, 10),
        ("f0", 130, 10),
        ("f0;f1", 130, 10),
    ]
    assert in_ms(lanes["CPU 0/net"]["slices"]) == [("f0", 30, 40), ("f0;f3", 30, 40)]
    assert in_ms(lanes["CPU 0/net"]["samples"]) == [("f0;f3", at) for at in (40, 50, 60, 70)]
    assert in_ms(lanes["CPU 1/main"]["slices"]) == [("f0", 0, 20), ("f0;f2", 0, 20)]
    assert in_ms(lanes["CPU 0/[marks and gaps]"]["slices"]) == [
        ("burst", 31, None),
        ("[samples lost]", 80, 50),
    ]


def test_devtools_counts_the_samples_of_a_real_recording():
    counted = Counter(
        f"{lane.split('/')[1]};{stack}"
        for lane, found in read_trace(*THREADS).items()
        for stack, _ in found["samples"]
    )
    assert counted == run(*THREADS, "--by-thread").stacks


def test_a_trace_names_its_doubts():
    trace = json.loads(run(*THREADS, "--format=trace", "--focus=smooth").text)
    kinds = [doubt["kind"] for doubt in trace["metadata"]["doubts"]]
    shown = [event["name"] for event in trace["traceEvents"] if event.get("cat") == "doubt"]
    assert kinds == shown == ["filter", "estimated-times"]


def test_a_trace_has_no_slice_for_time_that_was_left_out(toy_elf):
    def leaves(*options):
        found = events(logged(story()), toy_elf, *options)
        slices = [each for each in found if each["ph"] == "X" and each["name"] in ("f1", "f3")]
        return in_ms(sorted((each["name"], each["ts"], each["dur"]) for each in slices))

    assert leaves("--focus=f3") == leaves("--from=50ms", "--to=75ms") == [("f3", 30, 40)]
    assert leaves("--phase=burst") == [("f1", 70, 10), ("f3", 30, 40)]
    twice = leaves(logged(story(), "second.log"), "--thread=net")
    assert twice == [("f3", 30, 40), ("f3", 170, 40)]


def test_a_trace_of_perf_text():
    found = events("-", "--no-comm", stdin=PERF)
    slices = [(each["name"], each["ts"], each["dur"]) for each in found if each["ph"] == "X"]
    # The Firefox Profiler takes any event with the name "Profile" for the start of one.
    assert [each for each in in_ms(slices) if each[0] != "main"] == [
        ("Profile()", 0, 2),
        ("send", 2, 2),
        ("send", 48, 2),
        ("query", 0, 1),
    ]


@pytest.mark.parametrize("inputs", [[SAMPLE_LOG, SAMPLE_ELF], ["-"], ["-", *THREADS]])
def test_a_trace_without_times_is_refused(inputs):
    result = run(
        *inputs, "--format=trace", "-o", "out.trace.json", stdin=b"main;leaf 3\n", status=2
    )
    assert "time of each sample" in result.errors and not Path("out.trace.json").exists()


def speedscope(*arguments, **options):
    exported = json.loads(run("--format=speedscope", *arguments, **options).text)
    names = [frame["name"] for frame in exported["shared"]["frames"]]
    return {
        each["name"]: [
            (";".join(names[index] for index in stack), weight)
            for stack, weight in zip(each["samples"], each["weights"], strict=True)
        ]
        for each in exported["profiles"]
    }


def totals(profiles):
    found = Counter()
    for thread, samples in profiles.items():
        for stack, weight in samples:
            found[thread, stack] += weight
    return found


def test_speedscope_in_time_order(toy_elf):
    run(logged(story()), toy_elf, "-o", "saved.cbor")
    for inputs in ["uart.log", toy_elf], ["saved.cbor"]:
        found = speedscope(*inputs)
        assert in_ms(found["main"]) == [("f0;f1", 20), ("f0;f2", 10), ("f0;f1", 20)]
        assert in_ms(found["net"]) == [("f0;f3", 40)]
    assert speedscope("-", stdin=PERF)["app"] == [("app;main;Profile", 12), ("app;main;send", 17)]

    mixed = ["saved.cbor", write("more.folded", "f0;f1 1\n")]
    assert len(speedscope(*mixed)["main"]) == 2
    assert "Time Order" in run("--format=speedscope", *mixed).errors


def test_speedscope_keeps_its_totals_where_periods_are_no_whole_microseconds():
    report = json.loads(run(*THREADS, "--format=json").text)
    found = speedscope(*THREADS)
    period = 1e6 / report["health"]["rate_hz"]
    assert len(found["first"]) > len(report["stacks"])
    for stack in report["stacks"]:
        weight = totals(found)[stack["thread"], ";".join(stack["frames"])]
        assert weight == round(stack["count"] * period)


def headers(text):
    """(command, ids, CPU, seconds, period), by the layout of `perf script -F +pid`."""
    layout = r"^(\S.*) ([\d/]+) \[(\d{3})\] +(\d+\.\d{6}): +(\d+) samples:"
    found = re.findall(layout, text, re.MULTILINE)
    assert len(found) == text.count("\n\n")
    return [(name, ids, int(cpu), float(at), int(period)) for name, ids, cpu, at, period in found]


def test_script_has_an_entry_for_each_period(toy_elf):
    script = run(logged(story()), toy_elf, "--format=script").text
    main = [("main", "1/1", 0, at, 1) for at in (0.01, 0.02, 0.03, 0.08, 0.14)]
    net = [("net", "1/2", 0, at, 1) for at in (0.04, 0.05, 0.06, 0.07)]
    assert headers(script) == main[:3] + net + main[3:]
    run("uart.log", toy_elf, "-o", "saved.cbor")
    assert run("saved.cbor", "--format=script").text == script

    times = [each[3] for each in headers(run("saved.cbor", "saved.cbor", "--format=script").text)]
    assert times == sorted(set(times)) and len(times) == 18


def test_script_keeps_the_headers_of_perf_text():
    assert headers(run("-", "--format=script", stdin=PERF).text)[:2] == [
        ("app", "7/8", 0, 100.0, 5),
        ("db", "3", 1, 100.001, 6),
    ]


def test_script_without_times_invents_none():
    text = run(SAMPLE_LOG, SAMPLE_ELF, "--format=script").text
    assert set(re.findall(r"^\S.*", text, re.MULTILINE)) == {"firmware 0 [000]          1 samples:"}


def test_script_reads_back_to_the_same_table(toy_elf):
    slowed, faster = story(), TimedRecording()
    slowed.sample(chain(2), thread=MAIN, weight=3, late=2)
    slowed.sleep(7 * PERIOD_UNITS)
    for _ in range(5):
        faster.sample(chain(4), thread=NET)
    logs = [logged(slowed), logged(faster, "faster.log", {PERIOD: compact.PERIOD_TICKS // 4})]
    for inputs, span in (logs[:1], []), (logs[:1], ["--from=50ms", "--to=245ms"]), (logs, []):
        run(*inputs, toy_elf, "-o", "out.script")
        assert run("top", "out.script", "--no-comm", *span).text == (
            run("top", *inputs, toy_elf, *span).text
        )


def test_a_reader_that_counts_entries_gets_the_shares(toy_elf):
    script = run(logged(story()), toy_elf, "--format=script").text
    plain = re.sub(r"samples:.*", "samples:", script).encode()
    assert run("-", "--no-comm", stdin=plain).stacks == {"f0;f1": 4, "f0;f2": 1, "f0;f3": 4}


def test_hours_of_sleep_stay_short(toy_elf):
    timed = TimedRecording()
    timed.sleep(2_000_000 * PERIOD_UNITS)
    result = run(logged(timed), toy_elf, "--format=script")
    assert [each[4] for each in headers(result.text)] == [2_000_000]
    assert "too many periods" in result.errors
