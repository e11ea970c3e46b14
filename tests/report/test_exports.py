"""Each output, read back by the program that it is meant for."""

import glob
import json
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import cbor2
import jsonschema
import pytest

from support.firmware import call
from support.program import FLAMEGRAPH_PL, ROOT, SAMPLE_ELF, SAMPLE_LOG, run, write
from support.simulation import saved_profile

SAMPLE = [SAMPLE_LOG, SAMPLE_ELF]
HOSTILE = b'main;</script><b>&" 2\nmain;esc\x1b\xff 1\nmain;timer 12 4\n'
FIRST_RELEASE = ROOT / "tests/report/version-1.cbor"


def pprof(*arguments):
    return call(
        glob.glob("/usr/lib/go-*/pkg/tool/*/pprof")[0],
        "-symbolize=none",
        *arguments,
        "profile.pb.gz"
    )


def test_flamegraph_pl_reads_folded():
    done = subprocess.run(
        ["perl", FLAMEGRAPH_PL], input=run("-", stdin=HOSTILE).data, capture_output=True
    )
    assert done.stderr == b"" and b"timer_12 (4 samples" in done.stdout


def test_pprof():
    run(*SAMPLE, "-o", "profile.pb.gz")
    totals = {
        row.split()[5]: int(row.split()[3]) for row in pprof("-top").split("cum%\n")[1].splitlines()
    }
    stacks = run(*SAMPLE).stacks
    assert totals["fir_filter"] == sum(
        count for stack, count in stacks.items() if stack.endswith("fir_filter")
    )
    assert totals["main"] == stacks.total()
    assert all(
        part in pprof("-raw") for part in ["0x80000", "controller.c:", "controller.elf", " work "]
    )


def test_pprof_thread_labels():
    run("-", "-o", "profile.pb.gz", stdin=b"rx 1 5.0: 7 c:\n\t10 leaf (/a)\n\n")
    assert "thread: Total 7" in pprof("-tags") and "rx" in pprof("-tags")


def test_pprof_times_follow_the_periods():
    samples = [("app", ["light"], 1)] * 30 + [("app", ["heavy"], 9)] * 10
    run("-", "-o", "profile.pb.gz", stdin=saved_profile(samples))
    assert pprof("-top").split("cum%\n")[1].split()[:2] == ["900ms", "75.00%"]


def test_speedscope_schema():
    exported = json.loads(run(*SAMPLE, "--format=speedscope").text)
    jsonschema.validate(
        exported,
        json.loads(
            (
                ROOT / "tests/node_modules/speedscope/dist/release/file-format-schema.json"
            ).read_text()
        ),
    )
    (only,), frames = exported["profiles"], exported["shared"]["frames"]
    assert {
        ";".join(frames[i]["name"] for i in stack): weight
        for stack, weight in zip(only["samples"], only["weights"])
    } == run(*SAMPLE).stacks


def test_json():
    exported = json.loads(run("-", "--format=json", stdin=HOSTILE).text)
    assert {stack["frames"][1]: stack["count"] for stack in exported["stacks"]} == {
        '</script><b>&"': 2,
        "esc??": 1,
        "timer 12": 4,
    }
    assert exported["functions"][-1] == {"name": "main", "self": 0, "total": 7}


def test_svg_is_whole_without_scripts():
    titles = ElementTree.fromstring(run("-", "--format=svg", stdin=HOSTILE).data).findall(
        ".//{*}title"
    )
    assert '</script><b>&" (2 samples, 28.6%)' in [title.text for title in titles]


@pytest.mark.parametrize("command", [[], ["top"], ["--format=script"], ["check", "--max=esc=99%"]])
def test_no_control_bytes_reach_the_terminal(command):
    assert "\x1b" not in run(*command, "-", stdin=HOSTILE, status=None).text


@pytest.mark.parametrize(
    "options",
    [[], ["--inline", "--lines"], ["--raw-names", "--keep-recursion"], ["--format=pprof"]],
)
def test_saved_profile_is_complete_without_the_elf(options):
    run(*SAMPLE, "-o", "saved.cbor")
    assert run("saved.cbor", *options).data == run(*SAMPLE, *options).data


def test_saved_bytes_depend_only_on_the_profile():
    forward = run("-", "--format=cbor", stdin=HOSTILE).data
    assert (
        forward
        == run("-", "--format=cbor", stdin=b"".join(reversed(HOSTILE.splitlines(True)))).data
    )
    assert forward == run("-", "--format=cbor", stdin=forward).data
    assert b"esc\x1b\xff" in cbor2.loads(forward)["strings"]


def test_saved_profile_by_an_independent_decoder():
    saved, stacks = cbor2.loads(run(*SAMPLE, "--format=cbor").data), Counter()
    for *_, count, _, frames in saved["stacks"]:
        called = [saved["frames"][i][0] for i in reversed(frames) if saved["frames"][i][1] != 2]
        stacks[";".join(saved["strings"][saved["functions"][i][0]] for i in called)] += count
    assert stacks == run(*SAMPLE, "--keep-recursion").stacks
    assert "scfw_printbuf_print" in [saved["strings"][i] for i in saved["image_functions"]]


def test_version_1_opens_and_adds_up():
    expected = {"main;fold": 3, "rx;main;leaf": 7}
    assert run(FIRST_RELEASE).stacks == expected
    assert run(FIRST_RELEASE, FIRST_RELEASE, write("more", "main;fold 1\n")).stacks == {
        "main;fold": 7,
        "rx;main;leaf": 14,
    }


def test_unknown_keys_are_skipped_and_newer_versions_refused():
    saved = cbor2.loads(FIRST_RELEASE.read_bytes())
    saved = {
        "later": {"x": [1.5, None, -2, cbor2.CBORTag(6, b"")]},
        **dict(reversed(saved.items())),
        7: 8,
    }
    saved["health"]["new"], saved["stacks"][0][6:] = "field", ["extra"]
    assert run("-", stdin=cbor2.dumps(saved)).data == run(FIRST_RELEASE).data
    assert "version 2" in run("-", stdin=cbor2.dumps({**saved, "version": 2}), status=3).errors


def test_cut_off_saved_profiles_are_refused():
    whole = Path(FIRST_RELEASE).read_bytes()
    for broken in [whole[:size] for size in range(3, len(whole), 17)] + [
        b"\xd9\xd9\xf7\x9a\x08\0\0\0"
    ]:
        assert "cut off" in run("-", stdin=broken, status=3).errors
