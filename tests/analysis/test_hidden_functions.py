"""A budget never passes because its function cannot be shown."""

import re
from pathlib import Path

import cbor2
import pytest

from support.assembler import assemble, filler, function, symbols
from support.firmware import call
from support.program import ROOT, SAMPLE_ELF, SAMPLE_LOG, dump, run, write

PASS, FAIL, REFUSED, UNDECIDED = 0, 1, 2, 5
THREADS = [ROOT / "samples/threads.log", ROOT / "samples/threads.elf"]

SOURCE = """
#define APART __attribute__((noinline))
volatile int v;
APART void crc_rx(void) { v = v * 9 + 1; }
APART void crc_tx(void) { v = v * 9 + 1; }
APART void copy(void) { v = v * 5 + 2; }
void move(void) __attribute__((alias("copy")));
APART void default_handler(void) { v = v * 3 + 7; }
void uart_handler(void) __attribute__((weak, alias("default_handler")));
#define INLINED __attribute__((always_inline))
INLINED void both(void) { __asm__ volatile("wfe" ::: "memory"); }
static inline INLINED void only(void) { __asm__ volatile("nop; nop" ::: "memory"); }
APART void holder(void) { both(); __asm__ volatile("sev"); }
APART void holder_2(void) { only(); }
APART void wrapper(void) { copy(); }
"""


def build(folder, name, *flags, source=SOURCE, fold="all"):
    unit, elf = folder / f"{name}.o", folder / f"{name}.elf"
    options = [
        "--target=thumbv7m-none-eabi",
        "-O2",
        "-fomit-frame-pointer",
        "-ffunction-sections",
        "-c",
        "-xc",
        "-",
    ]
    call("clang", *options, *flags, "-o", unit, input=source)
    call("ld.lld", f"--icf={fold}", "-e", "0", unit, "-o", elf)
    return elf


@pytest.fixture(scope="module")
def elves(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hidden")
    return {
        "debug": build(folder, "debug", "-g"),
        "plain": build(folder, "plain"),
        "unfolded": build(folder, "unfolded", "-g", fold="none"),
    }


def capture(elf, *places, name="uart.log"):
    """300 samples at each function's start, or at (function, offset)."""
    starts = symbols(elf)
    places = [(place, 0) if isinstance(place, str) else place for place in places]
    return write(name, dump([[(starts[at] & ~1) + offset] for at, offset in places] * 300))


def verdicts(log, elf, budgets, saved="saved.cbor"):
    """The same from the capture and from the profile saved from it."""
    run(log, elf, "-o", saved)
    found = [run("check", log, elf, budget, status=None).status for budget in budgets]
    assert found == [run("check", saved, budget, status=None).status for budget in budgets]
    return dict(zip(budgets, found))


def expect(log, elf, expected):
    assert verdicts(log, elf, list(expected)) == expected


@pytest.mark.parametrize("build_name", ["debug", "plain"])
def test_folded_functions(elves, build_name):
    elf = elves[build_name]
    expected = {"--min=^crc_(rx|tx)$=90%": PASS, "--max=^copy$=10%": PASS}
    for twin in "crc_rx", "crc_tx":
        expected |= {f"--max=^{twin}$=10%": FAIL, f"--min=^{twin}$=90%": UNDECIDED}
    expect(capture(elf, "crc_rx"), elf, expected)


def test_the_report_names_the_other_function(elves):
    inputs = [capture(elves["debug"], "crc_rx"), elves["debug"]]
    assert "shown as crc_rx" in run("check", *inputs, "--max=crc_tx=1%", status=FAIL).text
    assert "from crc_tx" in run("check", *inputs, "--min=crc_rx=9%", status=UNDECIDED).text


@pytest.mark.parametrize("build_name, minimum", [("debug", PASS), ("plain", UNDECIDED)])
def test_aliases(elves, build_name, minimum):
    elf = elves[build_name]
    expected = {f"--max=^{name}$=10%": FAIL for name in ["copy", "move", "uart_handler"]}
    expected |= {"--min=^move$=40%": minimum, "--min=uart_handler=40%": PASS}
    expect(capture(elf, "copy", "default_handler"), elf, expected)


def test_inlined_copies(elves):
    elf = elves["debug"]
    expected = {"--max=^both$=40%": FAIL, "--max=^both$=60%": PASS, "--min=^both$=40%": PASS}
    expected |= {"--max=^only$=10%": PASS, "--min=^only$=10%": FAIL}
    expect(capture(elf, "holder", ("holder_2", 4)), elf, expected)
    expect(capture(elf, "holder_2"), elf, {"--max=^only$=10%": FAIL})


def test_without_debug_information_an_inlined_function_is_refused(elves):
    elf = elves["plain"]
    result = run("check", capture(elf, "holder_2"), elf, "--max=^only$=10%", status=REFUSED)
    assert "-g" in result.errors


def test_a_function_that_is_one_jump(elves):
    elf = elves["debug"]
    expect(capture(elf, "copy"), elf, {"--max=wrapper=10%": UNDECIDED, "--min=copy=90%": PASS})


def test_folded_text_with_its_elf(elves):
    def status(text, budget):
        return run("check", "-", elves["debug"], budget, stdin=text, status=None).status

    assert status(b"main;copy 300\n", "--max=^move$=10%") == FAIL
    assert status(b"main;holder 300\n", "--max=^both$=10%") == UNDECIDED
    assert status(b"main;holder 300\nmain;holder_2;only 1\n", "--max=^both$=10%") == PASS


def test_a_released_saved_profile_with_its_elf(elves):
    elf = elves["debug"]
    saved = cbor2.loads(run(capture(elf, "crc_rx", "holder"), elf, "--format=cbor").data)
    for key in "other_names", "recordings", "checksum":
        del saved[key]
    old = write("old.cbor", cbor2.dumps(saved))
    run("check", old, "--max=^both$=10%", status=FAIL)
    run("check", old, elf, "--max=crc_tx=10%", status=FAIL)
    assert "give the ELF" in run("check", old, "--max=crc_tx=10%", status=None).errors


def test_labels_and_second_entries():
    nops = ".rept 16\nnop\n.endr\n"
    inner = function("__adddf3", ".globl __aeabi_dadd\n__aeabi_dadd:\n" + nops)
    elf = assemble(
        function("__aeabi_dsub", nops + inner)
        + function("memmove", f"{nops}.globl forward\nforward:\n{nops}.globl again\nagain:\n{nops}")
    )
    expected = {"--max=^__aeabi_dadd$=10%": FAIL, "--min=^__aeabi_dadd$=90%": PASS}
    expected |= {"--max=^__adddf3$=10%": FAIL, "--max=dsub=10%": FAIL, "--min=dsub=9%": UNDECIDED}
    expect(capture(elf, ("__adddf3", 4)), elf, expected)
    expected = {"--max=forward=40%": FAIL, "--max=forward=60%": PASS, "--max=again=5%": PASS}
    expect(capture(elf, "memmove", ("forward", 8)), elf, expected)


def test_clones_and_mangled_names():
    alias = ".globl other\n.set other, work\n"
    names = ["work.part.0", "_ZN3dsp3firEi", "_ZN3dsp3firEi.isra.0"]
    elf = assemble(filler("work") + alias + "".join(filler(name, local=True) for name in names))
    expected = {"--max=^_ZN3dsp3firEi$=10%": FAIL, "--max=dsp::fir(int)=10%": FAIL}
    expected |= {"--max=isr=10%": REFUSED, "--max=^work$=10%": FAIL, "--max=other=10%": UNDECIDED}
    log = capture(elf, "work.part.0", "_ZN3dsp3firEi.isra.0")
    expect(log, elf, expected)
    run("check", log, elf, "--raw-names", "--max=^_ZN3dsp3firEi$=10%", status=FAIL)


def test_what_gcc_folds_and_inlines(tmp_path):
    source = """
    volatile int v;
    namespace dsp {
    static inline __attribute__((always_inline, used)) void fir(int) { asm("nop"); }
    }
    extern "C" {
    static __attribute__((noinline)) void one(void) { v = v * 7 + 1; }
    static __attribute__((noinline)) void two(void) { v = v * 7 + 1; }
    void holder(void) { dsp::fir(1); }
    void start(void) { one(); two(); v++; }
    }"""
    elf = tmp_path / "gcc.elf"
    options = "-mthumb -mcpu=cortex-m3 -Os -g -nostdlib -fno-exceptions -e start -xc++ -".split()
    call("arm-none-eabi-gcc", *options, "-o", elf, input=source)
    expected = {"--max=^two$=10%": FAIL, "--min=^one$=10%": UNDECIDED}
    expect(capture(elf, "one", "holder"), elf, expected | {"--max=dsp::fir(int)=10%": FAIL})


def test_max_stack_hides_nothing():
    whole = run("check", SAMPLE_LOG, SAMPLE_ELF, "--max=send_telemetry=5%", status=FAIL).text
    cut = run(
        "check", SAMPLE_LOG, SAMPLE_ELF, "--max=send_telemetry=5%", "--max-stack=1", status=FAIL
    )
    assert cut.text == whole
    before = write("before", "a;leaf 800\nb;leaf 200\n")
    after = b"a;leaf 200\nb;leaf 800\n"
    run("check", "--baseline", before, "-", "--max-stack=1", stdin=after, status=FAIL)


def test_budgets_for_our_own_frames():
    in_handlers = sum(run(*THREADS, "--thread=[interrupt]").stacks.values())
    report = run("check", *THREADS, "--max=[interrupt]=1%", status=FAIL).text
    assert int(re.search(r"\((\d+) of", report)[1]) == in_handlers
    run("check", SAMPLE_LOG, SAMPLE_ELF, "--max=[unknown]=5%")
    run("check", SAMPLE_LOG, SAMPLE_ELF, "--max=[interrupt]=5%", status=REFUSED)


@pytest.mark.parametrize("old, new", [("unfolded", "debug"), ("debug", "unfolded")])
def test_a_baseline_that_was_folded_otherwise(elves, old, new):
    for name in old, new:
        run(capture(elves[name], "crc_rx", "crc_tx", "copy"), elves[name], "-o", f"{name}.cbor")
    run("check", "--baseline", f"{old}.cbor", f"{new}.cbor")
    run("diff", f"{old}.cbor", f"{new}.cbor", "-o", "diff.folded")
    assert Path("diff.folded").read_text() == "copy 300 300\ncrc_rx 600 600\n"


@pytest.mark.parametrize("shown", ["copy", "move"])
def test_a_baseline_that_shows_another_alias(elves, shown):
    inputs = [capture(elves["debug"], "copy", "holder"), elves["debug"]]
    run("check", "--baseline", write("same", f"{shown} 500\nholder 500\n"), *inputs)
    run("check", "--baseline", write("less", f"{shown} 200\nholder 800\n"), *inputs, status=FAIL)


def test_a_missing_dwo_file_is_warned_of(tmp_path):
    elf = build(tmp_path, "split", "-g", "-gsplit-dwarf")
    inputs = ["check", capture(elf, "holder"), elf, "--max=^both$=10%"]
    assert not run(*inputs, status=FAIL).warnings
    (tmp_path / "split.dwo").unlink()
    assert "inlined copies" in run(*inputs, status=5).errors
