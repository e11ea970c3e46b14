import pytest

from support.program import parse_folded, run

SAMPLES = {
    "sample-riscv64": 101,
    "sample-x86_64": 101,
    "sample-cortex-a53": 101,
    "threads-riscv32": 2728,
    "threads-cortex-m3": 2858,
    "overflow-riscv64": 295,
    "empty-riscv32": 0,
    "two-dumps-riscv32": 744,
    "deferred-log-riscv32": 910,
    "printk-riscv32": 910,
    "garbage-x86": 101,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_compat_equals_the_script(zephyr_case, name):
    folder, elf = zephyr_case(name)
    expected = (folder / "upstream.folded").read_bytes()
    assert run("--compat", folder / "dump.txt", elf).data == expected
    assert run("--compat", "--dump", 1, folder / "uart.log", elf).data == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_raw_log_equals_its_dumps(zephyr_case, name):
    folder, elf = zephyr_case(name)
    from_log = run(elf, "-", stdin=(folder / "uart.log").read_bytes())
    assert from_log.data == run(*folder.glob("dump*.txt"), elf).data
    assert from_log.stacks.total() == SAMPLES[name]
    assert "lost" not in from_log.errors


@pytest.mark.parametrize("name", ["sample-riscv64", "sample-x86_64"])
def test_agrees_where_the_script_is_right(zephyr_case, name):
    folder, elf = zephyr_case(name)
    expected = parse_folded((folder / "upstream.folded").read_text())
    assert run("--raw-names", folder / "dump.txt", elf).stacks == expected


def test_corrects_the_scripts_names(zephyr_case):
    folder, elf = zephyr_case("threads-riscv32")
    stacks = run(folder / "uart.log", elf).stacks
    for name, expected in {
        "ends_in_noreturn": 156,
        "asm_spin_size0": 65,
        "asm_spin_notype": 58,
        "[unknown]": 0,
    }.items():
        assert sum(count for stack, count in stacks.items() if name in stack.split(";")) == expected
    assert {"process [codec.c]", "process [filter.c]"} <= {stack.split(";")[-1] for stack in stacks}


@pytest.mark.parametrize(
    "name, advice",
    [
        ("overflow-riscv64", "CONFIG_PROFILING_PERF_BUFFER_SIZE"),
        ("empty-riscv32", "perf record"),
        ("garbage-x86", "CONFIG_FRAME_POINTER"),
    ],
)
def test_warns_with_the_remedy(zephyr_case, name, advice):
    folder, elf = zephyr_case(name)
    (warning,) = run(folder / "uart.log", elf).warnings
    assert advice in warning
    run("--strict", folder / "uart.log", elf, status=3 if name == "empty-riscv32" else 0)
