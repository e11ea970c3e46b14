/* What the decoders say that an instruction does to the stack. The bytes are an assembler's, and
 * each effect is what the manual says of the assembly beside them. */
#include "unit.h"

#include "arch/arch.h"
#include "base/text.h"

#include <elf.h>

typedef struct {
    unsigned machine;
    bool wide, thumb, has_zcm;
} code_kind;

static const code_kind thumb = {.machine = EM_ARM, .thumb = true};
static const code_kind a32 = {.machine = EM_ARM};
static const code_kind a64 = {.machine = EM_AARCH64, .wide = true};
static const code_kind rv32 = {.machine = EM_RISCV};
static const code_kind rv64 = {.machine = EM_RISCV, .wide = true};
static const code_kind rv32_zcm = {.machine = EM_RISCV, .has_zcm = true};
static const code_kind rv64_zcm = {.machine = EM_RISCV, .wide = true, .has_zcm = true};
static const code_kind x86 = {.machine = EM_386};
static const code_kind x86_64 = {.machine = EM_X86_64, .wide = true};

/* Registers go by their role on every machine, or else by their number. */
static void put_register(text *out, const arch *rules, unsigned number) {
    if (number == rules->stack_register)
        text_put(out, "sp");
    else if (number == rules->frame_register)
        text_put(out, "fp");
    else if (number == rules->link_register)
        text_put(out, "lr");
    else
        text_format(out, "r%u", number);
}

static void put_stack_words(text *out, const arch *rules, const instruction *step, int word_size) {
    int slot = step->slot;
    for (unsigned i = 0; i < ARCH_REGISTER_LIMIT; i++) {
        unsigned number = step->highest_first ? ARCH_REGISTER_LIMIT - 1 - i : i;
        if (has_register(step->stores, number)) {
            text_format(out, "[sp%+d]=", slot);
            put_register(out, rules, number);
        } else if (has_register(step->loads, number)) {
            put_register(out, rules, number);
            text_format(out, "=[sp%+d]", slot);
        } else {
            continue;
        }
        text_char(out, ' ');
        slot += word_size;
    }
}

static void put_move(text *out, const arch *rules, const instruction *step) {
    if (step->move.to == NO_REGISTER)
        return;
    put_register(out, rules, step->move.to);
    text_char(out, '=');
    if (step->move.from == NO_REGISTER) {
        text_put(out, "? ");
        return;
    }
    put_register(out, rules, step->move.from);
    text_format(out, "%+d ", step->move.add);
}

/* The register is the one that a return or a jump follows, or that a call links through. */
static void put_flow(text *out, const arch *rules, const instruction *step) {
    static const char *const words[] = {
        [FLOW_CALL] = "direct call ", [FLOW_CALL_INDIRECT] = "call ",
        [FLOW_JUMP] = "direct jump ", [FLOW_JUMP_INDIRECT] = "jump ",
        [FLOW_RETURN] = "return ",    [FLOW_TRAP_RETURN] = "leave trap ",
        [FLOW_INVALID] = "invalid "};
    if (step->flow == FLOW_NEXT)
        return;
    if (step->conditional)
        text_put(out, "maybe ");
    text_put(out, words[step->flow]);
    if (step->flow != FLOW_TRAP_RETURN && step->via != NO_REGISTER)
        put_register(out, rules, step->via);
}

static void check(code_kind kind, const char *assembly, const char *hex, const char *effect) {
    uint8_t bytes[16];
    code_view code = {.bytes = bytes,
                      .start = 0x1000,
                      .wide = kind.wide,
                      .thumb = kind.thumb,
                      .has_zcm = kind.has_zcm};
    span digits = span_of(hex);
    while (digits.size) {
        bytes[code.size] = (uint8_t)hex_value(span_take_field(&digits));
        code.size++;
    }
    const arch *rules = arch_of(kind.machine);
    instruction step = arch_decode(rules, &code, code.start);

    text found = {0};
    put_stack_words(&found, rules, &step, kind.wide ? 8 : 4);
    put_move(&found, rules, &step);
    put_flow(&found, rules, &step);
    if (step.size != code.size || !span_is(span_trim(text_span(&found)), effect))
        fail_msg("%s: %d bytes that do \"%s\", not \"%s\"", assembly, step.size,
                 text_string(&found), effect);
    free(found.at);
}

TEST(thumb_pushes_and_pops) {
    check(thumb, "push {r4, r7, lr}", "90 b5", "[sp-12]=r4 [sp-8]=fp [sp-4]=lr sp=sp-12");
    check(thumb, "push.w {r4, r8, lr}", "2d e9 10 41", "[sp-12]=r4 [sp-8]=r8 [sp-4]=lr sp=sp-12");
    check(thumb, "pop {r4, r7}", "90 bc", "r4=[sp+0] fp=[sp+4] sp=sp+8");
    check(thumb, "pop.w {r8, lr}", "bd e8 00 41", "r8=[sp+0] lr=[sp+4] sp=sp+8");
    check(thumb, "vpush {d8, d9}", "2d ed 04 8b", "sp=sp-16");
    check(thumb, "vpop {s16, s17, s18}", "bd ec 03 8a", "sp=sp+12");
    check(thumb, "str lr, [sp, #-4]!", "4d f8 04 ed", "[sp-4]=lr sp=sp-4");
    check(thumb, "ldr lr, [sp], #4", "5d f8 04 eb", "lr=[sp+0] sp=sp+4");
    check(thumb, "str.w lr, [sp, #300]", "cd f8 2c e1", "[sp+300]=lr");
    check(thumb, "ldr r3, [sp, #20]", "05 9b", "r3=[sp+20]");
    check(thumb, "strd r4, lr, [sp, #-16]!", "6d e9 04 4e", "[sp-16]=r4 [sp-12]=lr sp=sp-16");
    check(thumb, "ldrd lr, r4, [sp], #8", "fd e8 02 e4", "lr=[sp+0] r4=[sp+4] sp=sp+8");
    check(thumb, "ldrex r0, [sp]", "5d e8 00 0f", "");
    check(thumb, "str.w lr, [r0]", "c0 f8 00 e0", "");
}

TEST(thumb_moves) {
    check(thumb, "sub sp, #24", "86 b0", "sp=sp-24");
    check(thumb, "add sp, #508", "7f b0", "sp=sp+508");
    check(thumb, "sub.w sp, sp, #4096", "ad f5 80 5d", "sp=sp-4096");
    check(thumb, "add.w sp, sp, #1020", "0d f5 7f 7d", "sp=sp+1020");
    check(thumb, "subw sp, sp, #2052", "ad f6 04 0d", "sp=sp-2052");
    check(thumb, "addw sp, sp, #2052", "0d f6 04 0d", "sp=sp+2052");
    check(thumb, "sub.w sp, sp, r3", "ad eb 03 0d", "sp=?");
    check(thumb, "add sp, r3", "9d 44", "sp=?");
    check(thumb, "bic r0, r1, #7", "21 f0 07 00", "r0=?");
    check(thumb, "add r7, sp, #8", "02 af", "fp=sp+8");
    check(thumb, "mov r7, sp", "6f 46", "fp=sp+0");
    check(thumb, "adds r7, #16", "10 37", "fp=fp+16");
    check(thumb, "subs r4, r7, #4", "3c 1f", "r4=fp-4");
    check(thumb, "mov sp, r7", "bd 46", "sp=fp+0");
    check(thumb, "mov lr, r3", "9e 46", "lr=r3+0");
    check(thumb, "cmp.w r0, #256", "b0 f5 80 7f", "");
}

TEST(thumb_returns) {
    check(thumb, "bx lr", "70 47", "return lr");
    check(thumb, "mov pc, lr", "f7 46", "return lr");
    check(thumb, "pop {r4, pc}", "10 bd", "r4=[sp+0] r15=[sp+4] sp=sp+8 return r15");
    check(thumb, "pop.w {r8, pc}", "bd e8 00 81", "r8=[sp+0] r15=[sp+4] sp=sp+8 return r15");
    check(thumb, "ldr pc, [sp], #4", "5d f8 04 fb", "r15=[sp+0] sp=sp+4 return r15");
    check(thumb, "bx r3", "18 47", "jump r3");
    check(thumb, "blx r3", "98 47", "call lr");
}

TEST(a32_pushes_and_pops) {
    check(a32, "push {r4, r11, lr}", "10 48 2d e9", "[sp-12]=r4 [sp-8]=r11 [sp-4]=lr sp=sp-12");
    check(a32, "pop {r4, lr}", "10 40 bd e8", "r4=[sp+0] lr=[sp+4] sp=sp+8");
    check(a32, "str lr, [sp, #-4]!", "04 e0 2d e5", "[sp-4]=lr sp=sp-4");
    check(a32, "ldr lr, [sp], #4", "04 e0 9d e4", "lr=[sp+0] sp=sp+4");
    check(a32, "str lr, [sp, #12]", "0c e0 8d e5", "[sp+12]=lr");
    check(a32, "ldrb r0, [sp, #3]", "03 00 dd e5", "");
    check(a32, "vpush {d8, d9}", "04 8b 2d ed", "sp=sp-16");
    check(a32, "vpop {d8}", "02 8b bd ec", "sp=sp+8");
}

TEST(a32_moves) {
    check(a32, "sub sp, sp, #24", "18 d0 4d e2", "sp=sp-24");
    check(a32, "add sp, sp, #4096", "01 da 8d e2", "sp=sp+4096");
    check(a32, "sub sp, sp, r3", "03 d0 4d e0", "sp=?");
    check(a32, "add r11, sp, #4", "04 b0 8d e2", "r11=sp+4");
    check(a32, "mov r11, sp", "0d b0 a0 e1", "r11=sp+0");
    check(a32, "sub sp, r11, #4", "04 d0 4b e2", "sp=r11-4");
}

TEST(a32_returns) {
    check(a32, "bx lr", "1e ff 2f e1", "return lr");
    check(a32, "bxeq lr", "1e ff 2f 01", "maybe return lr");
    check(a32, "mov pc, lr", "0e f0 a0 e1", "return lr");
    check(a32, "pop {r4, pc}", "10 80 bd e8", "r4=[sp+0] r15=[sp+4] sp=sp+8 return r15");
    check(a32, "ldr pc, [sp], #4", "04 f0 9d e4", "r15=[sp+0] sp=sp+4 return r15");
    check(a32, "subs pc, lr, #4", "04 f0 5e e2", "leave trap");
    check(a32, "rfeia sp!", "00 0a bd f8", "leave trap");
    check(a32, "bx r3", "13 ff 2f e1", "jump r3");
    check(a32, "blx r3", "33 ff 2f e1", "call lr");
}

TEST(a64_pushes_and_pops) {
    check(a64, "stp x29, x30, [sp, #-32]!", "fd 7b be a9", "[sp-32]=fp [sp-24]=lr sp=sp-32");
    check(a64, "ldp x29, x30, [sp], #32", "fd 7b c2 a8", "fp=[sp+0] lr=[sp+8] sp=sp+32");
    check(a64, "stp x29, x30, [sp, #16]", "fd 7b 01 a9", "[sp+16]=fp [sp+24]=lr");
    check(a64, "stp x30, x19, [sp, #-16]!", "fe 4f bf a9", "[sp-16]=lr [sp-8]=r19 sp=sp-16");
    check(a64, "ldp x30, x19, [sp], #16", "fe 4f c1 a8", "lr=[sp+0] r19=[sp+8] sp=sp+16");
    check(a64, "stp xzr, x30, [sp, #16]", "ff 7b 01 a9", "[sp+24]=lr");
    check(a64, "stp x30, xzr, [sp, #16]", "fe 7f 01 a9", "[sp+16]=lr");
    check(a64, "ldnp x29, x30, [sp, #16]", "fd 7b 41 a8", "fp=[sp+16] lr=[sp+24]");
    check(a64, "str x30, [sp, #-16]!", "fe 0f 1f f8", "[sp-16]=lr sp=sp-16");
    check(a64, "ldr x30, [sp], #16", "fe 07 41 f8", "lr=[sp+0] sp=sp+16");
    check(a64, "ldr x30, [sp, #4088]", "fe ff 47 f9", "lr=[sp+4088]");
    check(a64, "stp x29, x30, [x0]", "1d 78 00 a9", "");
}

TEST(a64_moves) {
    check(a64, "sub sp, sp, #48", "ff c3 00 d1", "sp=sp-48");
    check(a64, "add sp, sp, #2, lsl #12", "ff 0b 40 91", "sp=sp+8192");
    check(a64, "mov x29, sp", "fd 03 00 91", "fp=sp+0");
    check(a64, "add x29, sp, #16", "fd 43 00 91", "fp=sp+16");
    check(a64, "mov sp, x29", "bf 03 00 91", "sp=fp+0");
}

TEST(a64_returns) {
    check(a64, "ret", "c0 03 5f d6", "return lr");
    check(a64, "retaa", "ff 0b 5f d6", "return lr");
    check(a64, "eret", "e0 03 9f d6", "leave trap");
    check(a64, "br x16", "00 02 1f d6", "jump r16");
    check(a64, "blr x3", "60 00 3f d6", "call lr");
}

TEST(rv32_full_size) {
    check(rv32, "addi sp, sp, -2032", "13 01 01 81", "sp=sp-2032");
    check(rv32, "sw ra, 2028(sp)", "23 26 11 7e", "[sp+2028]=lr");
    check(rv32, "lw ra, 2028(sp)", "83 20 c1 7e", "lr=[sp+2028]");
    check(rv32, "sw s0, -4(sp)", "23 2e 81 fe", "[sp-4]=fp");
    check(rv32, "addi s0, sp, 2032", "13 04 01 7f", "fp=sp+2032");
    check(rv32, "add sp, sp, t0", "33 01 51 00", "sp=?");
    check(rv32, "lw ra, 0(a0)", "83 20 05 00", "lr=?");
    check(rv32, "sb ra, 0(sp)", "23 00 11 00", "");
    check(rv32, "ret", "67 80 00 00", "return lr");
    check(rv32, "jr t0", "67 80 02 00", "return r5");
    check(rv32, "jr a5", "67 80 07 00", "jump r15");
    check(rv32, "jalr a5", "e7 80 07 00", "call lr");
    check(rv32, "jalr t0, 0(t1)", "e7 02 03 00", "call r5");
    check(rv32, "mret", "73 00 20 30", "leave trap");
}

TEST(rv32_compressed) {
    check(rv32, "c.addi sp, -16", "41 11", "sp=sp-16");
    check(rv32, "c.addi16sp sp, -496", "41 71", "sp=sp-496");
    check(rv32, "c.addi16sp sp, 336", "71 61", "sp=sp+336");
    check(rv32, "c.swsp ra, 172(sp)", "06 d7", "[sp+172]=lr");
    check(rv32, "c.lwsp ra, 172(sp)", "ba 50", "lr=[sp+172]");
    check(rv32, "c.addi4spn s0, sp, 676", "40 15", "fp=sp+676");
    check(rv32, "c.mv sp, s0", "22 81", "sp=fp+0");
    check(rv32, "c.add sp, t0", "16 91", "sp=?");
    check(rv32, "c.fswsp ft1, 8(sp)", "06 e4", "");
    check(rv32, "c.jr ra", "82 80", "return lr");
    check(rv32, "c.jalr a5", "82 97", "call lr");
}

TEST(rv64_whole_registers) {
    check(rv64, "sd ra, 1032(sp)", "23 34 11 40", "[sp+1032]=lr");
    check(rv64, "ld ra, 1032(sp)", "83 30 81 40", "lr=[sp+1032]");
    check(rv64, "c.sdsp ra, 328(sp)", "86 e6", "[sp+328]=lr");
    check(rv64, "c.ldsp s0, 328(sp)", "36 64", "fp=[sp+328]");
    check(rv64, "c.swsp ra, 12(sp)", "06 c6", "");
    check(rv64, "lw ra, 1032(sp)", "83 20 81 40", "lr=?");
    check(rv64, "c.addiw a0, 1", "05 25", "r10=?");
}

TEST(zcmp_and_zcmt) {
    check(rv32_zcm, "cm.push {ra}, -16", "42 b8", "[sp-4]=lr sp=sp-16");
    check(rv32_zcm, "cm.push {ra, s0}, -64", "5e b8", "[sp-8]=lr [sp-4]=fp sp=sp-64");
    check(rv32_zcm, "cm.push {ra, s0-s2}, -48", "7a b8",
          "[sp-16]=lr [sp-12]=fp [sp-8]=r9 [sp-4]=r18 sp=sp-48");
    check(rv64_zcm, "cm.push {ra, s0-s2}, -48", "76 b8",
          "[sp-32]=lr [sp-24]=fp [sp-16]=r9 [sp-8]=r18 sp=sp-48");
    check(rv32_zcm, "cm.pop {ra, s0-s1}, 32", "66 ba", "lr=[sp+20] fp=[sp+24] r9=[sp+28] sp=sp+32");
    check(rv64_zcm, "cm.pop {ra, s0-s1}, 32", "62 ba", "lr=[sp+8] fp=[sp+16] r9=[sp+24] sp=sp+32");
    check(rv32_zcm, "cm.popret {ra, s0}, 32", "56 be", "lr=[sp+24] fp=[sp+28] sp=sp+32 return lr");
    check(rv32_zcm, "cm.popretz {ra}, 16", "42 bc", "lr=[sp+12] sp=sp+16 return lr");
    check(rv32_zcm, "cm.popret {ra, s0-s11}, 112", "fe be",
          "lr=[sp+60] fp=[sp+64] r9=[sp+68] r18=[sp+72] r19=[sp+76] r20=[sp+80] r21=[sp+84] "
          "r22=[sp+88] r23=[sp+92] r24=[sp+96] r25=[sp+100] r26=[sp+104] r27=[sp+108] "
          "sp=sp+112 return lr");
    check(rv32_zcm, "cm.mvsa01 s0, s1", "26 ac", "fp=?");
    check(rv32_zcm, "cm.mva01s s0, s1", "66 ac", "");
    check(rv32_zcm, "cm.jt 31", "7e a0", "jump");
    check(rv32_zcm, "cm.jalt 32", "82 a0", "call lr");
    /* Without those extensions, the same bits store a float. */
    check(rv32, "c.fsdsp fa6, 48(sp)", "42 b8", "");
    check(rv32, "c.fsdsp ft0, 64(sp)", "82 a0", "");
}

TEST(x86_frames_and_returns) {
    check(x86, "mov %esp, %ebp", "89 e5", "fp=sp+0");
    check(x86, "{load} mov %esp, %ebp", "8b ec", "fp=sp+0");
    check(x86, "mov %sp, %bp", "66 89 e5", "");
    check(x86, "mov %eax, %ebp", "89 c5", "");
    check(x86, "ret", "c3", "return");
    check(x86, "ret $8", "c2 08 00", "return");
    check(x86, "iret", "cf", "leave trap");
    check(x86, "call *%eax", "ff d0", "call");
    check(x86, "jmp *4(%esp)", "ff 64 24 04", "jump");
}

TEST(x86_64_frames_and_returns) {
    check(x86_64, "mov %rsp, %rbp", "48 89 e5", "fp=sp+0");
    check(x86_64, "{load} mov %rsp, %rbp", "48 8b ec", "fp=sp+0");
    check(x86_64, "mov %r12, %r13", "4d 89 e5", "");
    check(x86_64, "mov %esp, %ebp", "89 e5", "");
    check(x86_64, "rep ret", "f3 c3", "return");
    check(x86_64, "iretq", "48 cf", "leave trap");
    check(x86_64, "call *0x100(%r12)", "41 ff 94 24 00 01 00 00", "call");
}

TEST(an_instruction_that_is_cut_off_is_invalid) {
    static const uint8_t half_of_push_w[] = {0x2d, 0xe9};
    code_view code = {.bytes = half_of_push_w, .start = 0x1000, .size = 2, .thumb = true};
    assert_int_equal(arch_decode(arch_of(EM_ARM), &code, 0x1000).flow, FLOW_INVALID);
    assert_int_equal(arch_decode(arch_of(EM_ARM), &code, 0x0ffe).flow, FLOW_INVALID);
    assert_int_equal(arch_decode(arch_of(EM_ARM), &code, 0x1002).flow, FLOW_INVALID);
}

RUN_TESTS(cmocka_unit_test(thumb_pushes_and_pops), cmocka_unit_test(thumb_moves),
          cmocka_unit_test(thumb_returns), cmocka_unit_test(a32_pushes_and_pops),
          cmocka_unit_test(a32_moves), cmocka_unit_test(a32_returns),
          cmocka_unit_test(a64_pushes_and_pops), cmocka_unit_test(a64_moves),
          cmocka_unit_test(a64_returns), cmocka_unit_test(rv32_full_size),
          cmocka_unit_test(rv32_compressed), cmocka_unit_test(rv64_whole_registers),
          cmocka_unit_test(zcmp_and_zcmt), cmocka_unit_test(x86_frames_and_returns),
          cmocka_unit_test(x86_64_frames_and_returns),
          cmocka_unit_test(an_instruction_that_is_cut_off_is_invalid))
