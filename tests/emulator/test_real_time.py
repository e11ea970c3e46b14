"""The yardstick's goals, with default settings. measure_real_time.py prints the whole table.

The firmware types its own commands, so a run repeats exactly."""

import pytest

from support import yardstick
from support.program import SANITIZED
from support.yardstick import Scenario

MOST_GAP_GROWTH_US = 200
MOST_CPU_PERCENT = 3
MOST_WIRE_BYTES = 25
# A margin is two standard errors. Any change to the firmware draws new samples, and at four
# standard errors one of these tests' shares is then outside by chance once in a few hundred times.
MARGINS = 2

SCENARIOS = [
    Scenario(uart=uart, hog=hog, seconds=seconds, is_typed=True)
    for hog, seconds in (("part", 6), ("on", 4), ("off", 3))
    for uart in yardstick.UARTS
]


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return yardstick.build(tmp_path_factory.mktemp("yardstick"))


def assert_true_shares(result):
    for name, share in result.shares.items():
        if share.margin is None:
            # A share of 4% or more is all but sure to have a sample among 200.
            assert share.true < 4, name
        else:
            assert abs(share.shown - share.true) <= MARGINS * share.margin, name


def assert_undisturbed(result):
    assert result.recorded.missed_periods == 0
    assert result.gap_growth_us <= MOST_GAP_GROWTH_US
    assert result.cpu_taken <= MOST_CPU_PERCENT


@pytest.mark.parametrize(
    "scenario", SCENARIOS[:1] if SANITIZED else SCENARIOS, ids=lambda s: f"{s.uart}-hog-{s.hog}"
)
def test_goals(elf, tmp_path, scenario):
    result = yardstick.measure(elf, scenario, tmp_path)
    assert_true_shares(result)
    assert_undisturbed(result)
    assert result.lost_samples == 0 and not result.warnings
    assert result.health["recorded_ns"] == pytest.approx(scenario.seconds * 1e9, rel=0.01)
    if scenario.hog == "off":
        assert result.samples == pytest.approx(100 * scenario.seconds, rel=0.07)
        assert result.wire_bytes <= MOST_WIRE_BYTES


@pytest.mark.skipif(SANITIZED, reason="the firmware is the same in both builds")
def test_an_open_ended_recording_slows_down_and_speeds_up_again(elf, tmp_path):
    scenario = Scenario(hog="part", seconds=10, is_typed=True, is_open_ended=True)
    result = yardstick.measure(elf, scenario, tmp_path)
    assert_true_shares(result)
    assert_undisturbed(result)
    weights = yardstick.weights(tmp_path / "uart.log", elf)
    assert result.lost_samples == 0 and sum(weights) == pytest.approx(1000, rel=0.04)
    assert set(weights[:250]) == set(weights[-50:]) == {1} and max(weights) > 2


@pytest.mark.skipif(SANITIZED, reason="the firmware is the same in both builds")
def test_shares_stay_true_where_printing_starves_altogether(elf, tmp_path):
    scenario = Scenario(hog="part", seconds=10, is_typed=True, console_is_lowest=True)
    result = yardstick.measure(elf, scenario, tmp_path)
    assert_true_shares(result)
    assert result.lost_samples == 0 and result.cpu_taken < 0.5


def test_record_starts_a_board_that_is_already_busy(elf, tmp_path):
    result = yardstick.measure(elf, Scenario(hog="on", uart="interrupt", seconds=2), tmp_path)
    assert result.recorded.missed_periods == 0 and result.lost_samples == 0
    assert result.shares["hog"].shown > 25
