import json

import pytest

from support.program import run, write


def read(text, *options, **more):
    return run(*options, write("input.folded", text), **more)


def doubts(text):
    health = json.loads(read(text, "--format=json").text)["health"]
    return {doubt["kind"]: doubt for doubt in health["doubts"]}


def test_whole_counts_in_floating_point():
    assert read("main;rx 12.0\nmain;tx 3.000\n").text == "main;rx 12\nmain;tx 3\n"


@pytest.mark.parametrize("count", ["1.5", "0.001", "-3", "1e+06", "2.5E-3", "1,5"])
def test_other_numbers_are_refused_as_such(count):
    errors = read(f"main;operator new {count}\nmain;tx {count}\n", status=3).errors
    assert "input.folded:1: " in errors and "not supported" in errors


def test_two_columns():
    assert "two counts" in read("main;rx 10 30\nmain;tx 20 5\n", status=3).errors
    assert read("main;task 1 30\nmain;tx 5\n").text == "main;task_1 30\nmain;tx 5\n"


def test_a_period_is_never_divided_out_silently():
    text = "".join(f"main;f{samples} {samples * 10101}\n" for samples in (2, 3, 5))
    result = read(text)
    assert result.text == text and " 10 samples" in result.errors
    assert "multiple of 10101" in result.warnings[0]


def test_counts_that_may_be_weights():
    assert "too narrow" in read("a;b 250001\na;c 731002\na;d 99004\n").warnings[0]
    usual = "a;b 25\na;c 73\n"
    assert not read(usual).warnings and "too narrow" in doubts(usual)["folded-counts"]["cause"]


@pytest.mark.parametrize(
    "stack, kind",
    [
        ("net;[truncated];leaf", "truncated-stacks"),
        ("[truncated]", "truncated-stacks"),
        ("net;[unknown];leaf", "unknown-frames"),
        ("net;[unknown]_[k]", "unknown-frames"),
        ("net;0x8001234;leaf", "unknown-frames"),
    ],
)
def test_missing_frames_at_any_depth(stack, kind):
    text = f"{stack} 500\nnet;main;crc 10\nnet;main;other 490\n"
    assert read(text).stacks[stack] == 500
    found = doubts(text)
    assert found.keys() & {"truncated-stacks", "unknown-frames"} == {kind}
    assert found[kind]["samples"] == 500
    read(text, "check", "--max=^crc$=20%", status=5)
