"""The gate is undecided where what is missing could change its verdict, and says why."""

import random
from pathlib import Path
from xml.etree import ElementTree

import cbor2
import pytest

from support import compact, runs, toy
from support.program import ROOT, dump, run, write
from support.runs import recording

PASS, FAIL, UNDECIDED = 0, 1, 5
# 10 s at 100 Hz, of which f1 has 5%.
LIGHT = {(0, 1): 50, (0, 2): 950}
HEAVY = {(0, 1): 400, (0, 2): 600}
ON_TICK = {runs.CLOCK_NAME: "kernel tick", runs.DITHERED: 0}

# The kind, how it is made, and the status for a budget that the samples keep and one they break.
DOUBTS = [
    ("no-end", {"has_end": False}, UNDECIDED, UNDECIDED),
    ("overflow", {"fields": {runs.WITHOUT_ROOM: 9000}}, UNDECIDED, UNDECIDED),
    ("overflow", {"fields": {runs.WITHOUT_ROOM: 5}}, PASS, FAIL),
    ("unknown-stack", {"fields": {runs.DROPPED: 100}}, UNDECIDED, FAIL),
    ("kernel-tick", {"fields": ON_TICK}, UNDECIDED, FAIL),
    ("kernel-tick", {"fields": {**ON_TICK, runs.DITHERED: 1}}, PASS, FAIL),
]


@pytest.mark.parametrize("kind, flaw, if_kept, if_broken", DOUBTS)
def test_a_doubt_decides_and_is_named(toy_elf, kind, flaw, if_kept, if_broken):
    capture = [recording("a<b>.log", LIGHT, **flaw), toy_elf]
    run(*capture, "-o", "saved.cbor")
    for inputs in capture, ["saved.cbor"]:
        run("check", "--max=^f1$=1%", *inputs, status=if_broken)
        reports = ["--junit=out.xml", "--markdown=out.md"]
        text = run("check", "--max=^f1$=12%", *inputs, *reports, status=if_kept).text
        assert f"Doubt ({kind}): " in text and text.splitlines()[-1].startswith("Result: ")
        junit = ElementTree.parse("out.xml").find("testsuite/system-out").text
        assert f"Doubt ({kind}): " in junit and "a<b>.log" in junit
        assert f"({kind}): " in Path("out.md").read_text()


def test_a_whole_recording_on_a_fixed_period_of_its_own_passes(toy_elf):
    log = recording("uart.log", LIGHT, fields={runs.DITHERED: 0})
    assert "Doubt (fixed" not in run("check", "--max=^f1$=12%", log, toy_elf).text


def test_a_stock_dump_that_overflowed_is_judged_by_its_samples(toy_elf):
    samples = [[toy.inside(2), toy.inside(0)]] * 300
    log = write("uart.log", b"Perf buf overflow!\n" + dump(samples))
    text = run("check", "--max=^f1$=12%", log, toy_elf).text
    assert "Doubt (overflow)" in text and "can alias" in text


def as_first_release_saved(*inputs, **health):
    known = "format version health strings firmware image_functions functions frames stacks"
    saved = cbor2.loads(run(*inputs, "--format=cbor").data)
    saved["health"].update(health)
    return write("old.cbor", cbor2.dumps({key: saved[key] for key in known.split()}))


@pytest.mark.parametrize(
    "health, status",
    [
        ({}, PASS),
        ({"may_alias": True, "rate_millihertz": 0}, PASS),  # a stock dump
        ({"overflowed_dumps": 1}, UNDECIDED),
        ({"may_alias": True}, UNDECIDED),  # on the kernel's tick
        ({"rate_millihertz": 0, "dumps": 2}, UNDECIDED),  # unlike rates
    ],
)
def test_what_the_first_release_saved(toy_elf, health, status):
    old = as_first_release_saved(recording("uart.log", LIGHT), toy_elf, **health)
    run("check", "--max=^f1$=12%", old, status=status)
    run(old, "-o", "again.cbor")
    assert not run(old).warnings or "overflowed_dumps" in health
    run("check", "--max=^f1$=12%", "again.cbor", status=status)


def test_folded_text_with_lines_is_judged_by_function():
    lines = write("lines", "main (m.c:9);crc (a.c:3) 200\nmain (m.c:9);crc (a.c:4) 100\nidle 700\n")
    plain = write("plain", "main;crc 301\nidle 699\n")
    assert "30.0% (300 of" in run("check", "--max=^crc$=5%", lines, status=FAIL).text
    run("check", "--max=a.c:4=5%", "--lines", lines, status=FAIL)
    run("check", "--baseline", lines, plain)
    assert run(lines).stacks["main (m.c:9);crc (a.c:4)"] == 100


def test_a_gap_counts_even_if_no_loss_explains_it(toy_elf):
    timed = compact.TimedRecording()
    for number in range(400):
        timed.sample([toy.inside(2), toy.inside(0)])
        if number == 200:
            timed.gap(100 * compact.PERIOD_UNITS)
    log = write("uart.log", compact.log_of(timed.finish()))
    run("check", "--max=^f1$=19%", log, toy_elf, status=UNDECIDED)
    run("check", "--max=^f1$=25%", log, toy_elf)


def test_masked_time_may_be_any_functions(toy_elf):
    """A tenth of the time is masked, and the handler f1 may have taken all of it."""
    timed = compact.TimedRecording()
    for number in range(1000):
        timed.sample([toy.inside(2), toy.inside(0)], late=1 if number % 10 == 0 else 0)
    inputs = [write("uart.log", compact.log_of(timed.finish())), toy_elf]
    run("check", "--max=^f1$=5%", *inputs, status=UNDECIDED)
    run("check", "--max=^f1$=13%", *inputs)
    run("check", "--max=[interrupts masked]=5%", *inputs, status=FAIL)


@pytest.mark.parametrize("hidden", ["[truncated];crc", "main;[unknown];crc", "net;[truncated];crc"])
def test_missing_frames_of_a_baseline_fail_nothing(hidden):
    before = write("before", f"{hidden} 300\nmain;other 700\n")
    after = write("after", "main;send;crc 300\nmain;other 700\n")
    text = run("check", "--baseline", before, after, status=UNDECIDED).text
    assert "send: total share seems to have grown from 0.0% to 30.0%" in text
    assert "300 samples of the baseline" in text and "Doubt in the baseline" in text
    worse = write("worse", "main;send;crc 700\nmain;other 300\n")
    run("check", "--baseline", before, worse, status=FAIL)


@pytest.mark.parametrize("flaw", [{"has_end": False}, {"fields": ON_TICK}])
@pytest.mark.parametrize("counts", [LIGHT, HEAVY])
def test_a_doubtful_baseline_decides_nothing(toy_elf, flaw, counts):
    before = recording("before.log", LIGHT, **flaw)
    after = recording("after.log", {**counts, (0, 3): 1})
    text = run("check", "--baseline", before, after, toy_elf, status=UNDECIDED).text
    assert "the baseline's doubt" in text


def test_samples_that_the_new_run_lost_may_explain_a_growth(toy_elf):
    before = recording("before.log", LIGHT)
    after = recording("after.log", {(0, 1): 50, (0, 2): 50}, fields={runs.DROPPED: 900})
    run("check", "--baseline", before, after, toy_elf, status=UNDECIDED)


PROFILE = "main;send;crc 310\nmain;filter 290\nidle 400\n"


def saved_with(name, *options, profile=PROFILE):
    run(write(f"{name}.folded", profile), *options, "-o", f"{name}.cbor")
    return f"{name}.cbor"


def test_what_was_left_out_in_saving_does_not_pass(toy_elf):
    log = recording("uart.log", {(0, 1, 3): 310, (0, 2): 690})
    for option in "--max-stack=1", "--ignore=^f3$":
        run(log, toy_elf, option, "-o", "part.cbor")
        run("check", "--max=^f1$=5%", "part.cbor", status=UNDECIDED)
    run("check", "--max=^f1$=5%", "--ignore=^f3$", "part.cbor")
    assert "Doubt (filter)" in run("check", "--min=^f2$=90%", "part.cbor").text


def test_a_baseline_has_to_be_the_same_part_of_its_run():
    busy = saved_with("busy", "--no-idle")
    grown = "main;send;crc 500\nmain;filter 290\nidle 210\n"
    run("check", "--baseline", busy, saved_with("whole", profile=grown), status=UNDECIDED)
    run("check", "--baseline", busy, "whole.cbor", "--no-idle", status=FAIL)
    like = PROFILE.replace("310", "311")
    run("check", "--baseline", busy, saved_with("same", "--no-idle", profile=like))


def test_a_forced_elf_passes_only_where_force_is_given():
    records = compact.records_of((ROOT / "samples/threads.log").read_bytes())
    for record in records:
        if record[0] in (compact.HEADER, compact.END):
            record[1][runs.CODE] = [[0, 64, 1]]
    log = write("uart.log", compact.log_of(records))
    run(log, ROOT / "samples/threads.elf", "--force", "-o", "forced.cbor")
    run("check", "--max=smooth=90%", "forced.cbor", status=UNDECIDED)
    assert "Doubt (forced-elf)" in run("check", "--max=smooth=90%", "forced.cbor", "--force").text


def test_strict_blames_the_file_at_fault(toy_elf):
    whole = recording("whole.log", LIGHT)
    for bad in recording("cut.log", HEAVY, has_end=False), write("empty.log", dump([])):
        for before, after in (bad, whole), (whole, bad):
            errors = run("check", "--strict", "--baseline", before, after, toy_elf, status=3).errors
            assert f"error: {bad}:" in errors


def test_a_loss_never_turns_a_broken_budget_into_a_pass(toy_elf):
    """f1 has 32% of the whole run, and all of it late. Any stretch of lines may be lost."""
    lines = recording("whole.log", {(0, 2): 680, (0, 1): 320}).read_bytes().splitlines(True)
    chance = random.Random(1)
    for _ in range(40):
        start = chance.randrange(len(lines))
        end = chance.choice([len(lines), chance.randint(start, len(lines))])
        log = write("uart.log", b"".join(lines[:start] + lines[end:]))
        assert run("check", "--max=^f1$=28%", log, toy_elf, status=None).status in (1, 3, 5)
