import gzip
import os
import resource
import subprocess
from pathlib import Path

import pytest

from support.firmware import call
from support.program import PROGRAM, ROOT, SAMPLE_ELF, SAMPLE_LOG, run, write

SAMPLE = [SAMPLE_LOG, SAMPLE_ELF]


def converted(*options):
    call("riscv64-unknown-elf-objcopy", *options, SAMPLE_ELF, "bad")


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: None, "No such file"),
        (lambda: converted("-O", "ihex"), "hex image"),
        (lambda: converted("-O", "srec"), "hex image"),
        (lambda: converted("-O", "binary"), ".bin image"),
        (lambda: converted("--strip-all"), "stripped"),
        (lambda: write("bad", SAMPLE_ELF.read_bytes()[:-1]), "cut off"),
        (lambda: write("bad", SAMPLE_ELF.read_bytes()[:20]), "cut off"),
        (lambda: write("bad", "*** Booting ***\nuart:~$ perf printbuf\n"), "no dump"),
        (lambda: write("bad", ""), "empty"),
        (lambda: write("bad", gzip.compress(b"x")), "zcat"),
        (lambda: os.mkdir("bad"), "directory"),
    ],
)
def test_an_unusable_file_gets_one_line(make, cause):
    make()
    result = run(SAMPLE_LOG, "bad", status=3)
    (line,) = result.errors.splitlines()
    assert "bad: " in line and cause in line and "; " in line and not result.data


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        [SAMPLE_LOG],
        [SAMPLE_ELF],
        ["-", "-"],
        [*SAMPLE, "--comp"],
        [*SAMPLE, "-x"],
        [*SAMPLE, "--dump"],
        [*SAMPLE, "--dump=0"],
        [*SAMPLE, "--strict=1"],
        [*SAMPLE, "--format=png"],
        [*SAMPLE, "--focus=("],
        [*SAMPLE, "--compat", "--inline"],
        ["doctor", SAMPLE_ELF, "--strict"],
    ],
)
def test_wrong_usage(arguments):
    assert len(run(*arguments, status=2).errors.splitlines()) == 1


def test_order_is_free_and_captures_add_up():
    once = run(*SAMPLE).stacks
    twice = run("-", SAMPLE_LOG, "-q", SAMPLE_LOG, stdin=SAMPLE_ELF.read_bytes())
    assert (twice.stacks, twice.errors) == (once + once, "")
    assert twice.data.splitlines() == sorted(twice.data.splitlines())


def test_summary_is_one_line():
    result = run(*SAMPLE)
    counts = f"{result.stacks.total()} samples, {len(result.stacks)} distinct stacks"
    assert result.errors == f"stackcollapse-fw: {counts}, 0.0% unknown frames\n"


def test_a_failure_keeps_the_old_output():
    def tiny_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    write("out", "old")
    run(*SAMPLE, "-o", "out", "--dump", 2, status=3)
    assert "out: cannot write" in run(*SAMPLE, "-oout", status=3, preexec_fn=tiny_disk).errors
    assert "free some space" in run(*SAMPLE, "-o", "/dev/full", status=3).errors
    assert os.listdir() == ["out"] and Path("out").read_text() == "old"


def test_output_follows_a_link_and_spares_the_inputs():
    write("real", "old").chmod(0o640)
    os.symlink("real", "link")
    run(*SAMPLE, "-o", "link")
    assert (
        Path("real").read_bytes() == run(*SAMPLE).data and os.stat("real").st_mode & 0o777 == 0o640
    )
    run(write("log", SAMPLE_LOG.read_bytes()), SAMPLE_ELF, "-o", "log", status=2)
    assert Path("log").read_bytes() == SAMPLE_LOG.read_bytes()


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PROGRAM, *SAMPLE], stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_every_option_is_in_the_manual():
    manual = (ROOT / "docs/stackcollapse-fw.1").read_text().replace("\\-", "-")
    commands = [line.split()[1] for line in run("--help").text.split("\n\n")[0].splitlines()[2:]]
    helps = "".join(
        run(*command, "--help").text for command in [[], *([each] for each in commands)]
    )
    options = {word.strip(",;.") for word in helps.split() if word.startswith("--")}
    assert len(options) > 20 and {option for option in options if option not in manual} == set()
