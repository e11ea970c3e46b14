"""What the sampler adds to a firmware."""

from . import firmware

PORT_ENTRIES = {
    "cortex_m": ["scfw_systick_handler", "scfw_systick_start", "scfw_systick_stop"],
    "riscv": ["scfw_riscv_timer_handler", "scfw_riscv_start", "scfw_riscv_stop"],
    "aarch64": ["scfw_aarch64_timer_interrupt", "scfw_aarch64_start", "scfw_aarch64_stop"],
}
PRINTBUF = ["scfw_printbuf_init", "scfw_printbuf_print"]
COMPACT = ["scfw_compact_init", "scfw_compact_print", "scfw_compact_stream"]
CONSOLE = ["scfw_console_receive", "scfw_console_poll"]
STEPS_AND_SLICES = [
    "scfw_console_receive",
    "scfw_console_step",
    "scfw_console_until_slice",
    "scfw_console_slice",
]


def footprint(board_name, entries, folder, flags="-Os", clang=False):
    """Flash and static RAM, with one scfw_sampler. Only the console may use a library: libgcc."""
    board = firmware.BOARDS[board_name]
    folder.mkdir(parents=True, exist_ok=True)
    instance = folder / "instance.c"
    instance.write_text('#include "scfw_sampler.h"\nscfw_sampler sampler;\n')
    sources = [*sorted((firmware.ROOT / "target/src").glob("*.c")), instance]
    objects = firmware.compile_objects(board, sources, folder, flags, clang)
    if entries[-1] in COMPACT:
        entries = [*entries, f"scfw_{'walked' if board.family == 'aarch64' else 'sparse'}_stacks"]
    kept = [f"-Wl,-u,{name}" for name in ["sampler", *entries, *PORT_ENTRIES[board.family]]]
    options = f"-nostdlib -static -Wl,--gc-sections,--build-id=none,-e,{entries[0]}".split()
    elf = folder / "sampler.elf"
    if entries[0] in CONSOLE:
        objects.append("-lgcc")
    firmware.call(board.tool("gcc"), *board.cpu_flags.split(), *options, *kept, *objects, "-o", elf)
    sizes = {}
    for line in firmware.call(board.tool("size"), "-A", elf).splitlines()[2:]:
        if line.startswith("."):
            sizes[line.split()[0]] = int(line.split()[1])
    return (
        sum(sizes.get(name, 0) for name in (".text", ".rodata", ".data", ".sdata")),
        sum(sizes.get(name, 0) for name in (".data", ".sdata", ".bss", ".sbss")),
    )
