"""Runs the program under test."""

import os
import re
import subprocess
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
BUILD = Path(os.environ.get("SCFW_BUILD", ROOT / "build")).absolute()
PROGRAM = BUILD / "stackcollapse-fw"
SAMPLE_LOG, SAMPLE_ELF = ROOT / "samples/controller.log", ROOT / "samples/controller.elf"
FLAMEGRAPH_PL = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SANITIZED = os.environ.get("SCFW_SANITIZED") == "ON"


@dataclass
class Result:
    status: int
    data: bytes
    errors: str

    @property
    def text(self):
        return self.data.decode()

    @property
    def stacks(self):
        return parse_folded(self.text)

    @property
    def warnings(self):
        return [line for line in self.errors.splitlines() if "stackcollapse-fw: warning:" in line]


def parse_folded(text):
    stacks = Counter()
    for line in text.splitlines():
        stack, count = line.rsplit(" ", 1)
        stacks[stack] += int(count)
    return stacks


def run(*arguments, status=0, stdin=b"", **options):
    """`status` is the exit status that must result, or None for any of the documented ones."""
    command = [str(word) for word in (PROGRAM, *arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120, **options)
    errors = done.stderr.decode()
    assert "Sanitizer" not in errors and "runtime error" not in errors, errors
    assert done.returncode in (range(6) if status is None else [status]), errors
    return Result(done.returncode, done.stdout, errors)


def start(*arguments, **options):
    """For a test that acts while the program runs; `finish` gives its result."""
    command = [str(word) for word in (PROGRAM, *arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, **{**pipes, **options})


def finish(process, status=0):
    try:
        data, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode == status and b"Sanitizer" not in errors, errors
    return Result(status, data, errors.decode())


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def write(name, content):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def words_of(samples):
    return [word for sample in samples for word in (len(sample), *sample)]


def dump_lines(samples, digits=16):
    words = words_of(samples)
    return [f"Perf buf length {len(words)}"] + [f"{word:0{digits}x}" for word in words]


def dump(samples):
    return "".join(line + "\n" for line in dump_lines(samples)).encode()


def collapse(samples, *arguments, **options):
    return run("-", *arguments, stdin=dump(samples), **options)


def script_chains(text):
    """Each sample of --format script: its thread, and (address, name) from the leaf."""
    for block in filter(None, text.split("\n\n")):
        header, *lines = block.splitlines()
        if header.endswith(" copy=1"):
            continue
        frames = [line.strip().rsplit(" (", 1)[0].split(" ", 1) for line in lines]
        yield re.split(r" [\d/]+ \[", header)[0], [
            (int(at, 16), name.rsplit("+0x", 1)[0]) for at, name in frames
        ]
