"""The known profile of the sample firmware."""

import pytest

# The units of work in samples/firmware/controller.c.
SHARES = {
    "read_sensors;read_adc": 0.10,
    "read_sensors;calibrate": 0.10,
    "run_filter;fir_filter": 0.35,
    "run_filter;update_pid": 0.15,
    "send_telemetry;encode_frame": 0.10,
    "send_telemetry;compute_crc": 0.20,
}


def assert_known_profile(result, printing=0.01, true_warning=None):
    """`printing` is the share that the sampler's own output may take."""
    stacks = result.stacks
    counts = {stack.partition("main;control_step;")[2]: count for stack, count in stacks.items()}
    known = sum(counts[path] for path in SHARES)
    assert all(true_warning and true_warning in warning for warning in result.warnings)
    assert known > max(400, (1 - printing) * stacks.total())
    five_sigma = 2.4 / known**0.5
    assert {path: counts[path] / known for path in SHARES} == pytest.approx(SHARES, abs=five_sigma)
