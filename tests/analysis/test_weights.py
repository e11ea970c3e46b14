"""Shares, margins and verdicts where the sampler slowed down."""

import json
import re

import cbor2
import pytest

from support import compact, simulation, toy
from support.program import run, write
from support.simulation import saved_profile

# 10 s at the full rate, then 10 s at a tenth of it. `hog` has 9% of the samples, and half the time.
SLOWED = (
    [("app", ["main", "control"], 1)] * 200
    + [("app", ["idle"], 1)] * 800
    + [("worker", ["main", "hog"], 10)] * 100
)


def report(*arguments, samples=SLOWED, lost=0, status=0):
    return run(*arguments, "-", stdin=saved_profile(samples, lost), status=status).text


def row_of(table, name):
    return next(line for line in table.splitlines() if line.endswith(f"  {name}")).split()


def test_top_shows_time_and_counts_samples():
    table = report("top")
    # Kish: 2000^2 / (1000 + 100 * 10^2)
    assert table.startswith(
        "1100 samples at 100.0 Hz (20.000 s), 40.0% idle; the sampler slowed down, to 364 effective"
    )
    share, _margin, samples, time, _unit, busy_share = row_of(table, "hog")[:6]
    assert (share, samples, time, busy_share) == ("50.0%", "100", "10000.0", "83.3%")
    assert table.index("  hog") < table.index("  idle") < table.index("  control")
    assert "without 40.0% idle time" in report("top", "--no-idle")


def test_threads_and_callees():
    assert re.findall(r"Thread .*", report("top", "--by-thread")) == [
        "Thread app: 1000 samples, 50.0% of all",
        "Thread worker: 100 samples, 50.0% of all",
    ]
    assert row_of(report("top", "--callees=main"), "hog")[0] == "83.3%"


@pytest.mark.parametrize("weight", [1, 16])
def test_equal_weights_give_wilsons_interval(weight):
    """With continuity correction, 81 of 263 gives 0.2535 to 0.3682."""
    samples = [("app", ["crc"], weight)] * 81 + [("app", ["rest"], weight)] * 182
    verdict = report("check", "--max=crc=50%", samples=samples)
    assert re.search(r"30.8% .*81 of 263 samples\), between 25.4% and 36.8%", verdict)


def test_budgets_are_about_time():
    assert "50.0% of the time (100 of 1100 samples)" in report("check", "--max=hog=30%", status=1)
    assert "364 effective samples" in report("check", "--min=hog=40%")
    # 2,000 samples of weight 1 would decide this.
    report("check", "--max=hog=53%", status=5)


def test_lost_samples_may_have_been_heavy():
    """Thirty of weight 10 would bring `control` to 500 of 2,300 periods, or 21.7%."""
    report("check", "--max=control=21%")
    assert "with 30 lost" in report("check", "--max=control=21%", lost=30, status=5)


def test_slowing_down_is_no_change():
    steady = write("steady.folded", "main;control 200\nidle 800\nmain;hog 1000\n")
    slowed = write("slowed.cbor", saved_profile(SLOWED))
    assert row_of(run("diff", steady, slowed).text, "hog")[:3] == ["50.0%", "50.0%", "+0.0~"]
    run("check", "--baseline", steady, slowed)
    run("check", "--baseline", slowed, steady)
    same_counts = write("counts.folded", "main;control 200\nidle 800\nmain;hog 100\n")
    assert (
        "grew from 9.1% to 50.0%" in run("check", "--baseline", same_counts, slowed, status=1).text
    )


def test_json_and_speedscope():
    whole = json.loads(report("--format=json"))
    assert (whole["samples"], whole["periods"], whole["effective_samples"]) == (1100, 2000, 364)
    hog = {"name": "hog", "self": 100, "total": 100, "self_periods": 1000, "total_periods": 1000}
    assert whole["functions"][0] == hog
    assert sorted(stack["periods"] for stack in whole["stacks"]) == [200, 800, 1000]
    threads = json.loads(report("--format=speedscope"))["profiles"]
    assert [thread["endValue"] for thread in threads] == [10_000_000, 10_000_000]


def test_perf_periods_stay_out_of_the_shares_in_a_mix():
    perf = write("perf.txt", "app 1 5.0: 1000000 c:\n\t10 hog (/a)\n\n" * 500)
    assert row_of(report("top", perf), "hog")[0] == "60.0%"


def slowed_recording(fields=None):
    """As SLOWED, with f1 for all the fast samples and f2 for the hog."""
    recording = compact.TimedRecording()
    for _thread, _names, weight in SLOWED:
        recording.sample([toy.inside(1 if weight == 1 else 2), toy.inside(0)], weight=weight)
    return write("uart.log", compact.log_of(recording.finish(fields)))


def test_a_recording_and_its_saved_profile_give_the_same(toy_elf):
    inputs = [slowed_recording(), toy_elf]
    table = run("top", *inputs).text
    assert "(20.000 s); the sampler slowed down, to 364 effective samples" in table
    assert row_of(table, "f2")[:4] == row_of(report("top"), "hog")[:4]
    run(*inputs, "-o", "saved.cbor")
    assert run("top", "saved.cbor").text == table
    assert "(40.000 s); the sampler slowed down, to 727" in run("top", "saved.cbor", *inputs).text


def test_dropped_samples_count_with_the_mean_weight(toy_elf):
    """110 of weight 2000 / 1100 bring the hog to 1,200 of 2,200 periods, or 54.5%."""
    without_room = 10
    inputs = [slowed_recording({without_room: 110}), toy_elf, "--confidence=50%"]
    run("check", "--max=f2=54%", *inputs, status=5)
    run("check", "--max=f2=58%", *inputs)


def test_saving_keeps_the_periods():
    saved = run("-", "--format=cbor", stdin=saved_profile(SLOWED)).data
    assert run("top", "-", stdin=saved).text == report("top")
    assert run("-", "--format=cbor", stdin=saved).data == saved


@pytest.mark.parametrize(
    "damage",
    [
        {"periods": [[200, 200]]},
        {"periods": [[200, 199]] * 3},
        {"periods": [[2**63, 2**63]] * 3},
        {"periods": [[200, 2**64 - 1]] * 3},
        {"periods": "none"},
        {"heaviest": None},
    ],
)
def test_damaged_periods_are_refused(damage):
    damaged = {**cbor2.loads(saved_profile(SLOWED)), **damage}
    run("top", "-", stdin=cbor2.dumps(damaged), status=3)


@simulation.in_one_build
@pytest.mark.parametrize("phase", simulation.SLOW_PHASES, ids=str)
def test_margins_cover_the_truth_and_the_gate_holds(phase):
    assert simulation.coverage(phase, runs=20) >= 0.95
    assert simulation.false_passes(phase, runs=40) <= 0.05
