"""Each doubt is warned of, refused by --strict, saved, merged and exported alike."""

import gzip
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import cbor2
import pytest

from support import compact, toy
from support.program import ROOT, dump, dump_lines, run, write

THREADS_LOG, THREADS_ELF = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"
CLOCK_NAME, CODE, DROPPED, WITHOUT_ROOM, STREAMED = 12, 13, 9, 10, 7
RECORDS = compact.records_of(THREADS_LOG.read_bytes())


def changed(fields):
    described = (compact.HEADER, compact.END)
    records = [[r[0], {**r[1], **fields}] if r[0] in described else r for r in RECORDS]
    return compact.log_of(records)


def without_second_group():
    """Returns the log, and how many samples the group held."""
    groups = [record for record in RECORDS if record[0] == compact.SAMPLES]
    return compact.log_of(r for r in RECORDS if r is not groups[1]), groups[2][1] - groups[1][1]


def health(*arguments):
    return json.loads(run("--format=json", *arguments).text)["health"]


def sizes(*arguments):
    return {each["kind"]: each["samples"] for each in health(*arguments)["doubts"]}


CASES = [
    ("missing-lines", *without_second_group(), 3),
    ("no-end", compact.log_of(RECORDS[:-1]), None, 3),
    ("slow-link", changed({STREAMED: 1, WITHOUT_ROOM: 40}), 40, 3),
    ("unknown-stack", changed({DROPPED: 7}), 7, 3),
    ("overflow", changed({STREAMED: 0, WITHOUT_ROOM: 9}), 9, 0),
    ("kernel-tick", changed({CLOCK_NAME: "kernel tick"}), None, 0),
    ("forced-elf", changed({CODE: [[0, 64, 1]]}), 304, 0),
]


@pytest.mark.parametrize("kind, log, size, strict_status", CASES, ids=[case[0] for case in CASES])
def test_a_saved_profile_keeps_the_doubt(kind, log, size, strict_status):
    capture = [write("uart.log", log), THREADS_ELF, "--force"]
    [warning] = run(*capture, "-o", "saved.cbor").warnings
    assert sizes(*capture) == {kind: size}
    assert health("saved.cbor") == health(*capture)

    [again] = run("saved.cbor").warnings
    assert "saved.cbor" in again and again.endswith(warning.split("warning: ")[1])
    run("--strict", *capture, status=strict_status)
    run("--strict", "saved.cbor", status=strict_status)


@pytest.mark.parametrize("format", ["json", "html", "svg", "speedscope", "pprof"])
def test_exports_carry_cause_and_remedy(format):
    log = write("uart.log", compact.log_of(RECORDS[:-1]))
    data = run(log, THREADS_ELF, "--format", format).data
    if format == "pprof":
        data = gzip.decompress(data)
    if format == "svg":
        data = ElementTree.fromstring(data).find("{*}desc").text.encode()
    assert b"has no end record" in data and b"log until the target has printed" in data


def test_doubts_merge_and_strict_blames_the_right_file():
    run(write("a.log", changed({DROPPED: 7})), THREADS_ELF, "-o", "a.cbor")
    run(write("b.log", changed({DROPPED: 5})), THREADS_ELF, "-o", "b.cbor")
    run(THREADS_LOG, THREADS_ELF, "-o", "whole.cbor")
    run("a.cbor", "b.cbor", "a.cbor", "-o", "merged.cbor")
    merged = health("merged.cbor")
    found = [(Path(d["file"]).name, d["samples"], d["occurrences"]) for d in merged["doubts"]]
    assert found == [("a.log", 14, 2), ("b.log", 5, 1)] and merged["lost_samples"] == 19
    assert (
        run("b.cbor", "a.cbor", "a.cbor", "--format=cbor").data == Path("merged.cbor").read_bytes()
    )
    assert "error: b.cbor:" in run("--strict", "whole.cbor", "b.cbor", status=3).errors
    assert "error: a.cbor:" in run("diff", "--strict", "a.cbor", "whole.cbor", status=3).errors


def test_filters_are_doubts():
    stacks = write("stacks", "main;a;b 30\nmain;c 70\n")
    assert not run(stacks, "--focus=a$", "--max-stack=2", "-o", "part.cbor").warnings
    assert [(d["kind"], d["cause"]) for d in health("part.cbor")["doubts"][-2:]] == [
        ("filter", "--focus 'a$' left out 70 of 100 samples"),
        ("cut-frames", "--max-stack 2 cut the outer frames off 30 samples"),
    ]
    assert len(run("part.cbor").warnings) == 2
    assert not {"filter", "cut-frames"} & set(sizes(stacks, "--focus=main", "--max-stack=3"))


def test_a_chosen_dump_and_an_unchecked_elf_are_doubts(toy_elf):
    log = write("uart.log", dump(toy.samples(5)) + dump(toy.samples(8)))
    expected = {"chosen-dump": None, "fixed-period": None, "unchecked-elf": 8}
    assert sizes(log, toy_elf, "--dump=2") == expected


def test_the_list_is_bounded_and_its_sums_stay_whole(toy_elf):
    one_word_short = "\n".join(dump_lines(toy.samples(4))[:-1]) + "\n"
    found = health(write("night.log", one_word_short * 500), toy_elf)
    assert found["lost_samples"] == 500 and len(found["doubts"]) < 100


def test_version_1_sums_become_doubts():
    saved = cbor2.loads((ROOT / "tests/report/version-1.cbor").read_bytes())
    saved["health"].update(lost_samples=12, overflowed_dumps=2, may_alias=True)
    old = write("old.cbor", cbor2.dumps(saved))
    assert sizes(old) == {"lost-samples": 12, "overflow": None, "fixed-period": None}
    assert health(old)["overflowed_dumps"] == 2
    run("--strict", old, status=3)


def test_a_later_kind_of_loss_is_still_a_loss():
    log = write("uart.log", changed({DROPPED: 7}))
    saved = cbor2.loads(run(log, THREADS_ELF, "--format=cbor").data)
    saved["doubts"][0]["kind"] = "from-the-future"
    assert sizes(write("new.cbor", cbor2.dumps(saved))) == {"other": 7, "lost-samples": 7}


def test_every_kind_is_in_the_manual():
    kinds = re.findall(r'KIND\(\s*"([a-z-]+)"', (ROOT / "src/profile/doubt_kinds.c").read_text())
    manual = (ROOT / "docs/doubts.md").read_text()
    assert len(kinds) > 20 and [kind for kind in kinds if f"`{kind}`" not in manual] == []


def test_the_firmware_is_listed_once():
    [listed] = health(THREADS_LOG, THREADS_ELF)["firmware"]
    assert listed["name"] == "threads.elf" and re.fullmatch("[0-9a-f]{8}", listed["checksum"])

    saved = cbor2.loads(run(THREADS_LOG, THREADS_ELF, "--format=cbor").data)
    saved["firmware"].append([*saved["firmware"][0][:2], None])
    assert health(write("twice.cbor", cbor2.dumps(saved)))["firmware"] == [listed]


@pytest.mark.parametrize(
    "saved_with, opened_with, root",
    [
        ([], [], "my_app"),
        ([], ["--pid"], "my_app-12"),
        ([], ["--tid"], "my_app-12/13"),
        (["--tid"], [], "my_app-12/13"),
        (["--tid"], ["--pid"], "my_app-12"),
    ],
)
def test_saved_perf_text_keeps_its_ids(saved_with, opened_with, root):
    text = write("perf.txt", "my app 12/13 5.0: 2 cycles:\n\t10 leaf (/a)\n\n")
    run(text, *saved_with, "-o", "saved.cbor")
    assert run("saved.cbor", *opened_with).stacks == {f"{root};leaf": 2}
