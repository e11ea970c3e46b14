/* The rules of AArch64, and the decoder of its instructions, A64. The fields have the names that
 * the Arm Architecture Reference Manual uses. */
#include "arch/decoders.h"

#include "base/vec.h"

enum { MACHINE_AARCH64 = 183 /* EM_AARCH64 */, INSTRUCTION_SIZE = 4, REGISTER_SIZE = 8 };

/* Number 31 is SP in an address, and the zero register as what is loaded or stored. */
enum { FP = 29, LR = 30, SP = 31, XZR = 31 };

// clang-format off
static const encoding
    branch         = {.mask = 0xfc000000, .value = 0x14000000}, /* b label */
    bl             = {.mask = 0xfc000000, .value = 0x94000000}, /* bl label */
    branch_if      = {.mask = 0xff000000, .value = 0x54000000}, /* b.eq label */
    branch_on_zero = {.mask = 0x7e000000, .value = 0x34000000}, /* cbz, cbnz rt, label */
    branch_on_bit  = {.mask = 0x7e000000, .value = 0x36000000}, /* tbz, tbnz rt, #bit, label */
    to_register    = {.mask = 0xfe000000, .value = 0xd6000000}, /* the next three, and eret */
    br             = {.mask = 0xfee00000, .value = 0xd6000000}, /* br, braa xn */
    blr            = {.mask = 0xfee00000, .value = 0xd6200000}, /* blr, blraa xn */
    ret            = {.mask = 0xfee00000, .value = 0xd6400000}, /* ret, retaa */
    add_immediate  = {.mask = 0xbf800000, .value = 0x91000000}, /* add, sub xd, xn, #imm12 */
    pair           = {.mask = 0xfe000000, .value = 0xa8000000}, /* ldp, stp xt, xt2, [xn...] */
    one_indexed    = {.mask = 0xffa00400, .value = 0xf8000400}, /* ldr, str xt, [xn], #imm9 */
    one_at_offset  = {.mask = 0xff800000, .value = 0xf9000000}; /* ldr, str xt, [xn, #imm12 * 8] */
// clang-format on

/* The two bits that say how an offset applies. */
typedef enum {
    NON_TEMPORAL, /* ldnp, stnp [sp, #offset] */
    POST_INDEX,   /* [sp], #offset */
    PLAIN_OFFSET, /* [sp, #offset] */
    PRE_INDEX,    /* [sp, #offset]! */
} indexing;

static void set_indexed(instruction *out, uint32_t word, uint32_t registers, indexing index,
                        int64_t offset) {
    stack_access access = bit(word, 22) ? LOAD : STORE;
    set_stack_access(out, access, registers & ~register_set(XZR), index == POST_INDEX ? 0 : offset);
    if (index == PRE_INDEX || index == POST_INDEX)
        set_move(out, SP, SP, offset);
}

static void decode_pair(uint32_t word, instruction *out) {
    unsigned rt = bits(word, 4, 0);
    unsigned rt2 = bits(word, 14, 10);
    int64_t offset = REGISTER_SIZE * sign_extend(bits(word, 21, 15), 7);
    set_indexed(out, word, register_set(rt) | register_set(rt2), bits(word, 24, 23), offset);
    if (rt == XZR) /* It takes up the first word, though it is in no set. */
        out->slot += REGISTER_SIZE;
    else
        out->highest_first = rt > rt2;
}

static void decode_based_on_sp(uint32_t word, instruction *out) {
    uint32_t one_register = register_set(bits(word, 4, 0));
    if (matches(word, pair)) {
        decode_pair(word, out);
    } else if (matches(word, one_indexed)) {
        int64_t offset = sign_extend(bits(word, 20, 12), 9);
        set_indexed(out, word, one_register, bits(word, 11, 10), offset);
    } else if (matches(word, one_at_offset)) {
        int64_t offset = REGISTER_SIZE * (int64_t)bits(word, 21, 10);
        set_indexed(out, word, one_register, PLAIN_OFFSET, offset);
    }
}

static void decode_add_immediate(uint32_t word, instruction *out) {
    int64_t imm12 = bits(word, 21, 10);
    bool is_shifted = bit(word, 22); /* #imm12, lsl #12 */
    bool subtracts = bit(word, 30);
    int64_t amount = is_shifted ? imm12 << 12 : imm12;
    set_move(out, bits(word, 4, 0), bits(word, 9, 5), negated_if(subtracts, amount));
}

static void decode_branch_to_register(uint32_t word, instruction *out) {
    if (matches(word, br))
        set_indirect(out, FLOW_JUMP_INDIRECT, bits(word, 9, 5));
    else if (matches(word, blr))
        out->flow = FLOW_CALL_INDIRECT;
    else if (matches(word, ret))
        out->flow = FLOW_RETURN;
    else
        out->flow = FLOW_TRAP_RETURN;
}

/* A signed number of instructions, in word[high:low]. */
static int64_t branch_offset(uint32_t word, unsigned high, unsigned low) {
    return INSTRUCTION_SIZE * sign_extend(bits(word, high, low), high - low + 1);
}

static void decode_a64(const code_view *code, uint64_t address, instruction *out) {
    uint32_t word = code_word(code, address);
    unsigned rn = bits(word, 9, 5);
    out->size = INSTRUCTION_SIZE;
    if (matches(word, branch))
        set_branch(out, FLOW_JUMP, address, branch_offset(word, 25, 0));
    else if (matches(word, bl))
        set_branch(out, FLOW_CALL, address, branch_offset(word, 25, 0));
    else if (matches(word, branch_if) || matches(word, branch_on_zero))
        set_conditional_jump(out, address, branch_offset(word, 23, 5));
    else if (matches(word, branch_on_bit))
        set_conditional_jump(out, address, branch_offset(word, 18, 5));
    else if (matches(word, to_register))
        decode_branch_to_register(word, out);
    else if (matches(word, add_immediate))
        decode_add_immediate(word, out);
    else if (rn == SP)
        decode_based_on_sp(word, out);
}

/* Tags and authentication codes fill the bits above the address, whose width the ELF lacks. They
 * spare this bit, which says whether those bits were all ones or all zeros. */
enum { UPPER_RANGE_BIT = 55 };

static size_t aarch64_forms(uint64_t raw, bool is_return, uint64_t forms[ADDRESS_FORM_LIMIT]) {
    static const unsigned widths[ADDRESS_FORM_LIMIT] = {56, 52, 48, 42, 40, 39, 36, 32};
    (void)is_return;
    bool is_upper = raw >> UPPER_RANGE_BIT & 1;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        uint64_t above = UINT64_MAX << widths[i];
        forms[i] = is_upper ? raw | above : raw & ~above;
    }
    return COUNT_OF(widths);
}

const arch aarch64_rules = {
    .name = "AArch64",
    .machine = MACHINE_AARCH64,
    .records_link = true,
    .stack_register = SP,
    .frame_register = FP,
    .link_register = LR,
    .second_link_register = NO_REGISTER,
    .address_forms = aarch64_forms,
    .decode = decode_a64,
};
