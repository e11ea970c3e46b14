"""The rules from address to name."""

import pytest

from support.assembler import assemble, filler, function
from support.firmware import call
from support.program import collapse, write

PAIR = filler("first") + filler("second")


def names(elf, *chains, options=()):
    return [collapse([chain], elf, *options).text.rsplit(" ", 1)[0] for chain in chains]


def symbols_only(*units, **options):
    return assemble(*units, keeps_code=False, **options)


@pytest.mark.parametrize(
    "target", ["riscv32", "riscv64", "powerpc", "powerpc64le", "aarch64_be", "i386", "x86_64"]
)
def test_pc_as_it_is_and_return_address_minus_one(target):
    elf = symbols_only(PAIR, target=target)
    assert names(elf, [0x1100], [0x1100, 0x1100], [0x1200], [0]) == [
        "second",
        "first;second",
        "[unknown]",
        "nullptr",
    ]


@pytest.mark.parametrize(
    "fill", [0, 0xAAAAAAAA, 0xAAAAAAAAAAAAAAAA, 0xA5A5A5A5, 0xFFFFFFFF, 2**64 - 1]
)
def test_fill_goes_only_at_the_root(fill):
    unknown = "[unknown]" if fill else "nullptr"
    found = names(symbols_only(PAIR), [0x1110, fill, fill], [0x1110, fill, 0x1010], [fill])
    assert found == ["second", f"first;{unknown};second", unknown]


def test_address_bits():
    thumb = symbols_only(".thumb\n" + PAIR, target="thumbv7m-none-eabi")
    assert names(thumb, [0x1100, 0x1101], [0x1101]) == ["first;second", "second"]
    signed = [0x1110, 0x002A00000000_1010, 0xB4000000_00001110]
    assert names(symbols_only(PAIR, target="aarch64"), signed) == ["second;first;second"]
    xtensa = bytearray(symbols_only(PAIR, at=0x40001000).read_bytes())
    xtensa[18:20] = (94).to_bytes(2, "little")
    assert names(write("xtensa.elf", bytes(xtensa)), [0x40001110, 0x80001010]) == ["first;second"]


def test_root_at_a_first_byte():
    text = (
        function("other", "nop\nret") + function("entry", "jal leaf") + function("leaf", "nop\nret")
    )
    assert (
        names(assemble(".option norvc\n" + text), [0x100C, 0x1008], [0x100C, 0x100C])
        == ["entry;leaf"] * 2
    )


def test_which_symbol_wins():
    text = "__text_region_start:\nroutine:\n.fill 16\n$d:\n.fill 16\n"
    text += (
        function("outer", ".fill 2\nlabel:\n.fill 14\n" + filler("inner", 16) + ".fill 16")
        + ".fill 16\n"
    )
    text += ".type bare, %function\nbare:\n.fill 16\n"
    text += ".type table, %object\ntable:\n.fill 16\nlast:\n.fill 16\n"
    found = names(symbols_only(text), *([0x1004 + 16 * step] for step in range(10)))
    assert found == [
        "routine",
        "routine",
        "outer",
        "inner",
        "outer",
        "[unknown]",
        "bare",
        "[unknown]",
        "last",
        "[unknown]",
    ]


@pytest.mark.parametrize(
    "symbol, expected",
    [
        ("work.constprop.0.isra.0", "work"),
        ("work.part.1", "work"),
        ("work.cold", "work"),
        ("work.lto_priv.0", "work"),
        ("_ZN3dsp3FirIiLi8EE4stepEi.isra.0", "dsp::Fir<int, 8>::step(int)"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvC6my_app4main", "my_app::main"),
        ("_Znot_mangled", "_Znot_mangled"),
        ("a;b", "a:b"),
        ("timer 12", "timer_12"),
        ("bell\x07", "bell?"),
    ],
)
def test_spelling(symbol, expected):
    assert names(symbols_only(filler(symbol)), [0x1010]) == [expected]


def test_namesakes_clones_and_recursion():
    codec = (
        '.file "src/codec.c"\n'
        + filler("process", local=True)
        + filler("run.part.0", local=True)
        + filler("run")
    )
    elf = symbols_only(codec, '.file "net.c"\n' + filler("process", local=True))
    chain = [0x1310, 0x1010, 0x1020, 0x1110, 0x1210]
    assert names(elf, chain) == ["run;process [codec.c];process [net.c]"]
    assert names(elf, chain, options=["--raw-names"]) == ["run;run.part.0;process"]
    assert names(elf, chain, options=["--keep-recursion"]) == [
        "run;run;process [codec.c];process [codec.c];process [net.c]"
    ]


def test_dynamic_symbols_when_there_are_no_others():
    elf = assemble(function("exported", "nop\nret"), target="x86_64", flags="-shared")
    call("llvm-strip", elf)
    assert names(elf, [0x1000]) == ["exported"]
