"""Runs the commands of the manual as they are written, with a sample as uart.log and zephyr.elf."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.pages import examples
from support.program import BUILD, ROOT, parse_folded, run, write

LOG, ELF = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"
VERDICTS = (0, 1, 5)


@pytest.fixture(autouse=True)
def sample_files(in_scratch_folder):
    shutil.copy(LOG, "uart.log")
    shutil.copy(ELF, "zephyr.elf")


def commands_of(page):
    blocks = [block.replace("\\\n", "") for block in examples(page, "sh")]
    return [line for block in blocks for line in block.splitlines() if line]


def run_command(command):
    """Returns what the command prints. The log stands in for a board."""
    command = re.sub(r"--port \S+", "--listen --exec 'cat uart.log'", command)
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    shell = ["bash", "-o", "pipefail", "-c", command]
    done = subprocess.run(shell, env=environment, capture_output=True, text=True, timeout=60)
    statuses = VERDICTS if command.startswith("stackcollapse-fw check") else [0]
    assert done.returncode in statuses, f"{command}\n{done.stderr}"
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr

    files = re.findall(r"(?:-o|--junit) (\S+)", command)
    assert done.stdout or files, command
    assert all(Path(name).stat().st_size > 0 for name in files)
    return done.stdout


def run_page(page):
    """Runs its commands in order, and returns what they print."""
    commands = commands_of(page)
    assert commands
    return [run_command(command) for command in commands]


def test_readme():
    commands = commands_of("README.md")
    scripts = [command for command in commands if command.startswith("scripts/")]
    assert scripts and all(os.access(ROOT / line.split()[0], os.X_OK) for line in scripts)
    printed = [run_command(command) for command in commands if command not in scripts]
    assert parse_folded(printed[0]) == run(LOG, ELF).stacks


def test_check():
    [budgets] = [block for block in examples("docs/check.md", "") if block.startswith("max ")]
    write("budgets.txt", budgets)
    run_page("docs/check.md")
    report = Path("report.xml").read_text()
    patterns = re.findall(r"^m(?:ax|in) (\S+)=", budgets, re.MULTILINE)
    assert patterns and all(pattern in report for pattern in patterns)


def test_reports():
    rows = re.findall(r'"(.*)",\s*([\d.e-]+)', run_page("docs/reports.md")[-1])
    stacks = run(LOG, ELF).stacks
    in_main = sum(count for stack, count in stacks.items() if "main" in stack.split(";"))
    assert float(dict(rows)["main"]) == pytest.approx(in_main / stacks.total())


def test_page():
    run_page("docs/page.md")


def test_doubts():
    lines = LOG.read_text().splitlines(keepends=True)
    del lines[len(lines) // 2]
    write("uart.log", "".join(lines))
    first_doubt, _end = json.JSONDecoder().raw_decode(run_page("docs/doubts.md")[0])
    [shown] = examples("docs/doubts.md", "json")
    assert list(first_doubt) == list(json.loads(shown))


def test_inputs():
    log = LOG.read_bytes()
    third = len(log) // 3
    write("uart.log.2", log[:third])
    write("uart.log.1", log[third : 2 * third])
    write("uart.log", log[2 * third :])
    assert parse_folded(run_page("docs/inputs.md")[0]) == run(LOG, ELF).stacks


def test_freertos():
    shutil.copy(ELF, "firmware.elf")
    run_page("docs/freertos.md")


def test_annotate():
    assert "== parse_atom: " in run_page("docs/annotate.md")[1]


def test_exports():
    run_page("docs/exports.md")
    assert run("profile.script", "--no-comm").stacks == run(LOG, ELF).stacks
