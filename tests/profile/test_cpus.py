"""The CPU as a filter, a root and a label, in recordings written from docs/compact-format.md."""

import gzip
import json
import re

import pytest

from support import compact, toy
from support.compact import TimedRecording
from support.program import SAMPLE_ELF, SAMPLE_LOG, run, write

CPU, SAMPLING_TICKS, CPU_COUNT = 3, 17, 19
MAIN, NET = 1, 2
# By CPU: the thread, the function, and the samples of one second.
WORK = [[(MAIN, 1, 70), (NET, 2, 30)], [(MAIN, 1, 10), (NET, 3, 90)]]
PERF = b"".join(
    b"app 7 [%03d] 1.5: 1 cycles:\n\t10 %s (/bin/app)\n\n" % each
    for each in [(0, b"parse"), (3, b"parse"), (3, b"send")]
)


def lines_of(cpu, first_id=40, work=None, count=2):
    recording = TimedRecording()
    for thread, function, samples in work or WORK[cpu]:
        for _ in range(samples):
            recording.sample([toy.inside(function)], thread=thread)
    fields = {CPU: cpu, CPU_COUNT: count, SAMPLING_TICKS: cpu * compact.CLOCK_HZ // 25}
    records = recording.finish(fields, threads=["main", "net"])
    return compact.log_of(records, first_id + cpu).splitlines(keepends=True)


def run_of(first_id=40):
    """The CPUs' lines take turns, after the first header."""
    first, second = lines_of(0, first_id), lines_of(1, first_id)
    assert len(first) == len(second)
    return [line for pair in zip(first, second) for line in pair]


def log_with(lines, name="uart.log"):
    return write(name, b"".join(lines))


@pytest.fixture
def both(toy_elf):
    return [toy_elf, log_with(run_of())]


def doubts(*arguments):
    found = json.loads(run(*arguments, "--format=json").text)["health"]["doubts"]
    return {each["kind"]: each["cause"] for each in found if "-cpu" in each["kind"]}


@pytest.mark.parametrize(
    "options, stacks",
    [
        ([], {"f1": 80, "f2": 30, "f3": 90}),
        (["--cpu=0"], {"f1": 70, "f2": 30}),
        (["--cpu=1", "--thread=main"], {"f1": 10}),
        (["--cpu=1,0"], {"f1": 80, "f2": 30, "f3": 90}),
        (["--cpu=0-1"], {"f1": 80, "f2": 30, "f3": 90}),
        (["--cpu=1", "--cpu=0"], {"f1": 80, "f2": 30, "f3": 90}),
        (["--by-cpu"], {"cpu0;f1": 70, "cpu0;f2": 30, "cpu1;f1": 10, "cpu1;f3": 90}),
        (["--by-cpu", "--by-thread", "--cpu=1"], {"cpu1;main;f1": 10, "cpu1;net;f3": 90}),
    ],
)
def test_filter_and_root(both, options, stacks):
    result = run(*both, *options, "--strict")
    assert result.stacks == stacks and not result.warnings
    run(*both, "-o", "saved.cbor")
    assert run("saved.cbor", *options).stacks == stacks


def test_perf_text_names_its_cpus():
    assert run("-", "--cpu=3", stdin=PERF).stacks == {"app;parse": 1, "app;send": 1}
    assert run("-", "--by-cpu", "--cpu=0", stdin=PERF).stacks == {"cpu0;app;parse": 1}
    assert run("-", "--cpu=0", stdin=PERF.replace(b"[003]", b"[000]")).stacks.total() == 3
    assert "choose from 0,3" in run("-", "--cpu=0-1", stdin=PERF, status=2).errors


@pytest.mark.parametrize("value", ["", "x", "1,", "-1", "2-1", "1-", "0 1", "8192", "9" * 30])
def test_a_bad_list_is_refused(both, value):
    assert "--cpu takes numbers" in run(*both, f"--cpu={value}", status=2).errors


@pytest.mark.parametrize("option", ["--cpu=0", "--by-cpu"])
def test_an_input_without_cpus_is_refused(both, option):
    folded = write("old.folded", "f1 5\n")
    run(SAMPLE_ELF, SAMPLE_LOG, "-o", "printbuf.cbor")
    perf = write("perf.txt", re.sub(rb"\[\d+\] ", b"", PERF))
    for inputs in [SAMPLE_ELF, SAMPLE_LOG], [folded], ["printbuf.cbor"], [perf], [*both, folded]:
        assert "the input has samples without one" in run(*inputs, option, status=2).errors
    result = run("check", *both, option, f"--baseline={folded}", status=2)
    assert "the baseline has samples without one" in result.errors


def test_exports_label_the_cpu(both):
    stacks = json.loads(run(*both, "--format=json").text)["stacks"]
    found = {(each["cpu"], each["thread"], *each["frames"]): each["count"] for each in stacks}
    assert found == {
        (0, "main", "f1"): 70,
        (0, "net", "f2"): 30,
        (1, "main", "f1"): 10,
        (1, "net", "f3"): 90,
    }
    profiles = json.loads(run(*both, "--format=speedscope").text)["profiles"]
    assert {each["name"]: each["endValue"] // 10_000 for each in profiles} == {
        "main (cpu0)": 70,
        "net (cpu0)": 30,
        "main (cpu1)": 10,
        "net (cpu1)": 90,
    }
    assert run(*both, "--format=script").text.count("net 1/2 [001]") == 90


def test_one_cpu_gets_no_label(toy_elf, both):
    alone = [toy_elf, log_with(lines_of(0, count=1), "alone.log")]
    assert "cpu" not in json.loads(run(*alone, "--format=json").text)["stacks"][0]
    assert "(cpu" not in run(*alone, "--format=speedscope").text
    assert "(1.000 s)" in run("top", *alone).text
    assert run(*alone, "--cpu=0").stacks.total() == 100
    # The entry "1" of pprof's string table: field 6, with one byte.
    assert b"\x32\x011" in gzip.decompress(run(*both, "--format=pprof").data)
    assert b"\x32\x010" not in gzip.decompress(run(*alone, "--format=pprof").data)


def test_the_time_of_two_cpus_is_called_cpu_time(toy_elf, both):
    summary = run(*both).errors
    assert "200 samples on 2 CPUs at" in summary and "2.0% overhead (the mean of" in summary
    assert "(2.000 s of CPU time, on 2 CPUs)" in run("top", *both).text
    assert "(1.000 s)" in run("top", *both, "--cpu=1").text
    assert "\nCPU 1: 100 samples, 50.0% of all" in run("top", *both, "--by-cpu").text
    assert "Thread net on CPU 1: 90 samples" in run("top", *both, "--by-cpu", "--by-thread").text
    run(*both, "-o", "before.cbor")
    run(toy_elf, log_with(run_of(80) + run_of(90), "twice.log"), "-o", "after.cbor")
    compared = run("diff", "before.cbor", "after.cbor").text
    assert "took 2 s of CPU time before and 4 s now" in compared


def test_a_budget_holds_for_one_cpu(both):
    run("check", *both, "--cpu=1", "--max=f1=30%")
    run("check", *both, "--cpu=0", "--max=f1=30%", status=1)


@pytest.mark.parametrize("kept", [0, 1])
def test_a_missing_cpu_is_a_doubt(toy_elf, kept):
    inputs = [toy_elf, log_with(lines_of(kept))]
    cause = f"dump 1 is of 2 CPUs, and lacks the recording of CPU {1 - kept}"
    assert doubts(*inputs) == {"missing-cpu": cause}
    run(*inputs, "--strict", status=3)
    run("check", *inputs, "--max=f1=99%", status=5)
    run(*inputs, "-o", "saved.cbor")
    assert doubts("saved.cbor") == {"missing-cpu": cause}


def test_a_cpu_that_stops_early_is_a_doubt(toy_elf):
    for samples, expected in (97, {}), (40, {"stalled-cpu": "CPU 1 was sampled for only 40%"}):
        log = log_with(lines_of(0) + lines_of(1, work=[(NET, 3, samples)]))
        found = doubts(toy_elf, log)
        assert {kind: cause.removesuffix(" of dump 1") for kind, cause in found.items()} == expected


@pytest.mark.parametrize("second_id", [40, 90], ids=["reboot", "next round"])
def test_each_run_needs_its_own_cpus(toy_elf, second_id):
    whole = [toy_elf, log_with(run_of() + run_of(second_id))]
    assert "400 samples in 2 dumps on 2 CPUs" in run(*whole, "--strict").errors
    for choice in "1", "last":
        assert run(*whole, f"--dump={choice}", "--strict").stacks.total() == 200
    log = log_with(run_of() + lines_of(0, second_id))
    assert "dump 2 is of 2 CPUs" in doubts(toy_elf, log)["missing-cpu"]
    assert not doubts(toy_elf, log, "--dump=1")


def test_a_lost_header_loses_no_cpu(toy_elf):
    inputs = [toy_elf, log_with(run_of()[1:])]
    assert run(*inputs).stacks.total() == 200 and not doubts(*inputs)


def test_two_boards_with_the_same_ids_keep_their_cpus(toy_elf):
    lines = [label + line for line in run_of() for label in (b"left: ", b"right: ")]
    inputs = [toy_elf, log_with(lines)]
    assert run(*inputs).stacks.total() == 400 and not doubts(*inputs)


def test_a_loss_names_its_cpu(toy_elf):
    second = lines_of(1)
    del second[len(second) // 2]
    warnings = run(toy_elf, log_with(lines_of(0) + second)).warnings
    assert any("dump 1 (CPU 1) lost 32 of its 100 samples" in line for line in warnings)


def test_a_span_of_time_is_taken_from_each_cpu(both):
    stacks = run(*both, "--by-cpu", "--from=505ms").stacks
    assert stacks == {"cpu0;f1": 20, "cpu0;f2": 30, "cpu1;f3": 50}
