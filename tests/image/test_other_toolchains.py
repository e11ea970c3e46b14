"""Labels, aliases and suffixes, as start-up files, C libraries and other compilers leave them."""

import cbor2
import pytest

from support.assembler import assemble, filler, function, symbols
from support.program import collapse, dump, run, write
from support.simulation import saved_profile

THUMB = {"target": "thumbv7m-none-eabi"}


def names_at(addresses, *inputs):
    """Each address is sampled a different number of times, by which its name is found again."""
    samples = [[at] for number, at in enumerate(addresses) for _ in range(1 << number)]
    stacks = collapse(samples, *inputs).stacks
    return [
        next(name for name, count in stacks.items() if count >> number & 1)
        for number in range(len(addresses))
    ]


def owners(elf, *labels):
    found = symbols(elf)
    return names_at([found[label] & ~1 for label in labels], elf)


def test_labels_inside_a_routine_without_size():
    elf = assemble(
        ".global divide\n.thumb_func\ndivide: cbz r1, by_zero\n"
        "again: subs r0, r1\nbcs again\nloop_end: bx lr\nby_zero: bx lr\n"
        ".balign 16\nfault: b fault\n"
        ".global start\nstart: bl main\nhelper: nop\nspin: bne spin\nbx lr\n"
        "caller: bl helper\n" + function("main", "nop"),
        **THUMB,
    )
    labels = "again", "loop_end", "by_zero", "fault", "helper", "spin", "caller"
    assert owners(elf, *labels) == ["divide"] * 3 + ["fault", "helper", "helper", "caller"]
    run("check", "--max=^divide$=10%", "-", elf, stdin=dump([[0x1002]] * 100), status=1)


def test_labels_without_code_end_with_their_file():
    first = '.file "a.s"\n.global copy\n.type copy, %function\ncopy: nop\nnext: nop\n'
    elf = assemble(first, '.file "b.s"\nvector: nop\n', keeps_code=False)
    assert owners(elf, "next", "vector") == ["copy", "vector"]


def test_labels_that_compilers_make_up():
    labels = "??run_0", "??CrossCallReturnLabel_2", "$C$L1", "__arm_cp.0_1", "__tagsym$$used", "$b"
    text = "".join(f'.global "{label}"\n"{label}": nop\n' for label in ("run", *labels))
    elf = assemble(text, keeps_code=False)
    assert names_at([0x1000 + 2 * step for step in range(7)], elf) == ["run"] * 7


def weak_names(target):
    return "".join(
        f".weak {name}\n.thumb_set {name}, {target}\n" for name in ("ADC_IRQHandler", "NMI_Handler")
    )


@pytest.mark.parametrize(
    "name, declaration",
    [
        ("Default_Handler", ".global {0}"),
        ("Default_Handler", ""),
        ("Default_Handler", ".weak {0}\n.type {0}, %function"),
        ("__unhandled_user_irq", ".global {0}\n.thumb_func"),
        ("park", ".global {0}"),
        ("park", ".type {0}, %function"),
    ],
)
@pytest.mark.parametrize("size", ["", ".size {0}, . - {0}"])
def test_default_handler(name, declaration, size):
    text = f"{declaration}\n{{0}}:\nSpin: nop\nb Spin\n{size}\n".format(name)
    assert names_at([0x1002], assemble(text + weak_names(name), **THUMB)) == [name]


@pytest.mark.parametrize(
    "expected, others",
    [
        ("free", ["cfree", "__libc_free"]),
        ("memcmp", ["bcmp"]),
        ("printf", ["iprintf"]),
        ("_vfprintf_r", ["_vfiprintf_r"]),
        ("Default_Handler", ["ADC_IRQHandler"]),
    ],
)
def test_aliases_in_a_list_in_any_order(expected, others):
    lines = [f"00001000 T {name}\n" for name in (expected, *others)]
    for order in lines, lines[::-1]:
        assert names_at([0x1004], "--kallsyms", write("list", "".join(order))) == [expected]


def test_suffixes():
    expected = {
        "crc$constprop$0$isra$0": "crc",
        "_ZN3dsp3firEi$part$0": "dsp::fir(int)",
        "send$lto_priv$0": "send",
        "parse.__uniq.266042536421357843162376153401264553.llvm.17238467238467238467": "parse",
        "scale.specialized.2": "scale",
        "poll.12": "poll",
        "$Ven$TT$L$$part1": "$Ven$TT$L$$part1",
        "counterpart": "counterpart",
    }
    elf = assemble("".join(map(filler, expected)), keeps_code=False)
    assert names_at(range(0x1010, 0x1800, 0x100), elf) == list(expected.values())


def test_statics_that_llvm_has_numbered_stay_apart():
    text = '.file "ld-temp.o"\n' + filler("poll", local=True) + filler("poll.1", local=True)
    found = names_at([0x1010, 0x1110], assemble(text, keeps_code=False))
    assert found == ["poll [ld-temp.o]", "poll [poll.1]"]


def rust_build(name, units):
    sources = [
        f'.file "{unit}"\n' + filler(f"_ZN2fw3hot17h0123456789abcde{number}E", local=True)
        for number, unit in enumerate(units)
    ]
    return assemble(*sources, name=name, keeps_code=False)


@pytest.mark.parametrize("unit", ["fw.{}a51c07-cgu.0", "{}nt7ucurbfpmph1es03ytpoe0"])
def test_rust_function_is_the_same_in_each_build(unit):
    samples = [[0x1010]] * 400
    old = rust_build("old.elf", [unit.format(1), unit.format(2)])
    new = rust_build("new.elf", [unit.format(3), unit.format(4)])
    assert collapse(samples, old).text == "fw::hot 400\n"
    collapse(samples, old, "-o", "old.cbor")
    write("tagged.folded", f"fw::hot [{unit.format(1)}] 400\n")
    for baseline in "old.cbor", "tagged.folded":
        run("check", "--baseline", baseline, "-", new, stdin=dump(samples))


def test_older_saved_profile_loses_its_rust_units():
    saved = cbor2.loads(saved_profile([("app", ["fw::hot"], 1)] * 400))
    name, unit = saved["strings"].index("fw::hot"), len(saved["strings"])
    saved["strings"].append("fw.1a51c07-cgu.0")
    shows_file = 1
    saved["functions"][name] = [name, name, unit, None, shows_file]
    assert run("-", stdin=cbor2.dumps(saved)).text == "fw::hot 400\n"


@pytest.mark.parametrize("image, expected", [("app.elf", "crc"), ("/bin/app", "crc$part$0")])
def test_older_saved_profile_loses_suffixes_unless_from_perf(image, expected):
    saved = cbor2.loads(saved_profile([("app", ["crc$part$0"], 1)]))
    name = saved["strings"].index("crc$part$0")
    saved["functions"][name] = [name, name, None, len(saved["strings"]), 0]
    saved["strings"].append(image)
    assert run("-", stdin=cbor2.dumps(saved)).text == f"{expected} 1\n"


def test_doctor_on_a_machine_without_a_decoder():
    xtensa = bytearray(assemble(filler("main")).read_bytes())
    xtensa[18:20] = (94).to_bytes(2, "little")
    text = run("doctor", write("xtensa.elf", bytes(xtensa))).text
    assert "instructions is not supported" in text
    assert "debug-only" not in text and ".debug_frame" not in text
