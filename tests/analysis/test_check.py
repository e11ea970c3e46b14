import random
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


def test_many_budgets_count_what_each_counts_alone():
    """More budgets than are matched in one pass, of every form that is matched in its own way."""
    chance = random.Random(1)
    modules = ["net", "usb", "fs", "net_if", "op[]"]
    functions = [f"{module}_{number}" for module in modules for number in range(30)]
    frames = [*functions, "twin [a.c]", "twin [b.c]", "[unknown]", "[unknown]"]
    stacks = {
        tuple(chance.choices(frames, k=chance.randint(1, 6))): chance.randint(1, 50)
        for _ in range(800)
    }
    forms = ["^{0}$", "{0}", "^{0}", "{0}$", "{2}_.*", "^({0}|{1})$", "{0}|{1}|^twin$", "_|{0}"]
    forms += ["^({2}|fs)_[12]+$", "^[a-m]|{0}", ".*{0}.?$", r"b\.c|{0}", "^({2}_)+.*7"]
    patterns = [
        forms[number % len(forms)].format(
            *map(re.escape, [*chance.sample(functions, 2), chance.choice(modules)])
        )
        for number in range(1100)
    ]
    expected = []
    for pattern in patterns:
        search = re.compile(pattern).search
        matching = {name for name in frames if search(name) or search(name.split(" ")[0])}
        missed = [stack for stack in stacks if matching.isdisjoint(stack)]
        hits = sum(stacks.values()) - sum(stacks[stack] for stack in missed)
        unknown = sum(stacks[stack] for stack in missed if "[unknown]" in stack)
        expected.append((pattern, hits, unknown))

    profile = write("profile", "".join(f"{';'.join(s)} {n}\n" for s, n in stacks.items()))
    budgets = write("budgets", "".join(f"max {pattern}=100%\n" for pattern in patterns))
    findings = re.findall(
        r"^PASS +max (.*)=100%: \S+ \((\d+) of .*?(?:with (\d+) lost.*)?$",
        run("check", profile, "--budgets", budgets).text,
        re.MULTILINE,
    )
    assert [(name, int(hits), int(unknown or 0)) for name, hits, unknown in findings] == expected


def test_the_first_of_many_patterns_that_names_no_function_is_reported():
    patterns = ["crc", "^prepare_memory$"] * 600 + ["renamed", "removed"]
    budgets = write("budgets", "".join(f"max {pattern}=100%\n" for pattern in patterns))
    result = run("check", SAMPLE_LOG, SAMPLE_ELF, "--budgets", budgets, status=2)
    assert '"renamed" matches no function in the ELF' in result.errors


@simulation.in_one_build
def test_error_rates_by_simulation(tmp_path):
    assert simulation.statuses(tmp_path, 200, 300, 0.10)[1] <= 1
    assert simulation.statuses(tmp_path, 200, 2000, 0.10)[0] >= 199
    assert simulation.statuses(tmp_path, 200, 2000, 0.18)[1] > 190
