"""Budgets in time, comparing by time, and captures of unlike rates."""

import json
import re
from xml.etree import ElementTree

import pytest

from support import simulation, toy
from support.program import dump, run, write
from support.runs import recording

PASS, FAIL, UNDECIDED = 0, 1, 5
# At 1 kHz these are milliseconds. f1 is what a fix makes faster.
BEFORE = {(0, 1): 4000, **{(0, number): 1200 for number in range(2, 7)}}
FIXED = {**BEFORE, (0, 1): 1000}
HALF_SPEED = {stack: 2 * count for stack, count in BEFORE.items()}


@pytest.fixture
def compare(toy_elf):
    def check(after, *options, status=PASS, hertz=1000, **flaw):
        inputs = [
            recording("before.log", BEFORE, 1000),
            recording("after.log", after, hertz, **flaw),
        ]
        return run("check", "--baseline", *inputs, toy_elf, *options, status=status).text

    return check


def test_a_fix_fails_untouched_functions_only_by_share(compare):
    by_share = compare(FIXED, status=FAIL)
    assert by_share.startswith("The whole run took 10 s before and 7 s now (-30.0%).")
    assert "--by time" in by_share.splitlines()[0]
    by_time = compare(FIXED, "--by=time")
    assert by_time.startswith("The whole run took 10 s before and 7 s now (-30.0%).\n")


def test_half_speed_fails_only_by_time(compare):
    assert "--by time" in compare(HALF_SPEED)
    assert "f1: total time grew from 4 s to 8 s" in compare(HALF_SPEED, "--by=time", status=FAIL)


def test_runs_of_about_one_length_draw_no_note(compare):
    assert "whole run" not in compare({**BEFORE, (0, 1): 4100})


def test_tolerance_and_detect_are_parts_of_the_baselines_time(compare):
    grown = {**BEFORE, (0, 2): 2000}  # by 8% of 10 s
    compare(grown, "--by=time", "--tolerance=5", status=FAIL)
    compare(grown, "--by=time", "--tolerance=9", "--detect=9", status=UNDECIDED)
    compare(grown, "--by=time", "--tolerance=9", "--detect=11")


def test_the_same_run_at_another_rate_passes(compare):
    compare({stack: count // 4 for stack, count in BEFORE.items()}, "--by=time", hertz=250)


def test_waiting_longer_is_no_growth(compare):
    assert "(+50.0%)" in compare({**BEFORE, (0, 9): 5000}, "--by=time", "--idle=^f9$")


def test_many_threads_that_each_grow_a_little_fail_together(toy_elf):
    before = recording("before.log", {(number,): 500 for number in range(20)}, 1000)
    after = recording("after.log", {(number,): 560 for number in range(20)}, 1000)
    text = run("check", "--by=time", "--baseline", before, after, toy_elf, status=FAIL).text
    assert re.findall(r"FAIL +baseline: ([^:]*)", text) == ["all work"]


def test_a_run_without_an_end_can_only_be_longer(compare):
    compare(FIXED, "--by=time", has_end=False, status=UNDECIDED)
    compare(HALF_SPEED, "--by=time", has_end=False, status=FAIL)


@pytest.mark.parametrize(
    "budget, status, without_end",
    [
        ("--max=^f1$=4.2s", PASS, UNDECIDED),
        ("--max=^f1$=4050ms", UNDECIDED, UNDECIDED),
        ("--max=^f1$=3800000us", FAIL, FAIL),
        ("--min=^f1$=3.8 s", PASS, PASS),
        ("--min=^f1$=4.2s", FAIL, UNDECIDED),
        ("--max=^f9$=10ms", PASS, UNDECIDED),
        ("--max=^f9$=500us", UNDECIDED, UNDECIDED),
        ("--max=^f0$=10s", UNDECIDED, UNDECIDED),
        ("--max=^f1$=5", 2, 2),
        ("--max=^f1$=5kg", 2, 2),
        ("--max=^f1$=-5ms", 2, 2),
    ],
)
def test_budgets_in_time(toy_elf, budget, status, without_end):
    run("check", budget, recording("whole.log", BEFORE, 1000), toy_elf, status=status)
    cut = recording("cut.log", BEFORE, 1000, has_end=False)
    run("check", budget, cut, toy_elf, status=without_end)


def test_a_filter_makes_a_time_no_more_certain(toy_elf):
    budgets = write("budgets", "max ^f1$=4050ms\n")
    inputs = ["check", "--budgets", budgets, recording("uart.log", BEFORE, 1000), toy_elf]
    # 4,000 of 10,000 is good to 96 either way.
    for filters in [], ["--focus=^f1$"]:
        text = run(*inputs, *filters, status=UNDECIDED).text
        assert "max ^f1$=4050ms: 4 s (4000 of 10000 samples), between 3.904 s and 4.098 s" in text


def test_time_needs_a_rate(toy_elf):
    stock = write("stock.log", dump([[toy.inside(1)]] * 50))
    ours = recording("ours.log", BEFORE)
    for arguments in (
        ["check", "--max=f1=5ms", stock],
        ["check", "--max=f1=5ms", stock, ours],
        ["check", "--by=time", "--baseline", stock, ours],
        ["check", "--by=time", "--baseline", ours, stock],
    ):
        assert "needs the sampling rate" in run(*arguments, toy_elf, status=2).errors
    run("check", "--max=f1=5ms", write("empty.log", dump([])), toy_elf, status=UNDECIDED)
    run("check", "--by=size", "--max=f1=5%", ours, toy_elf, status=2)


def saved(toy_elf, name, counts, hertz):
    run(recording(f"{name}.log", counts, hertz), toy_elf, "-o", f"{name}.cbor")
    return f"{name}.cbor"


def colours(svg):
    """The colour classes of each function's frames."""
    found = {}
    for frame in ElementTree.fromstring(svg).iterfind(".//{*}g[@id='frames']/{*}g"):
        name = frame.find("{*}title").text.split(" (")[0]
        found.setdefault(name, []).append(int(frame.get("class").split(" c")[1]))
    return found


GREY, GREW, SHRANK = {16}, {17, 18, 19}, {20, 21, 22}


def test_diff_by_time(toy_elf):
    sides = [saved(toy_elf, "a", BEFORE, 1000), saved(toy_elf, "b", FIXED, 1000)]
    table = run("diff", "--by=time", *sides).text
    assert table.startswith("The whole run took 10 s before and 7 s now (-30.0%).\n")
    rows = {line.split()[-1]: line.split() for line in table.splitlines()[6:]}
    assert rows["f1"][3:7] == ["4000.0", "1000.0", "-3000.0", "shrank"]
    assert rows["f2"][3:7] == ["1200.0", "1200.0", "+0.0~", "noise"]
    assert "--by time" in run("diff", *sides).text

    svg = run("diff", "--by=time", "--format=svg", *sides).text
    assert "f1 (1000 samples, 1000.0 ms, was 4000.0 ms)" in svg
    assert set(colours(svg)["f1"]) <= SHRANK and set(colours(svg)["f2"]) == GREY
    assert set(colours(run("diff", "--format=svg", *sides).text)["f2"]) <= GREW


def test_the_graph_shows_a_growth_that_is_spread_over_callers():
    def side(name, hot):
        lines = [f"main;caller{number};hot {hot}\nmain;caller{number} 20\n" for number in range(8)]
        return write(name, "".join(lines) + f"main;rest {340 - 8 * hot}\n")

    sides = side("a", 1), side("b", 7)
    assert re.search(r"1\.6% +11\.2% +\+9\.6 +grew +hot", run("diff", *sides).text)
    found = colours(run("diff", "--format=svg", *sides).text)
    assert len(found["hot"]) == 8 and set(found["hot"]) <= GREW
    assert set(found["caller0"]) == GREY


@pytest.mark.parametrize("slow, fast", [(100, 1000), (100, 250), (97, 1009)])
def test_unlike_rates_are_weighed_by_time(toy_elf, slow, fast):
    """10 s of which f1 has half, and 10 s of which it has a tenth, make 30%."""
    logs = [
        recording("slow.log", {(0, 1): 5 * slow, (0, 2): 5 * slow}, slow),
        recording("fast.log", {(0, 1): fast, (0, 2): 9 * fast}, fast),
    ]
    run(*logs, toy_elf, "-o", "both.cbor")
    run(logs[0], toy_elf, "-o", "slow.cbor")
    for inputs in [*logs, toy_elf], [logs[1], "slow.cbor", toy_elf], ["both.cbor"]:
        folded = run(*inputs)
        assert folded.stacks["f0;f1"] == 5 * slow + fast
        assert len(folded.warnings) == 1 and "folded counts are samples" in folded.warnings[0]
        row = re.search(r"(\S+)% .* (\S+) ms  f1", run("top", *inputs).text.split("function")[1])
        assert float(row[2]) == pytest.approx(6000, rel=0.002)
        assert f"f1 ({5 * slow + fast} samples, 30.0%)" in run("--format=svg", *inputs).text
        report = json.loads(run("--format=json", *inputs).text)
        assert report["health"]["rate_hz"] is None
        [hot] = [each for each in report["functions"] if each["name"] == "f1"]
        assert hot["total_periods"] / report["periods"] == pytest.approx(0.3, abs=0.001)
        run("check", "--max=^f1$=25%", *inputs, status=FAIL)
        run("check", "--max=^f1$=7s", *inputs)


def test_samples_without_a_rate_among_unlike_rates_cannot_pass(toy_elf):
    logs = [recording(f"{hertz}.log", {(0, 2): 500}, hertz) for hertz in (100, 1000)]
    stock = write("stock.log", dump([[toy.inside(2)]] * 50))
    run("check", "--max=^f1$=20%", *logs, stock, toy_elf, status=UNDECIDED)
    assert "Doubt (unknown-rate)" in run("check", "--max=^f1$=20%", logs[0], stock, toy_elf).text


def test_two_columns_of_unlike_rates_draw_a_warning(toy_elf):
    sides = [saved(toy_elf, "a", FIXED, 100), saved(toy_elf, "b", FIXED, 1000)]
    [warning] = run("diff", "--format=folded", *sides).warnings
    assert "100.0 Hz before and 1000.0 Hz after" in warning


@simulation.in_one_build
def test_error_rates_by_simulation(tmp_path):
    same, faster, slower = (simulation.TimeChange(2000, extra) for extra in (0, -0.3, 0.08))
    assert same.statuses(tmp_path, 40)[PASS] == 40
    assert faster.statuses(tmp_path, 40)[PASS] == 40
    assert slower.statuses(tmp_path, 40)[FAIL] == 40
    assert simulation.false_passes_in_time(tmp_path, [(100, 0.5), (1000, 0.02)], 60) <= 0.05
