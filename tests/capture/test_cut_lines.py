"""Compact lines with the application's messages inside them, as a lock-free printer leaves them."""

import random

import pytest

from support.program import ROOT, run, write

LOG, ELF = ROOT / "samples/threads.log", ROOT / "samples/threads.elf"
PROMPT, ERASE = "\x1b[1;32muart:~$ \x1b[m", "\x1b[8D\x1b[J"

MESSAGES = {
    "zephyr": lambda chance: f"[00:00:0{chance.randrange(9)}.250,000] <inf> app: tick\r\n",
    "shell": lambda chance: f"{ERASE}[00:00:01.250,000] \x1b[0m<inf> app: tick\x1b[0m\r\n{PROMPT}",
    "redrawn prompt": lambda chance: f"{ERASE}motor: ok\r\n{PROMPT}{ERASE}{PROMPT}",
    "one word": lambda chance: f"sensor: {chance.randrange(99)} C\n",
    "three words": lambda chance: f"{chance.choice(['sensor', 'motor', 'rx_queue'])} is ok\n",
    "whole line": lambda chance: "tick\r\n",
    "minimal log": lambda chance: f"I: value {chance.randrange(99)}\n",
}


def cut(message, every, seed=1):
    """The recording with a message after about every so many characters, and some before it."""
    chance = random.Random(seed)
    before = "".join(message(chance) for _ in range(10))
    during = (
        char + (message(chance) if chance.random() < 1 / every else "") for char in LOG.read_text()
    )
    return before + "".join(during)


def assert_whole(log):
    result = run("--strict", write("uart.log", log), ELF)
    assert result.data == run(LOG, ELF).data and not result.warnings


@pytest.mark.parametrize("every", [300, 25])
@pytest.mark.parametrize("kind", MESSAGES)
def test_messages_inside_lines_cost_nothing(kind, every):
    assert_whole(cut(MESSAGES[kind], every))


@pytest.mark.parametrize("kind", ["zephyr", "shell"])
def test_messages_with_a_plain_start_may_come_at_any_rate(kind):
    assert_whole(cut(MESSAGES[kind], every=6))


def test_firmware_that_ends_our_piece_before_each_message():
    assert_whole(cut(lambda chance: f"\n{chance.randbytes(16).hex()} failed\n", every=15))


def test_messages_that_never_repeat():
    assert_whole(cut(lambda chance: f"{chance.randrange(10**6)} us\n", every=400))


def test_pieces_that_end_in_the_same_character():
    message = "motor: speed is normal\n"
    lines = LOG.read_text().splitlines(keepends=True)
    index = next(i for i, line in enumerate(lines) if "@scfw:" in line and line.count("A") > 3)
    lines[index] = lines[index].replace("A", "A" + message, 3)
    assert_whole(4 * message + "".join(lines))


def test_a_logger_with_timestamps():
    lines = cut(MESSAGES["one word"], every=100).splitlines()
    assert_whole("".join(f"[12:00:{i % 60:02}.{i:03}] {line}\n" for i, line in enumerate(lines)))


@pytest.mark.parametrize("prefixes", [["", ""], ["DEBUG: ", "[12:00:01] "]])
@pytest.mark.parametrize("kind", ["three words", "redrawn prompt"])
def test_cut_lines_that_are_logged_twice(kind, prefixes):
    lines = cut(MESSAGES[kind], every=120).splitlines()
    assert_whole("".join(f"{prefix}{line}\n" for line in lines for prefix in prefixes))


def test_a_terminal_that_wraps():
    lines = LOG.read_text().splitlines()
    assert_whole(
        "".join(f"{line[:80]}\n" + (f"{line[80:]}\n" if line[80:] else "") for line in lines)
    )


@pytest.mark.parametrize("seed", range(5))
def test_what_cannot_be_joined_is_counted_and_nothing_is_invented(seed):
    lines = cut(MESSAGES["three words"], every=60, seed=seed).splitlines(keepends=True)
    chance = random.Random(seed)
    for _ in range(3):
        del lines[chance.randrange(30, len(lines) - 30)]
    result = run(write("uart.log", "".join(lines)), ELF)
    assert not result.stacks - run(LOG, ELF).stacks
    assert f", {304 - result.stacks.total()} samples lost" in result.errors
