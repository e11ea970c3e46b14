"""Dumps that an unwinder or the line has spoilt, with the right ELF."""

import json
import random

import pytest

from support.assembler import assemble, function, symbols
from support.program import collapse, dump, run, write

TOPS = range(6)


def quietly(samples, elf, *options):
    result = collapse(samples, elf, *options)
    assert result.warnings == []
    return result.stacks


def repaired_samples(samples, elf):
    doubts = json.loads(collapse(samples, elf, "--format=json").text)["health"]["doubts"]
    return sum(each["samples"] for each in doubts if each["kind"] == "impossible-frames")


def with_rule(name, body, leaves=True):
    """A function with a rule in .ARM.exidx, and labels in its prologue, body and epilogue."""
    start = f".fnstart\n.save {{r7, lr}}\npush {{r7, lr}}\n{name}_prologue:\n.pad #8\nsub sp, #8\n"
    start += f".setfp r7, sp\nadd r7, sp, #0\n{name}_body:\nnop\n"
    end = f"adds r7, #8\n{name}_epilogue:\nmov sp, r7\npop {{r7, pc}}" if leaves else "b ."
    return function(name, f"{start}{body}\n{end}\n.fnend")


def calls(caller, *callees):
    return "\n".join(f"bl {callee}\n{caller}_{callee}:" for callee in callees)


def thumb_firmware(folder, padding=""):
    text = ".syntax unified\n.thumb\n"
    text += with_rule("root", "blx r0\nroot_main:", leaves=False)
    text += with_rule("main", calls("main", "app", "work"))
    text += with_rule("app", calls("app", *(f"top{n}" for n in TOPS), "work", "copy") + padding)
    text += "".join(with_rule(f"top{n}", calls(f"top{n}", "work")) for n in TOPS)
    text += with_rule("work", "")
    text += function("copy", ".fnstart\n.cantunwind\nnop\nbx lr\n.fnend")
    text += function("__aeabi_unwind_cpp_pr1", "bx lr")
    # Its call through a pointer fits any stack, so it lies beyond the reach of the flipped bits.
    text += ".balign 4096\n" + with_rule("hook", "blx r0\nhook_hook:")
    elf = assemble(text, target="thumbv7m-none-eabi", name=folder / "thumb.elf")
    return elf, symbols(elf)


@pytest.fixture(scope="module")
def thumb(tmp_path_factory):
    return thumb_firmware(tmp_path_factory.mktemp("thumb"))


def stack(at, names):
    """From labels, leaf first."""
    return [at[name] for name in names.split()]


@pytest.mark.parametrize("place", ["prologue", "epilogue"])
def test_a_skipped_caller_is_put_back(thumb, place):
    elf, at = thumb
    samples = [stack(at, f"top{n}_{place} main_app root_main") for n in TOPS]
    samples += [stack(at, f"work_{place} app_top{n} main_app root_main") for n in TOPS]
    expected = {f"root;main;app;top{n}{leaf}": 9 for n in TOPS for leaf in ("", ";work")}
    assert quietly(samples * 9, elf) == expected
    assert repaired_samples(samples, elf) == len(samples)
    assert f"{at['app_top2']:x} app+" in collapse([samples[2]], elf, "--format=script").text


@pytest.mark.parametrize(
    "recorded, shown",
    [
        ("work_body top1_work app_top1 main_app root_main", "root;main;app;top1;work"),
        (
            "work_prologue top1_work top1_work app_top1 main_app root_main",
            "root;main;app;top1;work",
        ),
        ("top1_body top1_work app_top1 main_app root_main", "root;main;app;top1"),
        # `app` calls `work` both itself and through the others.
        ("work_prologue main_app root_main", "[truncated];work"),
        # The call through a pointer may be that of the caller's caller.
        ("app_prologue root_main", "[truncated];app"),
        ("top1_prologue top2_work app_top2 main_app root_main", "[truncated];top1"),
        ("work_prologue top1_work", "[truncated];work"),
        ("main_epilogue", "[truncated];main"),
        # In the body the rule is right, so the walk has skipped nothing.
        ("top1_body main_app root_main", "[truncated];top1"),
        # The walk ends in code without a rule, and at its depth limit.
        ("copy", "[truncated];copy"),
        ("work_body top1_work app_top1", "[truncated];app;top1;work"),
        ("hook_body" + " hook_hook" * 7, "[truncated];hook"),
        ("hook_body" + " hook_hook" * 6, "hook"),
        ("main_body root_main", "root;main"),
        ("main_body", "main"),
    ],
)
def test_a_walk_by_the_table_is_right_or_marked(thumb, recorded, shown):
    elf, at = thumb
    good = [stack(at, "root_body")] * 20
    assert quietly([stack(at, recorded), *good], elf) == {shown: 1, "root": 20}


def test_words_after_a_slip_do_not_speak_against_the_elf(thumb):
    elf, at = thumb
    astray = [stack(at, f"top{n}_prologue top{n % 4}_body app_body") for n in TOPS]
    good = [stack(at, f"work_body top{n}_work app_top{n} main_app root_main") for n in TOPS]
    stacks = quietly((astray + good) * 9, elf)
    assert [stacks[f"[truncated];top{n}"] for n in TOPS] == [9] * len(TOPS)


def test_a_link_register_that_is_left_from_the_leafs_own_calls(thumb):
    """As a sampler records it that takes only the PC and the link register."""
    elf, at = thumb
    samples = [[at[f"app_top{n}"], at[f"top{n}_work"]] for n in TOPS]
    assert "match" not in collapse(samples * 9, elf).errors


def test_stray_words_that_end_a_walk_do_not_speak_against_the_elf(thumb):
    elf, at = thumb
    astray = [stack(at, f"work_body top{n}_body") for n in range(3)]
    good = [stack(at, f"work_body top{n}_work app_top{n} main_app root_main") for n in TOPS]
    assert quietly(astray * 3 + good * 20, elf)["[truncated];work"] == 9


def test_moved_code_still_shows_in_a_walk_by_the_table(thumb, tmp_path):
    _, at = thumb
    samples = [stack(at, f"work_body top{n}_work app_top{n} main_app root_main") for n in TOPS]
    collapse(samples * 9, thumb_firmware(tmp_path, "\nnop\nnop\nnop")[0], status=4)


def test_a_cut_stack_counts_against_passing(thumb):
    elf, at = thumb
    samples = [stack(at, "main_body root_main"), stack(at, "copy")] * 500
    run("check", "--max", "^app$=10%", write("uart.log", dump(samples)), elf, status=5)


def framed(name, body):
    start = "addi sp, sp, -16\nsw ra, 12(sp)\nsw s0, 8(sp)\naddi s0, sp, 16\n"
    end = "lw ra, 12(sp)\nlw s0, 8(sp)\naddi sp, sp, 16\nret"
    return function(name, f"{start}{name}_body:\nnop\n{body}\n{end}")


def frameless(name, body, saved="s1"):
    start = f"addi sp, sp, -16\nsw ra, 12(sp)\nsw {saved}, 8(sp)\n"
    return function(name, f"{start}{name}_body:\n{body}\nlw ra, 12(sp)\naddi sp, sp, 16\nret")


def jals(caller, *callees):
    return calls(caller, *callees).replace("bl ", "jal ")


@pytest.fixture(scope="module")
def riscv(tmp_path_factory):
    tries = [f"try{n}" for n in TOPS]
    nops = "nop\n" * 12
    text = framed("main", jals("main", *tries, "filter", "scale", "tiny"))
    text += "".join(framed(name, jals(name, "setjmp", "small")) for name in tries)
    text += function("setjmp", f"sw ra, 0(a0)\n{nops}ret")
    text += function("longjmp", f"lw ra, 0(a0)\n{nops}lw sp, 4(a0)\nret")
    text += function("idle", f"{nops}ret")
    text += framed("filter", jals("filter", "sine", "multiply", "format"))
    text += framed("scale", jals("scale", "sine"))
    text += frameless("sine", jals("sine", "multiply"))
    text += frameless("multiply", jals("multiply", "idle"))
    text += frameless("format", "mv s0, a0", saved="s0")
    text += function("small", f"jal t0, save\nsmall_save:\n{jals('small', 'idle')}\nj restore")
    text += function("tiny", "j small")
    text += function("save", "addi sp, sp, -16\nsw ra, 12(sp)\njr t0")
    text += function("restore", "lw s1, 8(sp)\nlw ra, 12(sp)\naddi sp, sp, 16\nret")
    text += function("trap", "la ra, trap_exit\nj on_timer\ntrap_exit:\nmret")
    text += framed("on_timer", "")
    elf = assemble(text, name=tmp_path_factory.mktemp("riscv") / "riscv.elf")
    return elf, symbols(elf)


def test_longjmp(riscv):
    """It has loaded the return address of a call to setjmp."""
    elf, at = riscv
    samples = [
        [at["longjmp"] + offset, *stack(at, f"try{n}_setjmp main_try{n}")]
        for n in TOPS
        for offset in range(4, 24, 2)
    ]
    assert quietly(samples, elf) == {"[truncated];longjmp": len(samples)}


def test_a_stale_return_address_counts_once(riscv):
    elf, at = riscv
    good = [stack(at, "main_body")] * 200
    stale = [
        [at["idle"] + offset, *stack(at, "try0_setjmp main_try0")] for offset in range(0, 24, 2)
    ]
    assert quietly(good + stale, elf) == {"main": 200, "[truncated];idle": 12}
    assert repaired_samples(good + stale, elf) == 12
    many = collapse(good + stale * 5, elf).warnings
    assert len(many) == 1 and "rules out" in many[0] and "match" not in many[0]


@pytest.mark.parametrize(
    "recorded, shown",
    [
        ("multiply_body sine_multiply main_scale", "main;scale;sine;multiply"),
        # `filter` calls `multiply` both itself and through `sine`.
        ("idle multiply_idle main_filter", "main;filter;[unknown];multiply;idle"),
        ("format_body filter_format", "[truncated];filter;format"),
        ("save try2_small main_try2", "main;try2;small;save"),
        ("save main_tiny", "main;small;save"),
        ("restore small_idle main_try2", "main;try2;restore"),
    ],
)
def test_code_without_frame_pointers(riscv, recorded, shown):
    elf, at = riscv
    good = [stack(at, "main_body")] * 20
    assert quietly([stack(at, recorded), *good], elf) == {shown: 1, "main": 20}


def test_only_a_handler_returns_to_the_way_out_of_a_trap(riscv):
    elf, at = riscv
    samples = [stack(at, f"{leaf}_body trap_exit trap_exit") for leaf in ("on_timer", "scale")]
    samples += [stack(at, "main_body")] * 20
    assert quietly(samples, elf) == {"trap;on_timer": 1, "[truncated];scale": 1, "main": 20}


def test_a_leaf_without_a_frame_on_x86():
    frame = "push %rbp\nmov %rsp, %rbp\n{}\npop %rbp\nret"
    text = function("main", frame.format("call work\nmain_work:"))
    text += function("work", frame.format("call leaf")) + function("leaf", "nop\nret")
    elf = assemble(text, target="x86_64")
    assert quietly([stack(symbols(elf), "leaf main_work")], elf) == {"main;work;leaf": 1}


@pytest.mark.parametrize("tag", range(4))
def test_a_thread_entry_as_root(riscv, tag):
    elf, at = riscv
    samples = [[at["idle"], at[f"try{n}"] + tag] for n in TOPS]
    assert quietly(samples, elf) == {f"try{n};idle": 1 for n in TOPS}


def test_a_thread_entry_as_root_without_a_decoder():
    text = "".join(function(name, "nop\n" * 4) for name in ("before", "entry", "leaf"))
    elf = assemble(text)
    at, image = symbols(elf), bytearray(elf.read_bytes())
    machine_offset, xtensa = 18, 94
    image[machine_offset] = xtensa
    elf.write_bytes(image)
    assert quietly([[at["leaf"], at["entry"] + tag] for tag in range(3)], elf) == {"entry;leaf": 3}


@pytest.mark.parametrize("seed", range(10))
def test_flipped_bits_are_counted_and_marked(thumb, seed):
    elf, at = thumb
    chance = random.Random(seed)
    names = [f"work_body top{n}_work app_top{n} main_app root_main" for n in TOPS] * 20
    samples = [stack(at, each) for each in names]
    for hit in chance.sample(samples, 8):
        hit[chance.randint(1, 3)] ^= 1 << chance.randint(1, 9)
    stacks = quietly(samples, elf)
    whole = {f"root;main;app;top{n};work" for n in TOPS}
    assert all(each in whole or "[" in each for each in stacks)
    assert stacks.total() == 120 and sum(stacks[each] for each in whole) >= 112


def test_roots_that_are_reached_by_long_calls(tmp_path):
    """With -mlong-calls no call names its target, and pointers to functions lie on the stack."""
    text = ".syntax unified\n.thumb\n"
    text += with_rule("main", "ldr r3, =sort\nblx r3\nb 1f\n.ltorg\n1:")
    text += with_rule("middle", calls("middle", "order"))
    text += with_rule("order", "")
    library = ".fnstart\n.cantunwind\npush {r4, lr}\nblx r0\nsort_order:\npop {r4, pc}\n.fnend"
    text += function("sort", library) + function("__aeabi_unwind_cpp_pr1", "bx lr")
    elf = assemble(text, target="thumbv7m-none-eabi", name=tmp_path / "long.elf")
    at = symbols(elf)
    assert quietly([stack(at, "order_body sort_order")], elf) == {"[truncated];sort;order": 1}
    [shown] = quietly([stack(at, "order_epilogue main")], elf)
    assert shown.startswith("[truncated];") and "main" not in shown


def test_a_walk_that_ends_in_a_library_names_the_unwind_tables(thumb):
    elf, at = thumb
    doubts = json.loads(collapse([[at["copy"]]], elf, "--format=json").text)["health"]["doubts"]
    [doubt] = [each for each in doubts if each["kind"] == "truncated-stacks"]
    assert "library" in doubt["cause"] and "-funwind-tables" in doubt["remedy"]
