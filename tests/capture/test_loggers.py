"""No logger's decoration, and no foreign text, changes a result."""

import datetime
import random

import pytest

from support import toy
from support.program import dump, dump_lines, run, write

SAMPLES = toy.samples(120)
EXPECTED = toy.folded(SAMPLES)
PROMPT = "\x1b[1;32muart:~$ \x1b[m\x1b[8D\x1b[J"


def clock(number):
    return datetime.datetime(2025, 12, 31, 23, 59, 50) + datetime.timedelta(
        milliseconds=37 * number
    )


DECORATIONS = {
    "none": lambda n, line: line,
    "minicom": lambda n, line: f"[{clock(n):%F %T.%f}] {line}",
    "syslog": lambda n, line: f"{clock(n):%a %b %e %T} rig tio[812]: {line}",
    "growing": lambda n, line: f"[{n * 0.37:8.3f}] {line}",
    "platformio": lambda n, line: f"{clock(n):%T.%f} > {line}\n",
    "rtt": lambda n, line: f"00> {line}\n00> ",
    "twister": lambda n, line: f"DEBUG: #: {line} ",
    "actions": lambda n, line: f"{clock(n):%FT%T.%f}0Z {line}",
    "suffix": lambda n, line: f"{line} | dut=3 t={n}",
    "varying suffix": lambda n, line: f"{line} ; {['ok', 'late by far', 'x'][n % 3]}",
    "varying names": lambda n, line: f"[{['main', 'rx', 'worker'][n % 3]}] {line}",
    "hex counter": lambda n, line: f"{n * 0x1235 + 0xAB000000:08x}: {line}",
    "wide hex counter": lambda n, line: f"{n:016x} {line}",
    "csv": lambda n, line: f'{n},"rx","{line}"',
    "json": lambda n, line: f'{{"t": {n}.5, "line": "{line}\\r\\n"}}',
    "glued": lambda n, line: f"data{line}",
    "prompt": lambda n, line: PROMPT * (n % 5 == 0) + line,
    "bare prompt": lambda n, line: "rtt:~$ " * (n % 5 == 0) + line,
    "pictures": lambda n, line: PROMPT.replace("\x1b", "\u241b") * (n % 3 == 0) + line + "\u240d",
    "colour": lambda n, line: f"\x1b[3{n % 7}m{line}\x1b[0m",
    "person": lambda n, line: " " * (n % 4) + (line if " " in line else "0x" + line.upper()),
}
FOREIGN = [
    "<inf> app: value 0000000080000510",
    "<inf> app: 00000003",
    "--- 0x400556d5: strlen in ROM",
    "0000000080000510 is the address",
    "dead beef",
    "crc=0000000000000002",
]


def assert_clean(log, elf):
    result = run("--strict", "--keep-recursion", write("uart.log", log), elf)
    assert (result.stacks, result.warnings) == (EXPECTED, [])


def decorated(lines, *names):
    for name in names:
        lines = [DECORATIONS[name](number, line) for number, line in enumerate(lines)]
    return "\r\n".join(lines) + "\r\n"


@pytest.mark.parametrize("digits", [16, 8])
@pytest.mark.parametrize("name", DECORATIONS)
def test_decoration(toy_elf, name, digits):
    if (name, digits) != ("glued", 8):
        assert_clean(decorated(["booted", *dump_lines(SAMPLES, digits), "bye"], name), toy_elf)
    else:
        result = run("-", toy_elf, stdin=decorated(dump_lines(SAMPLES, 8), name).encode())
        assert not result.stacks and "missing" in result.errors


@pytest.mark.parametrize("seed", range(20))
def test_stacked_decorations_with_foreign_lines(toy_elf, seed):
    chance = random.Random(seed)
    names = chance.sample(
        ["minicom", "syslog", "growing", "twister", "actions", "suffix", "csv", "colour"], seed % 4
    )
    lines = []
    for line in dump_lines(SAMPLES, chance.choice([8, 16])):
        lines += [line] + chance.sample(FOREIGN, chance.choice([0, 0, 0, 1, 3]))
    assert_clean(decorated(lines, *names), toy_elf)


@pytest.mark.parametrize("ending", ["\n", "\r", "\r\n", "\r\r\n", "\n\r", "\n\n", "\r\0"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_line_ends_and_encodings(toy_elf, ending, encoding):
    assert_clean(ending.join(dump_lines(SAMPLES)).encode(encoding), toy_elf)


@pytest.mark.parametrize("name", ["none", "minicom", "suffix"])
@pytest.mark.parametrize("text", ["raw 291\n", "battery low\n", "12 ticks\n", "x\ny\n", "*"])
def test_foreign_text_at_every_place_in_a_word(toy_elf, text, name):
    lines = dump_lines(SAMPLES)
    for cut in range(1, 16 + ("\n" in text)):
        number = 400 + 7 * cut
        lines[number] = lines[number][:cut] + text + lines[number][cut:]
    assert_clean(decorated("\n".join(lines).split("\n"), name), toy_elf)


@pytest.mark.parametrize("cut", range(1, 20))
def test_foreign_text_in_the_length_line(toy_elf, cut):
    log = dump(SAMPLES)
    assert_clean(log[:cut] + b"raw 7\n" + log[cut:], toy_elf)


def test_gitlab_continues_lines(toy_elf):
    stamp = "2026-01-21T09:47:05.094269Z 01O"
    pieces = [
        f"{stamp} {line[:n % 19]}\n{stamp}+{line[n % 19:]}\n"
        for n, line in enumerate(dump_lines(SAMPLES))
    ]
    assert_clean("".join(pieces), toy_elf)


def test_noise_longer_than_the_line_limit_is_skipped(toy_elf):
    noise = bytes(random.Random(1).choices(range(128, 256), k=3 << 20))
    lines = [line.encode() for line in dump_lines(SAMPLES)]
    assert_clean(b"\n".join([noise, *lines[:300], noise, *lines[300:]]), toy_elf)


@pytest.mark.parametrize(
    "choice, parts", [([], [0, 1, 2]), (["--dump", "2"], [1]), (["--dump=last"], [2])]
)
def test_choice_of_dump_from_a_pipe(toy_elf, choice, parts):
    dumps = [toy.samples(1500, seed) for seed in range(3)]
    result = run("-", toy_elf, *choice, stdin=b"uart:~$ perf printbuf\n".join(map(dump, dumps)))
    assert result.stacks == toy.folded(chain for part in parts for chain in dumps[part])
