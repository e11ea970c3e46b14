"""Stacks through code that CFI describes badly, against the execution trace. measure_awkward.py has
more builds, and C++ exceptions."""

import gzip
import json

import pytest

from support import awkward, workloads
from support.program import SANITIZED, run

CASES = [("m3", "-Oz", True), ("m0", "-Os", False), ("rv32", "-Os -msave-restore", False)]


@pytest.mark.parametrize("board, flags, clang", CASES[:1] if SANITIZED else CASES)
def test_no_stack_is_wrong_without_a_mark(tmp_path, board, flags, clang):
    outcomes = awkward.outcomes(awkward.trial(board, "awkward", tmp_path, flags, clang))
    assert outcomes["wrong"] == 0
    assert outcomes["exact"] >= 0.99 * (outcomes["exact"] + outcomes["marked"])
    assert outcomes["swapping"] <= 0.03 * outcomes.total()


@pytest.mark.parametrize(
    "flags, advice",
    [
        ("-DSETTINGS=.scan_words=12", "CONFIG_SCFW_SCAN_WORDS"),
        ("-DSETTINGS=.scan_words=12 -DPRINTBUF", "CONFIG_SCFW_SCAN_WORDS"),
        ("-DONLY=veneers -DFAR_CODE_CALLS -Wno-unused-function", "scfw_config.code"),
    ],
)
def test_a_truncation_says_what_to_set(tmp_path, flags, advice):
    log, elf = workloads.record("m3", tmp_path, f"{flags} -DSAMPLES=100", "awkward")
    [warning] = [line for line in run(log, elf).warnings if "cut off before the root" in line]
    assert advice in warning
    run(log, elf, "-o", "saved.cbor")
    doubts = json.loads(run("saved.cbor", "--format=json").text)["health"]["doubts"]
    assert any(advice in each["remedy"] for each in doubts if each["kind"] == "truncated-stacks")


def test_guesses_are_marked_for_people_and_not_for_scripts(tmp_path):
    log, elf = workloads.record("m3", tmp_path, "-DPRINTBUF -DSAMPLES=50", "awkward")
    for name in ("svg", "html", "speedscope"):
        assert "[guessed]" in run(log, elf, f"--format={name}").text
    assert b"[guessed]" in gzip.decompress(run(log, elf, "--format=pprof").data)
    for name in ("folded", "script", "json"):
        assert "[guessed]" not in run(log, elf, f"--format={name}").text

    samples = run(log, elf).stacks.total()
    assert f"{samples} with guessed callers" in run("top", log, elf).text
    run(log, elf, "-o", "scanned.cbor")
    run(log, elf, "-o", "plain.folded")
    assert "[guessed]" in run("diff", "plain.folded", "scanned.cbor").text
