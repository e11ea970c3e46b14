"""A short seeded run of each fuzzer, and every input that has ever broken a reader."""

from pathlib import Path

import pytest

from campaign import TARGETS, fuzz, run_fuzzer

FINDINGS = sorted(Path(__file__).with_name("findings").glob("*"))


@pytest.mark.parametrize("target", TARGETS)
def test_short_run(tmp_path, target):
    done = fuzz(target, tmp_path, "-seed=1", "-runs=600")
    assert done.returncode == 0, done.stderr[-5000:]


def test_findings_stay_fixed():
    for finding in FINDINGS:
        done = run_fuzzer(finding.name.split("-")[0], finding)
        assert done.returncode == 0, done.stderr[-5000:]
