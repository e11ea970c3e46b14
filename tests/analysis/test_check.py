import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import simulation
from support.program import SAMPLE_ELF, SAMPLE_LOG, dump, run, write

PROFILE = b"main;crc 100\nmain;filter 400\nidle 500\n"


@pytest.mark.parametrize(
    "budgets, status",
    [
        (["--max=crc=13%"], 0),
        (["--max=crc=7%"], 1),
        (["--max=crc=11%"], 5),
        (["--max=crc=11%", "--confidence=60%"], 0),
        (["--min=idle=45%"], 0),
        (["--min=idle=55%"], 1),
        (["--min=idle=49%"], 5),
        (["--max=crc|filter=45%"], 1),
        (["--max=crc=11%", "--min=idle=55%"], 1),
        (["--min=idle=55%", "--max=crc=11%"], 1),
        (["--max=crc=11%", "--min=idle=5%"], 5),
        (["--max=renamed=50%"], 2),
        (["--max=crc=0.5"], 2),
        (["--max=crc=101%"], 2),
        (["--max=(=1%"], 2),
        ([], 2),
    ],
)
def test_budgets(budgets, status):
    result = run("check", "-", *budgets, stdin=PROFILE, status=status)
    assert ("alias" in result.text) == (status != 2)


def test_the_samples_asked_for_would_decide():
    needed = int(
        re.search(
            r"about (\d+) samples", run("check", "-", "--max=crc=11%", stdin=PROFILE, status=5).text
        )[1]
    )
    for samples, status in [(needed, 0), (needed * 3 // 4, 5)]:
        run(
            "check",
            "-",
            "--max=crc=11%",
            stdin=b"m;crc %d\nm %d\n" % (samples // 10, samples - samples // 10),
            status=status,
        )


def test_statistics_use_counts_not_weights():
    perf = b"".join(
        b"app 1 5.0: 1000000 c:\n\t10 %s (/a)\n\n" % name for name in [b"crc"] + [b"rest"] * 9
    )
    assert "1 of 10 samples" in run("check", "-", "--max=crc=13%", stdin=perf, status=5).text


def test_unknown_lost_and_no_samples_never_pass():
    run("check", "-", "--max=crc=13%", stdin=PROFILE + b"main;[unknown] 100\n", status=5)
    run("check", SAMPLE_LOG, SAMPLE_ELF, "--max=crc=30%")
    run("check", "-", SAMPLE_ELF, "--max=crc=30%", stdin=SAMPLE_LOG.read_bytes()[:45000], status=5)
    for gate in (
        ["--max=crc=100%"],
        ["--min=crc=0%"],
        ["--baseline", write("base", PROFILE), "--detect=100"],
    ):
        run("check", "-", SAMPLE_ELF, *gate, stdin=dump([]), status=5)


def test_an_unsampled_function_of_the_elf_is_a_valid_pattern():
    run(SAMPLE_LOG, SAMPLE_ELF, "-o", "saved.cbor")
    assert "0 of" in run("check", "saved.cbor", "--max=^prepare_memory$=2%").text


@pytest.mark.parametrize(
    "after, options, status",
    [
        (PROFILE, [], 0),
        (b"main;crc 250\nmain;filter 400\nidle 350\n", [], 1),
        (b"main;crc 50\nmain;filter 300\nidle 650\n", [], 0),
        (b"main;crc 250\nmain;filter 400\nidle 350\n", ["--tolerance=20", "--detect=30"], 0),
        (PROFILE, ["--detect=3"], 5),
        (b"main;crc 2\nmain;filter 8\nidle 10\n", [], 5),
        (b"main 200\nmain;crc 50\nmain;filter 250\nidle 500\n", [], 1),
    ],
)
def test_baseline(after, options, status):
    assert (
        "baseline"
        in run(
            "check", "--baseline", write("base", PROFILE), "-", *options, stdin=after, status=status
        ).text
    )


def test_budget_file_and_reports_for_ci():
    budgets = write(
        "budgets",
        "# limits\r\nmax 'crc|<b>=7%'  # tight\r\n\r\nmin idle = 49 %\r\nmax filter=50%".encode(
            "utf-16"
        ),
    )
    run(
        "check",
        "-",
        "--budgets",
        budgets,
        "--junit=out.xml",
        "--markdown=out.md",
        stdin=PROFILE,
        status=1,
    )
    cases = ElementTree.parse("out.xml").findall(".//testcase")
    assert [(case.get("name"), case[0].tag) for case in cases] == [
        ("max crc|<b>=7%", "failure"),
        ("min idle=49%", "error"),
        ("max filter=50%", "system-out"),
    ]
    assert {
        line.count("|") for line in Path("out.md").read_text().splitlines() if line.startswith("|")
    } == {4}
    assert (
        "budgets:2:"
        in run(
            "check", "-", "--budgets", write("budgets", "\nmost crc=1%"), stdin=PROFILE, status=2
        ).errors
    )


def test_error_rates_by_simulation(tmp_path):
    assert simulation.statuses(tmp_path, 200, 300, 0.10)[1] <= 1
    assert simulation.statuses(tmp_path, 200, 2000, 0.10)[0] >= 199
    assert simulation.statuses(tmp_path, 200, 2000, 0.18)[1] > 190
