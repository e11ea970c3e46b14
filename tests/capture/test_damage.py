"""A damaged dump keeps its whole samples, invents none, and reports the loss."""

import random
import struct

import pytest

from support import toy
from support.program import dump, dump_lines, run, words_of, write

SAMPLES = toy.samples(80)
EXPECTED = toy.folded(SAMPLES)
STARTS = [1 + len(words_of(SAMPLES[:number])) for number in range(len(SAMPLES) + 1)]


def read(lines, elf, *options, status=0):
    return run(write("uart.log", "\n".join(lines) + "\n"), elf, *options, status=status)


def without(number):
    return toy.folded(SAMPLES[:number] + SAMPLES[number + 1 :])


@pytest.mark.parametrize("number", [0, 30, 79])
@pytest.mark.parametrize("offset", [0, 1, 2])
@pytest.mark.parametrize("garbled", [[], ["00000000800?0110"], ["000000080000110"]])
def test_one_bad_word_costs_one_sample(toy_elf, number, offset, garbled):
    lines = dump_lines(SAMPLES)
    lines[STARTS[number] + offset : STARTS[number] + offset + 1] = garbled
    result = read(lines, toy_elf)
    assert result.stacks == without(number)
    assert any(f"uart.log:{STARTS[number] + extra}:" in result.warnings[0] for extra in (1, 2))
    assert "1 sample lost" in result.errors.splitlines()[-1]
    assert read(lines, toy_elf, "--strict", status=3).data == b""


@pytest.mark.parametrize("change", [-1, 1, len(SAMPLES[31]) + 1])
def test_a_changed_count_invents_nothing(toy_elf, change):
    lines = dump_lines(SAMPLES)
    lines[STARTS[30]] = f"{len(SAMPLES[30]) + change:016x}"
    result = read(lines, toy_elf)
    assert result.stacks == without(30) and result.warnings


@pytest.mark.parametrize("kept", [0, 5, 16])
def test_cut_off(toy_elf, kept):
    result = run("-", toy_elf, stdin=dump(SAMPLES)[: 20 + 17 * STARTS[50] + kept])
    assert result.stacks == toy.folded(SAMPLES[:50])
    assert "words missing" in result.errors


@pytest.mark.parametrize("seed", range(40))
def test_random_line_loss(toy_elf, seed):
    chance, lines = random.Random(seed), dump_lines(SAMPLES)
    lost = set(chance.sample(range(1, len(lines)), chance.randint(1, 8)))
    result = read([line for number, line in enumerate(lines) if number not in lost], toy_elf)
    untouched = [
        chain
        for n, chain in enumerate(SAMPLES)
        if not lost & set(range(STARTS[n], STARTS[n + 1] + 1))
    ]
    assert toy.folded(untouched) <= result.stacks <= EXPECTED
    assert f"{len(lost)} of its {len(lines) - 1} words missing" in result.errors


def test_a_possible_splice_is_named(toy_elf):
    lines = dump_lines([[toy.inside(n), toy.inside(n + 1), toy.inside(0)] for n in (1, 3, 5)])
    assert "spliced" in read(lines[:3] + lines[7:], toy_elf).errors


@pytest.mark.parametrize(
    "around",
    [("", ""), ("--- APP PERF START ---", "--- APP PERF END ---"), ("00000004", "prof: end")],
)
def test_words_without_a_length_line(toy_elf, around):
    result = read([around[0], *dump_lines(SAMPLES)[1:], around[1]], toy_elf)
    assert result.stacks == EXPECTED
    assert 'no "Perf buf length"' in result.warnings[0]


def test_scrollback_that_starts_inside_a_sample(toy_elf):
    lines = [f"[12:00:{n % 60:02}] {line}" for n, line in enumerate(dump_lines(SAMPLES))]
    assert read(lines[STARTS[9] + 2 :], toy_elf).stacks == toy.folded(SAMPLES[10:])


def test_leftovers_before_a_dump_are_no_loss(toy_elf):
    result = read(dump_lines(toy.samples(50, 9))[-100:] + dump_lines(SAMPLES), toy_elf, "--strict")
    assert result.stacks == EXPECTED
    assert "uart.log:1: skipped 100 leftover words" in result.warnings[0]


def test_reboot_in_the_middle_of_a_dump(toy_elf):
    lines = dump_lines(SAMPLES)
    result = read(lines[: STARTS[20] + 2] + ["*** Booting Zephyr OS ***"] + lines, toy_elf)
    assert result.stacks == EXPECTED + toy.folded(SAMPLES[:20])


def test_damage_in_a_dump_too_long_to_hold(toy_elf):
    lines = dump_lines(SAMPLES * 1200)
    del lines[1 + 700 * len(words_of(SAMPLES)) + 1]
    assert read(lines, toy_elf).stacks == toy.folded((SAMPLES * 1200)[1:])


@pytest.mark.parametrize("order, size", [("<", 4), (">", 4), ("<", 8)])
def test_binary_copy_of_the_buffer(toy_elf, order, size):
    words = words_of(SAMPLES)
    header = struct.pack(f"{order}IIHHIII", 0x77666373, 0x88999C8C, 1, size, 2000, len(words), 0)
    memory = bytes(64) + header + b"".join(word.to_bytes(size, "big") for word in words)
    assert run("--strict", write("ram.bin", memory + bytes(99)), toy_elf).stacks == EXPECTED
    assert run(write("ram.bin", memory[:-1]), toy_elf).stacks == without(79)
