"""What `doctor` says of a sampler's set-up, on small ELFs with made-up build directories."""

import re
import shutil
from pathlib import Path

import pytest

from support.assembler import assemble, filler, function
from support.firmware import call
from support.program import run

ARM = "thumbv7m-none-eabi"
UPDATE = "version of the Zephyr module"

KERNEL = "PRINTK=y SYS_CLOCK_TICKS_PER_SEC=100 MAIN_THREAD_PRIORITY=0 UART_CONSOLE=y"
SHELL = "SHELL=y SHELL_BACKEND_SERIAL=y"
FIRST = f"{KERNEL} {SHELL} SCFW=y SCFW_PRIORITY=-1 SCFW_LINE_LENGTH=126 SCFW_BOOT_MS=0"
MODULE = f"{FIRST} SCFW_REAL_TIME=y SCFW_LENDS_TO_SHELL=y"
GOOD = f"{MODULE} SCFW_SPARE_TIMER=y SCFW_CMSDK=y CORTEX_M_SYSTICK=y SCFW_SAMPLES_SYSTICK=y"
COUNTER = f"{MODULE} SCFW_COUNTER=y"
RTT_SHELL = (
    "SHELL_BACKEND_SERIAL=n SHELL_BACKEND_RTT=y SEGGER_RTT_BUFFER_SIZE_UP=1024"
    " SHELL_BACKEND_RTT_RETRY_CNT=4 SHELL_BACKEND_RTT_RETRY_DELAY_MS=5"
)
RTT_CONSOLE = "SHELL=n UART_CONSOLE=n RTT_CONSOLE=y RTT_TX_RETRY_CNT=2 RTT_TX_RETRY_DELAY_MS=2"
LOGGED = "LOG=y LOG_PRINTK=y LOG_MODE_DEFERRED=y LOG_BUFFER_SIZE=1024"


def label(name):
    return f".globl {name}\n{name}:\n"


def variable(name, contents, local=False):
    return function(name, contents, local).replace("%function", "%object")


def text_region(*functions):
    code = "".join(map(filler, functions))
    return label("__text_region_start") + code + label("__text_region_end")


def in_section(name, contents):
    return f'.section {name}, "ax", %progbits\n{contents}'


def settings(options):
    """Of two values for one option, the later holds."""
    return dict(option.split("=") for option in options.split())


def linked_options(options):
    values = {name: value for name, value in settings(options).items() if value != "n"}
    return "".join(
        f".globl CONFIG_{name}\n.set CONFIG_{name}, {value.replace('y', '1')}\n"
        for name, value in values.items()
    )


def findings(path):
    """Each finding as one line, with its fix."""
    text = re.sub(r"\n +fix:", " fix:", run("doctor", path).text)
    return [re.sub(" +", " ", line.strip()) for line in text.splitlines()[1:]]


def warnings(path):
    return [line for line in findings(path) if line.startswith("warning")]


def has(lines, *parts):
    return any(all(part in line for part in parts) for line in lines)


@pytest.fixture(scope="module")
def elves(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elves")
    samplers = {"ours": "scfw_sample", "perf": "perf_tracer"}
    return {
        kind: assemble(text_region("main", name), target=ARM, name=folder / f"{kind}.elf")
        for kind, name in samplers.items()
    }


@pytest.fixture
def build(elves):
    def make(options, tree=None, sampler="ours"):
        folder = Path("build/zephyr")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(elves[sampler], folder / "zephyr.elf")
        lines = [
            f"# CONFIG_{name} is not set" if value == "n" else f"CONFIG_{name}={value}"
            for name, value in settings(options).items()
        ]
        (folder / ".config").write_text("\r\n".join(lines))
        if tree:
            (folder / "zephyr.dts").write_text(tree)
        return "build"

    return make


def devicetree(*nodes, counter="chosen_one"):
    return f"""/dts-v1/;
    /* node '/' defined in a file; with {{ in its name */
    / {{
        model = "a \\"board\\" }}; /* of ours";
        chosen {{ scfw,counter = &{counter}; /* in app.overlay:3 */ }};
        soc {{
            interrupt-parent = < &nvic >;
            nvic: interrupt-controller@e000e100 {{ compatible = "arm,v7m-nvic"; }};
            {" ".join(nodes)}
        }};
    }};"""


def device(name, priority, status="okay"):
    return f'{name}: device@0 {{ status = "{status}"; interrupts = < 0x5 {priority:#x} >; }};'


def nrf_timer(name="timer3", priority=0, bits=32, prescaler=0):
    return f"""{name}: chosen_one: timer@4001a000 {{
        compatible = "nordic,nrf-timer"; max-bit-width = < {bits:#x} >;
        interrupts = < 0x1a {priority:#x} >; prescaler = < {prescaler:#x} >; }};"""


def stm32_timer(name, prescaler=0):
    return f"""rcc: rcc@0 {{ clock-frequency = < {168_000_000:#x} >; }};
    {name}: timers@40000400 {{
        compatible = "st,stm32-timers"; interrupts = < 0x1d 0x0 >;
        st,prescaler = < {prescaler:#x} >;
        chosen_one: counter {{ compatible = "st,stm32-counter"; }}; }};"""


@pytest.mark.parametrize(
    "options, nodes",
    [
        (GOOD, [device("uart0", 3)]),
        (f"{GOOD} {LOGGED} SHELL=n SCFW_UART_INPUT=y", []),
        (f"{GOOD} {RTT_SHELL} SHELL_BACKEND_RTT_RETRY_CNT=50", []),
        (f"{GOOD} {RTT_SHELL} SHELL_BACKEND_SERIAL=y", []),
        (f"{GOOD} MAIN_THREAD_PRIORITY=-2", []),
        (f"{COUNTER} BT=y PM=y", [nrf_timer(), device("radio", 1), device("spi", 0, "disabled")]),
        (f"{COUNTER} BT=y SOC_NRF5340_CPUAPP=y", [nrf_timer("timer0")]),
        (COUNTER, [nrf_timer(bits=16, prescaler=4)]),
        (COUNTER, [stm32_timer("timers5"), device("usart2", 0)]),
        (COUNTER, [stm32_timer("timers3", prescaler=99)]),
    ],
)
def test_a_good_build_draws_no_warning(build, options, nodes):
    lines = findings(build(options, devicetree(*nodes)))
    assert not has(lines, "warning") and not has(lines, "unknown")
    assert has(lines, "ok timer:") and has(lines, "ok code ranges")


@pytest.mark.parametrize(
    "options, fault, fix",
    [
        (f"{MODULE} SCFW_TICK=y", "tick, at 100 Hz", "CONFIG_SYS_CLOCK_TICKS_PER_SEC=10000"),
        (f"{MODULE} SCFW_TICK=y SYS_CLOCK_TICKS_PER_SEC=10000", "at 10000 Hz", "scfw,counter"),
        (f"{GOOD} SCFW_SAMPLES_SYSTICK=n", "timer callbacks", "CONFIG_SCFW_SAMPLES_SYSTICK=y"),
        (f"{GOOD} SCFW_LENDS_TO_SHELL=n", "starves", "CONFIG_SCFW_LENDS_TO_SHELL=y"),
        (f"{GOOD} SCFW_PRIORITY=5 MAIN_THREAD_PRIORITY=3", "stalls", "CONFIG_SCFW_PRIORITY=2"),
        (f"{GOOD} SCFW_REAL_TIME=n", "idle time only", "CONFIG_SCFW_REAL_TIME=y"),
        (f"{GOOD} SHELL=n PRINTK=n", "prints nothing", "CONFIG_PRINTK=y"),
        (f"{GOOD} {RTT_SHELL}", "within 20 ms", "CONFIG_SHELL_BACKEND_RTT_RETRY_CNT=50"),
        (f"{GOOD} {RTT_CONSOLE}", "within 4 ms", "CONFIG_RTT_TX_RETRY_CNT=125"),
        (f"{GOOD} {RTT_SHELL} SEGGER_RTT_BUFFER_SIZE_UP=64", "126", "CONFIG_SCFW_LINE_LENGTH=61"),
        (f"{COUNTER} BT=y HAS_HW_NRF_TIMER0=y", "Bluetooth", "leave timer0 disabled"),
        (FIRST, "tick, at 100 Hz", UPDATE),
        (FIRST, "starves", "CONFIG_SHELL_THREAD_PRIORITY=-1"),
        (f"{FIRST} SCFW_COUNTER=y", "delays the application", UPDATE),
        (f"{FIRST} SCFW_COUNTER=y SCFW_PRIORITY=14", "loses the samples", UPDATE),
        (f"{FIRST} SCFW_COUNTER=y CORTEX_M_SYSTICK=y", "timer callbacks", UPDATE),
        (f"{FIRST} SCFW_COUNTER=y PM=y", "stand in sleep", UPDATE),
        (f"{FIRST} SCFW_COUNTER=y COUNTER_TIMER_RPI_PICO=y", "71 minutes", UPDATE),
        (f"{FIRST} {LOGGED} SHELL=n", "1024 bytes", "CONFIG_LOG_PRINTK=n"),
        (f"{FIRST} {LOGGED} SCFW_BOOT_MS=500", "1024 bytes", "CONFIG_LOG_PRINTK=n"),
    ],
)
def test_an_option_that_spoils_a_profile_is_named_and_its_fix_works(build, options, fault, fix):
    (line,) = [line for line in warnings(build(options)) if fault in line]
    advice = line.partition(" fix: ")[2]
    assert fix in advice
    if advice.startswith("CONFIG_"):
        fixed = " ".join(re.findall(r"CONFIG_(\w+=-?\w+)", advice))
        assert not has(warnings(build(f"{options} {fixed}")), fault)


@pytest.mark.parametrize(
    "options, nodes, fault, fix",
    [
        (
            COUNTER,
            [nrf_timer(priority=2), device("radio", 1), device("spi", 2), device("uart", 3)],
            "2, so it cannot interrupt radio, spi;",
            "&timer3 { interrupts = <26 0>; };",
        ),
        (
            f"{COUNTER} NRF_RTC_TIMER=y",
            [nrf_timer(priority=1), device("rtc1", 1, "disabled")],
            "cannot interrupt rtc1;",
            "<26 0>",
        ),
        (f"{COUNTER} SCFW_SAMPLES_SYSTICK=y", [nrf_timer(priority=1)], "SysTick", "<26 0>"),
        (f"{COUNTER} BT=y", [nrf_timer("timer0")], "Bluetooth", "-S scfw"),
        # 65,536 steps take 4,096 us at 16 MHz, and 390 us at 168 MHz.
        (COUNTER, [nrf_timer(bits=16)], "4096 us", "&timer3 { prescaler = <4>; };"),
        (COUNTER, [stm32_timer("timers3")], "390 us", "&timers3 { st,prescaler = <167>; };"),
        (f"{COUNTER} SOC_SERIES_STM32F1X=y", [stm32_timer("timers2")], "390 us", "<167>"),
        (f"{FIRST} SCFW_COUNTER=y", [stm32_timer("timers3")], "much faster", "<167>"),
        (f"{FIRST} SCFW_COUNTER=y", ["chosen_one: timer { zli; };"], "bypasses", "zli"),
    ],
)
def test_a_counter_that_spoils_a_profile(build, options, nodes, fault, fix):
    assert has(warnings(build(options, devicetree(*nodes))), fault, fix)


def test_handlers_that_share_the_highest_priority_are_named(build):
    tree = devicetree(stm32_timer("timers5"), *(device(f"uart{n}", 0) for n in range(8)))
    assert has(findings(build(COUNTER, tree)), "note timer's priority", "uart5 and 2 more")


def test_a_counters_priority_is_unknown_without_the_devicetree(build):
    assert has(findings(build(COUNTER)), "unknown timer's priority", "give the build directory")


@pytest.mark.parametrize("cut", [9, 30, 95, 170, 330, 470])
def test_a_damaged_devicetree_gives_no_verdict_on_the_priority(build, cut):
    tree = "}; };" + devicetree(nrf_timer())[:cut]
    assert has(findings(build(COUNTER, tree)), "unknown timer's priority")


def test_stock_perf(build):
    lines = warnings(build(f"{KERNEL} {SHELL} {RTT_SHELL} PROFILING_PERF=y", sampler="perf"))
    assert has(lines, "tick, at 100 Hz", "-S scfw")
    assert has(lines, "starves", "CONFIG_SHELL_THREAD_PRIORITY_OVERRIDE=y")
    assert has(lines, "RTT shell drops")


@pytest.mark.parametrize("target", [ARM, "riscv64"])
def test_the_options_in_the_elf_outrank_a_config_file(build, target):
    folder = build(GOOD)
    source = text_region("scfw_sample") + linked_options(FIRST)
    assemble(source, target=target, name="build/zephyr/zephyr.elf")
    assert has(warnings(folder), "tick, at 100 Hz") and has(warnings(folder), "priority -1,")


def test_another_projects_config_file_is_not_read(build, elves):
    build(FIRST)
    shutil.copy(elves["ours"], "build/zephyr/firmware.elf")
    assert not warnings("build/zephyr/firmware.elf")


MOVED = in_section(".sram2", label("moved_start") + filler("fir_filter") + label("moved_end"))
IN_RAM = in_section(
    ".ramfunc", label("__ramfunc_start") + filler("erase") + label("__ramfunc_end")
) + in_section("exceptions", filler("_isr_wrapper"))
TEXT_RANGE = ".word __text_region_start, __text_region_end"
BOTH_RANGES = f"{TEXT_RANGE}, moved_start, moved_end"


def listed(ranges):
    return ".data\n" + variable("scfw_code_ranges", ranges, local=True)


@pytest.mark.parametrize(
    "options, more, fix",
    [
        (FIRST, IN_RAM, UPDATE),
        (f"{GOOD} CODE_DATA_RELOCATION=y", listed(TEXT_RANGE), "CONFIG_SCFW_RELOCATED_CODE=y"),
        (GOOD, listed(BOTH_RANGES), None),
    ],
    ids=["first module", "left out", "listed"],
)
def test_code_outside_the_modules_ranges(options, more, fix):
    source = text_region("scfw_sample") + MOVED + more + linked_options(options)
    lines = findings(assemble(source, target=ARM))
    if fix:
        assert has(lines, "leave out 1 function, such as fir_filter in section .sram2", fix)
    else:
        assert has(lines, "ok code ranges")


@pytest.mark.parametrize("target", ["thumbv7m-none-eabi", "riscv64", "aarch64_be"])
def test_the_ranges_of_an_scfw_config_are_read(tmp_path, target):
    """The compiler lays the struct out, from the sampler's own header."""
    source = """#include "scfw_sampler.h"
        extern char __text_region_start[], __text_region_end[], moved_start[], moved_end[];
        static const scfw_range code[] = {{__text_region_start, __text_region_end},
                                          {moved_start, moved_end}};
        const scfw_config any_name = {.code = code, .code_count = COUNT, .scan_words = 300};"""
    include = Path(__file__).parents[2] / "target/include"
    for count, expected in [(1, "add the bounds of .sram2"), (2, "ok code ranges")]:
        flags = f"--target={target} -ffreestanding -DCOUNT={count} -S -x c - -o -".split()
        config = call("clang", f"-I{include}", *flags, input=source)
        elf = assemble(text_region("scfw_sample") + MOVED, config, target=target)
        assert has(findings(elf), expected)


@pytest.mark.parametrize("is_installed", [True, False])
def test_the_freertos_tick_counts_only_if_it_is_in_the_vector_table(is_installed):
    vectors = ".section .rodata\n.word " + ("scfw_freertos_tick_handler" if is_installed else "0")
    elf = assemble(text_region("scfw_freertos_tick_handler") + vectors, target=ARM)
    assert has(warnings(elf), "FreeRTOS's tick", "scfw_freertos_start") == is_installed


def test_memory_counts_the_samplers_static_symbols_and_no_others():
    def unit(code, size):
        buffer = variable("buffer", f".zero {size}", local=True)
        return f'.file "timer.c"\n{code}.bss\n{buffer}'

    ours = filler("scfw_start", 100) + filler("step", 20, local=True) + filler("scfw_stop", 4)
    theirs = filler("step", 64, local=True) + filler("main")
    console = ".data\n" + variable("scfw_zephyr_console", ".zero 8")
    elf = assemble(unit(ours, 4096) + console, unit(theirs, 512), target=ARM)
    assert has(findings(elf), "132 bytes of flash and 4104 of RAM")


def test_the_time_comes_with_its_assumption(build):
    # 7,500 instructions 100 times a second are 1.5% of 50 million.
    assert has(findings(build(GOOD)), "7500 instructions", "100 Hz", "50 million", "1.5%")
    assert not has(findings(build(KERNEL, sampler="perf")), "instructions")


@pytest.mark.parametrize("has_cfi, status", [(True, "ok"), (False, "missing")])
def test_sparse_stacks_need_no_frame_pointers_where_there_is_cfi(has_cfi, status):
    body = ".cfi_startproc\njal main\nret\n.cfi_endproc" if has_cfi else "jal main\nret"
    code = function("scfw_sample", body) + function("main", body.replace("main", "scfw_sample"))
    elf = assemble(".cfi_sections .debug_frame\n" + code + linked_options(GOOD))
    assert has(findings(elf), f"{status} frame pointers")


def test_the_module_on_aarch64_needs_no_cfi():
    code = function("scfw_sample", "mov x29, sp\nbl main\nret") + function("main", "ret")
    elf = assemble(code + linked_options(f"{GOOD} ARM64=y"), target="aarch64")
    assert has(findings(elf), "note CFI", "walks frame pointers")


@pytest.mark.parametrize("flag, status", [("-fno-omit", "ok"), ("-fomit", "missing")])
def test_frame_pointers_in_compiled_x86_64_code(flag, status):
    source = "int g(int); int f(int x) { return g(x) + 1; } int g(int x) { return f(x) * 3; }"
    flags = f"--target=x86_64 -O2 -fno-inline -fcf-protection {flag}-frame-pointer -S -x c - -o -"
    elf = assemble(call("clang", *flags.split(), input=source), target="x86_64")
    assert has(findings(elf), f"{status} frame pointers")
