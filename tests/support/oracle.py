"""The true call stack at each sample, rebuilt from QEMU's trace of every instruction."""

import subprocess
from dataclasses import dataclass, field

from .disassembly import disassemble
from .firmware import qemu_command

HANDLERS = {
    "scfw_systick_handler",
    "scfw_riscv_timer_handler",
    "soft_interrupt_handler",
    "interrupt_handler",
}
SAMPLERS = {
    "scfw_systick_handler",
    "scfw_riscv_timer_handler",
    "scfw_aarch64_timer_interrupt",
}


@dataclass
class Sample:
    in_interrupt: bool
    thread: int
    addresses: list = field(default_factory=list)  # leaf first
    cost: int = 0


@dataclass
class Context:
    """A thread or a handler. `last` takes effect once the next PC shows where it led."""

    calls: list = field(default_factory=list)
    last: object = None
    waiting: list = field(default_factory=list)
    sample: Sample | None = None
    executed: int = 0


def traced_addresses(board, elf):
    command = qemu_command(board, elf, f"file:{elf.with_suffix('.log')}")
    command = ["timeout", "120", *command, "-singlestep", "-d", "exec,nochain"]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, bufsize=1 << 20
    ) as qemu:
        held = None
        for line in qemu.stderr:
            if line.startswith(b"Trace"):
                if held is not None:
                    yield held
                held = int(line.split(b"/", 2)[1], 16)
            elif line.startswith((b"Stopped execution", b"cpu_io_recompile")):
                held = None
    assert qemu.returncode == 0


def follow(context, now):
    last, calls = context.last, context.calls
    if last.kind == "call":
        # Thumb-1 uses BL for a long jump too.
        is_long_jump = (
            last.function == now.function and now.address - 2 != last.address and "+0x" in last.text
        )
        was_taken = now.address != last.address + last.size or last.target == now.address
        if was_taken and not (is_long_jump and "\tbl\t" in last.text and "__" not in now.function):
            calls.append(last.address + last.size)
    elif now.address in calls[-2:]:
        # Soft float may return two levels at once.
        while calls.pop() != now.address:
            pass
    elif last.function.startswith("__gnu_thumb1_case"):
        calls.pop()


class Machine:
    def __init__(self, board):
        self.is_cortex_m = board.family == "cortex_m"
        self.threads, self.thread, self.handlers = [Context(), Context()], 0, []
        self.samples = []
        self.current = self.threads[0]

    def start_sample(self):
        handler = self.handlers[-1]
        interrupted = self.handlers[-2] if len(self.handlers) > 1 else self.threads[self.thread]
        if not handler.sample:
            handler.sample = Sample(len(self.handlers) > 1, self.thread)
            interrupted.waiting.append(handler.sample)
            self.samples.append(handler.sample)

    def enter(self, now):
        if now.function in HANDLERS:
            self.current = Context()
            self.handlers.append(self.current)
        if now.function in SAMPLERS:
            self.start_sample()
        elif now.function == "switch_threads":
            self.thread ^= 1

    def step(self, now):
        context = self.current
        if context.last and context.last.kind != "other":
            follow(context, now)
        context.last = now
        context.executed += 1
        while context.waiting:
            context.waiting.pop().addresses = [now.address, *reversed(context.calls)]
        if now.kind == "trap return" or (
            self.is_cortex_m and now.kind == "return" and self.handlers and not context.calls
        ):
            self.handlers.pop()
            if context.sample:
                context.sample.cost = context.executed
            self.current = self.handlers[-1] if self.handlers else self.threads[self.thread]


def true_samples(board, elf):
    """Boots the firmware, leaving its log beside the ELF."""
    code = disassemble(board.tool("objdump"), elf)
    entries = {}
    for each in code.values():
        if each.function in HANDLERS | SAMPLERS | {"switch_threads"}:
            entries.setdefault(each.function, each.address)
    entries, machine = set(entries.values()), Machine(board)
    for address in traced_addresses(board, elf):
        now = code.get(address)
        if now and now.function != "vectors":
            if address in entries:
                machine.enter(now)
            machine.step(now)
    return machine.samples, code
