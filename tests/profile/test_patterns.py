"""A name as it is printed is a pattern for itself, and regular expressions keep their meaning."""

import re

import pytest

from support.program import ROOT, SAMPLE_ELF, SAMPLE_LOG, run, write

PRINTED = [
    "[interrupt]",
    "[interrupts masked]",
    "[idle]",
    "[profiler]",
    "Task::operator()() const",
    "Vec::operator[](unsigned int)",
    "Vec::operator+(Vec const&)",
    "Vec::operator++()",
    "Vec::operator*(float)",
    "operator|(Flag, Flag)",
    "operator new[](unsigned int)",
    "dsp::fir(int)",
    "dsp::fir(char const***)",
    "dsp::run()",
    "each(void (*)(int), int (&) [4])",
    "(anonymous namespace)::tick(long)",
    "start()::{lambda(int)#1}::_FUN(int)",
    "fw::main::{{closure}}",
    "id[abi:cxx11](bool)",
    "init [a.c]",
    "init [usb-core.c]",
    "poll (net.c:12)",
    "$Super$$reset",
]
OTHERS = ["dsp::run_all()", "init [b.c]", "uart1", "uart22", "0123abcd_0123456789abcdef_0123abcd"]
PROFILE = "".join(f"root;{name} 1\n" for name in PRINTED + OTHERS).encode()


def focused(pattern):
    return {stack.split(";")[1] for stack in run("-", "--focus", pattern, stdin=PROFILE).stacks}


@pytest.mark.parametrize("name", PRINTED)
def test_a_printed_name_selects_itself(name):
    assert focused(name) == {name}


def test_printed_names_in_a_budget_file():
    budgets = write("budgets", "".join(f"max {name}=100%\n" for name in PRINTED))
    report = run("check", "-", "--budgets", budgets, stdin=PROFILE).text
    assert re.findall(r"=100%: \S+ \((\d+) of", report) == ["1"] * len(PRINTED)


@pytest.mark.parametrize(
    "pattern, names",
    [
        ("operator()", {"Task::operator()() const"}),
        ("^(dsp::fir(int)|[idle])$", {"dsp::fir(int)", "[idle]"}),
        ("[0-9a-f]{8}_[0-9a-f]{16}_[0-9a-f]{8}", {OTHERS[-1]}),
        ("^uart[0-9]$", {"uart1"}),
        ("uart(2)+", {"uart22"}),
        ("uart1()", {"uart1"}),
        (r"^\[i[dn]", {"[idle]", "[interrupt]", "[interrupts masked]"}),
    ],
)
def test_names_and_operators_mix(pattern, names):
    assert focused(pattern) == names


@pytest.mark.parametrize("pattern", ["fir(int", "uart[0-9", "*uart", r"f(\d)", "f((a{999}){999})"])
def test_mistakes_are_still_refused(pattern):
    assert "no usable" in run("-", "--focus", pattern, stdin=PROFILE, status=2).errors


def test_the_interrupt_thread():
    capture = [ROOT / "samples/threads.log", ROOT / "samples/threads.elf", "--by-thread"]
    roots = {stack.split(";")[0] for stack in run(*capture, "--thread=[interrupt]").stacks}
    assert roots == {"[interrupt]"}


def test_a_label_with_its_line():
    stacks = run(SAMPLE_LOG, SAMPLE_ELF, "--lines").stacks
    label = stacks.most_common(1)[0][0].split(";")[-1]
    expected = {stack: count for stack, count in stacks.items() if label in stack.split(";")}
    assert run(SAMPLE_LOG, SAMPLE_ELF, "--lines", "--focus", label).stacks == expected
