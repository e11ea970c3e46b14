"""The same capture given twice is warned of, and is no more evidence."""

import random
import re

import pytest

from support import toy
from support.program import ROOT, dump, run, write


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return toy.build(tmp_path_factory.mktemp("repeats"))


def recording(seed, hits=30):
    """300 samples, of which `hits` are in f1."""
    samples = [[toy.inside(1)]] * hits + [[toy.inside(2)]] * (300 - hits)
    random.Random(seed).shuffle(samples)
    return dump(samples)


def check(*inputs):
    """10% of 300 samples cannot be told from 13%, and 10% of 600 can."""
    return run("check", "--max=^f1$=13%", *inputs, status=None)


def save(name, *inputs):
    run(*inputs, "-o", name)
    return name


def is_warned_of(result):
    return any("same capture" in warning for warning in result.warnings)


def test_two_runs_with_equal_counts_are_more_evidence(elf):
    first, second = write("a.log", recording(1)), write("b.log", recording(2))
    assert check(first, elf).status == 5
    for inputs in [first, second], [save("a.cbor", first, elf), second]:
        result = check(*inputs, elf)
        assert (result.status, result.warnings) == (0, [])


def test_every_form_of_a_repeat(elf):
    log = write("a.log", recording(1))
    saved = save("a.cbor", log, elf)
    alone = check(log, elf).text.splitlines()[0]
    for inputs in [
        [log, log, log],
        [log, write("copy.log", recording(1))],
        [log, write("rerun.log", b"booting\r\n" + recording(1))],
        [log, saved],
        [saved, log],
        [saved, save("again.cbor", saved, "--max-stack=9"), log],
        [save("twice.cbor", log, log, elf)],
    ]:
        result = check(*inputs, elf)
        assert is_warned_of(result) and result.text.splitlines()[0] == alone, inputs


def test_repeated_text():
    text = write("a.folded", "m;f1 30\nm;f2 270\n")
    for other in write("b.folded", "m;f2 270\nm;f1 30\n"), save("a.cbor", text):
        result = check(text, other)
        assert is_warned_of(result) and result.status == 5


def test_copies_do_not_outvote_another_run(elf):
    good, bad = write("a.log", recording(1, hits=3)), write("b.log", recording(2, hits=150))
    assert check(*[good] * 20, bad, elf).status == 1


def test_profiles_that_overlap(elf):
    a, b, c = (write(f"{seed}.log", recording(seed)) for seed in range(3))
    result = check(save("ab.cbor", a, b, elf), save("bc.cbor", b, c, elf))
    assert is_warned_of(result) and int(re.search(r" of (\d+) samples", result.text)[1]) <= 900


def test_counts_add_up_and_margins_stay(elf):
    log = write("a.log", recording(1))
    twice = run(log, log, elf)
    assert is_warned_of(twice) and twice.stacks == {"f1": 60, "f2": 540}
    margins = [re.findall(r"\d+\.\d", run("top", *[log] * times, elf).text) for times in (1, 2)]
    assert margins[0] == margins[1] != []


def test_a_run_against_itself(elf):
    log = write("a.log", recording(1))
    assert is_warned_of(run("check", "--baseline", save("a.cbor", log, elf), log, elf))
    assert is_warned_of(run("diff", "a.cbor", "a.cbor"))
    assert not run("diff", "a.cbor", save("b.cbor", write("b.log", recording(2)), elf)).warnings


def test_the_parts_of_a_capture_are_no_repeat(elf):
    log = write("a.log", recording(1))
    parts = [save(f"{name}.cbor", log, elf, f"--focus=^{name}$") for name in ("f1", "f2")]
    result = check(*parts)
    assert not is_warned_of(result) and "(30 of 300 samples)" in result.text
    assert is_warned_of(check(parts[0], log, elf))


def test_repeats_add_no_time():
    """The sample recording, of 304 samples at 2026.6 Hz, took 150 ms."""
    log, firmware = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"
    inputs = [log, save("a.cbor", log, firmware), firmware]
    run("check", *inputs, "--max=.=160ms", "--min=.=140ms")
