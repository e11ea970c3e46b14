import pytest

from support.assembler import assemble, filler
from support.program import SAMPLE_ELF, SAMPLE_LOG, run, write

TRACE = """\
     0.120 ( 0.004 ms): sleep/4321 brk() = 0x1000
                                       do_syscall_64 ([kernel.kallsyms])
                                       __brk (/usr/lib64/ld-2.26.so)
     0.300 ( 0.010 ms): Web Content/77 read(fd: 3</tmp/a>, count: 8) = 8
                                       do_syscall_64 ([kernel.kallsyms])
                                       add (/usr/bin/app)
                                       [0x7ffa10] ([unknown])
"""
SCRIPT = """\
my app 12/13 [001] 5.000001: 250 cycles:
\tffffffff81000110 [unknown] ([kernel.kallsyms])
\tffffffff81000200 wrong+0x1 ([kernel.kallsyms])
\t            1110 [unknown] (/opt/app)

"""


@pytest.mark.parametrize("option", ["pid", "tid", "kernel"])
@pytest.mark.parametrize(
    "name", ["dd-stacks-01", "funcab-pid-01", "iperf-stacks-pidtid-01", "numa-stacks-01"]
)
def test_equals_stackcollapse_perf(shared, name, option):
    folder = shared / "data/perf-script"
    result = run("--keep-recursion", f"--{option}", folder / f"{name}.txt")
    assert result.data == (folder / f"{name}.{option}.folded").read_bytes()


def test_trace_has_no_addresses():
    assert (
        run("-", stdin=TRACE.encode()).text
        == "Web_Content;[unknown];add;do_syscall_64 1\nsleep;__brk;do_syscall_64 1\n"
    )
    assert (
        "__brk;do_syscall_64_[k]" in run("-", "--no-comm", "--kernel", stdin=TRACE.encode()).stacks
    )


def test_kallsyms_and_sysroot_name_frames():
    listing = write("kallsyms", "ffffffff81000100 T schedule\nffffffff81000200 t after\t[module]\n")
    assemble(filler("first") + filler("second"), target="x86_64", at=0x1000, name="root/opt/app")
    result = run("-", "--kallsyms", listing, "--sysroot", "root", stdin=SCRIPT.encode())
    assert result.text == "my_app;second;schedule 250\n"


def test_another_kernels_list_is_refused():
    listing = write("kallsyms", "ffffffff92000100 T schedule\nffffffff92000200 T after\n")
    assert (
        "does not match" in run("-", "--kallsyms", listing, stdin=SCRIPT.encode(), status=4).errors
    )


def test_our_script_format_reads_back():
    script = run("--format", "script", SAMPLE_LOG, SAMPLE_ELF).data
    assert run("-", "--no-comm", stdin=script).data == run(SAMPLE_LOG, SAMPLE_ELF).data


def test_cpp_names_lose_only_their_arguments():
    names = {
        "Slot<int (char*)>::fire(int) const": "Slot<int (char*)>::fire",
        "std::function<void (int)>::operator()(int)": "std::function<void (int)>::operator()",
        "(anonymous namespace)::run(int)": "(anonymous namespace)::run",
        "run(int)::{lambda(int)#1}::operator()(int)": "run(int)::{lambda(int)#1}::operator()",
        "Key::operator<(Key const&)": "Key::operator<",
        "operator<< <int>(Out&, int)": "operator<< <int>",
        "<F as Fn(u8) -> u8>::call": "<F as Fn(u8) -> u8>::call",
        "http.(*Server).Serve": "http.(*Server).Serve",
    }
    text = "".join(f"app 1 2.0: 1 cycles:\n\t55d010 {name}+0x8 (/bin/app)\n\n" for name in names)
    assert set(run("-", "--no-comm", stdin=text.encode()).stacks) == set(names.values())


@pytest.mark.parametrize("indent", ["", "\t", "  "])
def test_frames_with_any_indentation(indent):
    frames = "ffffffff81000010 tick ([kernel.kallsyms])", "abcd main (/bin/app)"
    text = "app 12 cycles:\n" + "".join(f"{indent}{frame}\n" for frame in frames) + "\n"
    assert run("-", stdin=text.encode() * 2).text == "app;main;tick 2\n"


@pytest.mark.parametrize(
    "header, name",
    [
        ("app 12 cycles:", "face detect"),
        ("app 12 cycles:", "add"),
        ("app 12 cycles:", "3des_round"),
        ("0.1 ( 0.004 ms): app/12 brk() = 0", "802154"),
        ("0.1 ( 0.004 ms): app/12 brk() = 0", "b64 decode"),
    ],
)
def test_name_that_starts_like_an_address(header, name):
    text = f"{header}\n\t{name} (/bin/app)\n\tmain (/bin/app)\n\n"
    assert run("-", stdin=text.encode()).text == f"app;main;{name} 1\n"
