"""ELF fixtures for any machine, made from assembly text by clang and lld."""

from pathlib import Path

from .firmware import call


def function(name, body, local=False):
    binding = "" if local else f'.globl "{name}"\n'
    return f'{binding}.type "{name}", %function\n"{name}":\n{body}\n.size "{name}", . - "{name}"\n'


def filler(name, size=0x100, local=False):
    return function(name, f".fill {size}, 1, 0", local)


def assemble(*units, target="riscv32", at=0x1000, name="image.elf", keeps_code=True, flags=""):
    elf = Path(name).absolute()
    elf.parent.mkdir(parents=True, exist_ok=True)
    objects = [elf.with_suffix(f".{number}.o") for number in range(len(units))]
    relax = ["-mno-relax"] if "riscv" in target else []
    for unit, path in zip(units, objects):
        call(
            "clang",
            f"--target={target}",
            *relax,
            "-c",
            "-x",
            "assembler",
            "-",
            "-o",
            path,
            input=unit,
        )
    call("ld.lld", f"-Ttext={at:#x}", "-e", "0", *flags.split(), *objects, "-o", elf)
    if not keeps_code:
        call("llvm-objcopy", "--only-keep-debug", elf)
    return elf


def symbols(elf):
    rows = (line.split(" ", 2) for line in call("llvm-nm", "--defined-only", elf).splitlines())
    return {name: int(address, 16) for address, _, name in rows}
