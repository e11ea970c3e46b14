import random

import pytest

from support import variants
from support.assembler import assemble, function, symbols
from support.firmware import build_sample
from support.program import SAMPLE_ELF, SAMPLE_LOG, collapse, dump, dump_lines, run, write

CALLS = {
    "riscv32": ("call {}", "nop", "ret"),
    "aarch64": ("bl {}", "nop", "ret"),
    "armv7a-none-eabi": ("bl {}", "nop", "bx lr"),
    "thumbv7m-none-eabi": ("bl {}", "nop.w", "bx lr"),
    "i386": ("call {}", "mov $1, %eax", "ret"),
    "x86_64": ("call {}", "mov $1, %eax", "ret"),
}


def ladder(target, padding=0, name="image.elf"):
    """Functions that each call the next, and the stacks that they can produce."""
    call, work, leave = CALLS[target]
    text = function("start", f"{work}\n" * padding + leave)
    for step in range(10):
        body = [f"pc{step}:", work, work, call.format(f"f{step + 1}"), f"back{step}:", work, leave]
        text += function(f"f{step}", "\n".join(body))
    elf = assemble(text + function("f10", leave), target=target, name=name)
    at = symbols(elf)
    return elf, [
        [at[f"pc{depth}"]] + [at[f"back{step}"] for step in reversed(range(depth))]
        for depth in range(10)
    ]


@pytest.mark.parametrize("target", CALLS)
def test_each_instruction_set(target):
    elf, samples = ladder(target)
    stale, _ = ladder(target, 1, "stale.elf")
    assert collapse(samples, elf).warnings == []
    refusal = collapse(samples, stale, status=4)
    assert "9 of 9 distinct return addresses follow no call" in refusal.errors and not refusal.data
    assert not collapse(samples, stale, "--format=script", status=4).data
    for option in ("--force", "--compat"):
        assert "does not match" in collapse(samples, stale, option).warnings[0]


def test_a_right_elf_survives_odd_stacks():
    elf, samples = ladder("thumbv7m-none-eabi")
    at, chance = symbols(elf), random.Random(1)
    returns = samples[-1][1:]
    scanned = [
        chain[:1] + [word for each in chain[1:] for word in (chance.choice(returns), each)]
        for chain in samples
    ]
    in_rom = [[0x10000000 + 2 * step, *chain[1:]] for step, chain in enumerate(samples)]
    interrupted = [[at["pc9"], 0xFFFFFFFD, *chain] for chain in samples]
    entry_roots = [chain + [at[f"f{step}"] | 1] for step, chain in enumerate(samples)]
    one_miss = samples + [[at["pc3"], at["back2"] + 4]]
    for odd in (scanned, in_rom, interrupted, entry_roots, one_miss):
        assert "match" not in collapse(odd, elf).errors


def test_a_function_start_inside_a_chain_is_no_exit_routine():
    """Where a function has grown, its return address can be the next one's start in a stale ELF."""
    elf, samples = ladder("aarch64")
    at = symbols(elf)
    grown = {at[f"back{step}"]: at[f"f{step + 1}"] for step in (1, 3, 6)}
    chain = [grown.get(address, address) for address in samples[-1]]
    assert "3 of 9 distinct return addresses" in collapse([chain], elf, status=4).errors


def test_an_elf_that_holds_nothing():
    elf, samples = ladder("riscv32")
    moved = [[address + 0x100000 for address in chain] for chain in samples]
    assert "outside its code" in collapse(moved, elf, status=4).errors


def test_without_code_it_says_so(toy_elf):
    assert "could not be checked" in collapse([[0x80000010]], toy_elf).errors


def test_each_dump_is_judged_by_itself():
    elf, samples = ladder("aarch64")
    log = write("uart.log", dump(ladder("aarch64", 1, "old.elf")[1]) + dump(samples))
    assert "dump 2 fits, so choose with --dump 2" in run(log, elf, status=4).errors
    assert run(log, elf, "--dump", 2).stacks.total() == 10


def test_the_sample_against_another_build(tmp_path):
    assert "flashed" in run(SAMPLE_LOG, build_sample(tmp_path, "-O1"), status=4).errors


@pytest.mark.parametrize("seed", range(30))
def test_runs_of_lost_lines_print_only_recorded_stacks(seed):
    chance, lines = random.Random(seed), SAMPLE_LOG.read_text().splitlines()
    for _ in range(12):
        start = chance.randrange(1, len(lines) - 30)
        del lines[start : start + chance.choice([7, 8, 16, chance.randint(1, 25)])]
    result = run("-", SAMPLE_ELF, stdin="\n".join(lines).encode())
    assert set(result.stacks) <= set(run(SAMPLE_LOG, SAMPLE_ELF).stacks)
    assert result.stacks.total() > 420 and "lost" in result.errors


def test_a_spliced_sample_is_dropped():
    elf, samples = ladder("x86_64")
    lines = dump_lines([samples[4], samples[9][:-1], samples[2]])
    result = run("-", elf, stdin="\n".join(lines[:3] + lines[13:]).encode())
    assert result.stacks == {"f0;f1;f2": 1} and "dropped 1 spliced sample" in result.errors


def test_error_rates_on_rebuilt_firmware(tmp_path):
    builds = variants.make_builds("rv32", "parser", 6, tmp_path)
    outcome = variants.measure(builds)
    assert outcome.refused_right == outcome.doubted_right == 0
    assert outcome.caught == outcome.harmful > 0


def test_a_late_edit_shows_by_few_addresses_in_many_samples():
    elf, samples = ladder("aarch64")
    at = symbols(elf)
    moved = {at[f"back{step}"]: at[f"back{step}"] - 8 for step in (7, 8)}
    chain = [moved.get(address, address) for address in samples[-1]]
    assert "match" not in collapse(samples * 9 + [chain], elf).errors
    assert "2 of 11 distinct return" in collapse(samples * 9 + [chain] * 9, elf, status=4).errors


def test_one_return_address_that_keeps_missing_its_call():
    elf, samples = ladder("aarch64")
    back = symbols(elf)["back4"]
    chains = [[address - 8 if address == back else address for address in each] for each in samples]
    assert "1 of 9 distinct return" in collapse(chains * 9, elf, status=4).errors
