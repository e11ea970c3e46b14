/* The rules of RISC-V, and the decoder of RV32 and RV64 with compressed instructions. The fields
 * have the names that the RISC-V Instruction Set Manual uses. Above each scattered immediate stands
 * the manual's list of its bits, in the order in which the instruction holds them. */
#include "arch/decoders.h"

enum { MACHINE_RISCV = 243 /* EM_RISCV */, FULL_SIZE = 4, COMPRESSED_SIZE = 2 };

enum { ZERO = 0, RA = 1, SP = 2, T0 = 5, S0 = 8, S2 = 18 };

/* A jump that links through `zero` keeps no return address. */
static void set_jump_and_link(instruction *out, unsigned rd, uint64_t from, int64_t offset) {
    set_branch(out, rd == ZERO ? FLOW_JUMP : FLOW_CALL, from, offset);
    out->via = (uint8_t)rd;
}

static void set_register_jump(instruction *out, unsigned rd, unsigned rs1) {
    if (rd != ZERO)
        set_indirect(out, FLOW_CALL_INDIRECT, rd);
    else if (rs1 == RA || rs1 == T0) /* The routines of -msave-restore link through t0. */
        set_indirect(out, FLOW_RETURN, rs1);
    else
        set_indirect(out, FLOW_JUMP_INDIRECT, rs1);
}

/* 32-bit instructions */

/* The opcode, bits 6 to 0. */
enum {
    OP_LOAD = 0x03,      /* lw rd, offset(rs1) */
    OP_IMMEDIATE = 0x13, /* addi rd, rs1, imm */
    OP_AUIPC = 0x17,     /* auipc rd, imm */
    OP_STORE = 0x23,     /* sw rs2, offset(rs1) */
    OP_REGISTER = 0x33,  /* add rd, rs1, rs2 */
    OP_LUI = 0x37,       /* lui rd, imm */
    OP_BRANCH = 0x63,    /* beq rs1, rs2, label */
    OP_JALR = 0x67,      /* jalr rd, offset(rs1) */
    OP_JAL = 0x6f,       /* jal rd, label */
    OP_SYSTEM = 0x73,    /* mret, ecall, csrrw */
};

/* funct3, bits 14 to 12, picks among the instructions of an opcode. */
enum { FUNCT3_ADDI = 0, FUNCT3_JALR = 0, FUNCT3_LW_SW = 2, FUNCT3_LD_SD = 3 };

enum { MRET = 0x30200073, SRET = 0x10200073 };

static unsigned opcode_of(uint32_t word) {
    return bits(word, 6, 0);
}

static unsigned rd_of(uint32_t word) {
    return bits(word, 11, 7);
}

static unsigned funct3_of(uint32_t word) {
    return bits(word, 14, 12);
}

static unsigned rs1_of(uint32_t word) {
    return bits(word, 19, 15);
}

static unsigned rs2_of(uint32_t word) {
    return bits(word, 24, 20);
}

static int64_t i_immediate(uint32_t word) {
    return sign_extend(bits(word, 31, 20), 12);
}

static int64_t u_immediate(uint32_t word) {
    return sign_extend(bits(word, 31, 12) << 12, 32);
}

/* [11:5] ... [4:0] */
static int64_t s_immediate(uint32_t word) {
    return sign_extend(bits(word, 31, 25) << 5 | bits(word, 11, 7), 12);
}

/* [12|10:5] ... [4:1|11] */
static int64_t b_immediate(uint32_t word) {
    return sign_extend(bit(word, 31) << 12 | bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1 |
                           bit(word, 7) << 11,
                       13);
}

/* [20|10:1|11|19:12] */
static int64_t j_immediate(uint32_t word) {
    return sign_extend(bit(word, 31) << 20 | bits(word, 30, 21) << 1 | bit(word, 20) << 11 |
                           bits(word, 19, 12) << 12,
                       21);
}

/* After `auipc rs1, high`, the target of `jalr rd, low(rs1)` is known. */
static void decode_jalr(const code_view *code, uint64_t address, uint32_t word, instruction *out) {
    uint64_t address_before = address - FULL_SIZE;
    uint32_t before = code_word(code, address_before);
    if (opcode_of(before) == OP_AUIPC && rd_of(before) == rs1_of(word))
        set_jump_and_link(out, rd_of(word), address_before,
                          u_immediate(before) + i_immediate(word));
    else
        set_register_jump(out, rd_of(word), rs1_of(word));
}

/* Whether a load or a store moves a whole register from or to the stack. */
static bool is_stack_word(const code_view *code, uint32_t word) {
    return rs1_of(word) == SP && funct3_of(word) == (code->wide ? FUNCT3_LD_SD : FUNCT3_LW_SW);
}

static void decode_full(const code_view *code, uint64_t address, uint32_t word, instruction *out) {
    switch (opcode_of(word)) {
    case OP_JAL:
        set_jump_and_link(out, rd_of(word), address, j_immediate(word));
        break;
    case OP_JALR:
        if (funct3_of(word) == FUNCT3_JALR)
            decode_jalr(code, address, word, out);
        break;
    case OP_BRANCH:
        set_conditional_jump(out, address, b_immediate(word));
        break;
    case OP_SYSTEM:
        if (word == MRET || word == SRET)
            out->flow = FLOW_TRAP_RETURN;
        break;
    case OP_LOAD:
        if (is_stack_word(code, word))
            set_stack_access(out, LOAD, register_set(rd_of(word)), i_immediate(word));
        else
            set_overwritten(out, rd_of(word));
        break;
    case OP_STORE:
        if (is_stack_word(code, word))
            set_stack_access(out, STORE, register_set(rs2_of(word)), s_immediate(word));
        break;
    case OP_IMMEDIATE:
        if (funct3_of(word) == FUNCT3_ADDI)
            set_move(out, rd_of(word), rs1_of(word), i_immediate(word));
        else
            set_overwritten(out, rd_of(word));
        break;
    case OP_REGISTER:
    case OP_LUI:
        set_overwritten(out, rd_of(word));
        break;
    default:
        break;
    }
}

/* 16-bit instructions */

/* Bits 15 to 13 (funct3) and 1 to 0 (the quadrant) pick the instruction. */
enum {
    COMPRESSED_OPCODE_MASK = 0xe003,
    C_ADDI4SPN = 0x0000, /* c.addi4spn rd, sp, imm */
    C_ADDI = 0x0001,     /* c.addi rd, imm */
    C_JAL = 0x2001,      /* c.jal label; on RV64 c.addiw rd, imm */
    C_LI = 0x4001,       /* c.li rd, imm */
    C_LUI = 0x6001,      /* c.lui rd, imm; with sp as rd, c.addi16sp sp, imm */
    C_J = 0xa001,        /* c.j label */
    C_BEQZ = 0xc001,     /* c.beqz rs1, label */
    C_BNEZ = 0xe001,     /* c.bnez rs1, label */
    C_LWSP = 0x4002,     /* c.lwsp rd, offset(sp) */
    C_LDSP = 0x6002,     /* c.ldsp rd, offset(sp); on RV32 a float */
    C_REGISTER = 0x8002, /* c.mv, c.add, c.jr, c.jalr */
    C_FSDSP = 0xa002,    /* c.fsdsp rs2, offset(sp), or else all of Zcmp and Zcmt */
    C_SWSP = 0xc002,     /* c.swsp rs2, offset(sp) */
    C_SDSP = 0xe002,     /* c.sdsp rs2, offset(sp); on RV32 a float */
    C_ILLEGAL = 0x0000,  /* all 16 bits */
};

/* [5:4|9:6|2|3] */
static int64_t addi4spn_immediate(uint32_t half) {
    return bits(half, 12, 11) << 4 | bits(half, 10, 7) << 6 | bit(half, 6) << 2 | bit(half, 5) << 3;
}

/* [5] ... [4:0] */
static int64_t addi_immediate(uint32_t half) {
    return sign_extend(bit(half, 12) << 5 | bits(half, 6, 2), 6);
}

/* [9] ... [4|6|8:7|5] */
static int64_t addi16sp_immediate(uint32_t half) {
    return sign_extend(bit(half, 12) << 9 | bit(half, 6) << 4 | bit(half, 5) << 6 |
                           bits(half, 4, 3) << 7 | bit(half, 2) << 5,
                       10);
}

/* [11|4|9:8|10|6|7|3:1|5] */
static int64_t jump_offset(uint32_t half) {
    return sign_extend(bit(half, 12) << 11 | bit(half, 11) << 4 | bits(half, 10, 9) << 8 |
                           bit(half, 8) << 10 | bit(half, 7) << 6 | bit(half, 6) << 7 |
                           bits(half, 5, 3) << 1 | bit(half, 2) << 5,
                       12);
}

/* [8|4:3] ... [7:6|2:1|5] */
static int64_t branch_offset(uint32_t half) {
    return sign_extend(bit(half, 12) << 8 | bits(half, 11, 10) << 3 | bits(half, 6, 5) << 6 |
                           bits(half, 4, 3) << 1 | bit(half, 2) << 5,
                       9);
}

/* [5] ... [4:2|7:6] */
static int64_t lwsp_offset(uint32_t half) {
    return bit(half, 12) << 5 | bits(half, 6, 4) << 2 | bits(half, 3, 2) << 6;
}

/* [5] ... [4:3|8:6] */
static int64_t ldsp_offset(uint32_t half) {
    return bit(half, 12) << 5 | bits(half, 6, 5) << 3 | bits(half, 4, 2) << 6;
}

/* [5:2|7:6] */
static int64_t swsp_offset(uint32_t half) {
    return bits(half, 12, 9) << 2 | bits(half, 8, 7) << 6;
}

/* [5:3|8:6] */
static int64_t sdsp_offset(uint32_t half) {
    return bits(half, 12, 10) << 3 | bits(half, 9, 7) << 6;
}

static unsigned compressed_rs2_of(uint32_t half) {
    return bits(half, 6, 2);
}

static void decode_compressed_register(uint32_t half, instruction *out) {
    unsigned rd = rd_of(half);
    unsigned rs2 = compressed_rs2_of(half);
    bool adds_or_links = bit(half, 12);
    if (rs2 != ZERO && adds_or_links) /* c.add rd, rs2 */
        set_overwritten(out, rd);
    else if (rs2 != ZERO) /* c.mv rd, rs2 */
        set_move(out, rd, rs2, 0);
    else if (rd != ZERO) /* c.jalr rd, c.jr rd */
        set_register_jump(out, adds_or_links ? RA : ZERO, rd);
}

static void decode_compressed_stack_word(const code_view *code, uint32_t half, instruction *out) {
    uint32_t opcode = half & COMPRESSED_OPCODE_MASK;
    if (opcode == C_LWSP && !code->wide)
        set_stack_access(out, LOAD, register_set(rd_of(half)), lwsp_offset(half));
    else if (opcode == C_LDSP && code->wide)
        set_stack_access(out, LOAD, register_set(rd_of(half)), ldsp_offset(half));
    else if (opcode == C_SWSP && !code->wide)
        set_stack_access(out, STORE, register_set(compressed_rs2_of(half)), swsp_offset(half));
    else if (opcode == C_SDSP && code->wide)
        set_stack_access(out, STORE, register_set(compressed_rs2_of(half)), sdsp_offset(half));
}

/* Zcmp and Zcmt. Of the registers that they copy, only the frame pointer matters, so cm.mva01s,
 * which sets a0 and a1, does nothing here. */

// clang-format off
static const encoding
    cm_push    = {.mask = 0xff03, .value = 0xb802}, /* cm.push {ra, s0-sN}, -size */
    cm_pop     = {.mask = 0xff03, .value = 0xba02}, /* cm.pop {ra, s0-sN}, size */
    cm_popretz = {.mask = 0xff03, .value = 0xbc02}, /* cm.popretz {ra, s0-sN}, size */
    cm_popret  = {.mask = 0xff03, .value = 0xbe02}, /* cm.popret {ra, s0-sN}, size */
    cm_mvsa01  = {.mask = 0xfc63, .value = 0xac22}, /* cm.mvsa01 r1s, r2s */
    cm_table   = {.mask = 0xfc03, .value = 0xa002}; /* cm.jt index, cm.jalt index */
// clang-format on

enum {
    /* Values of rlist. Each from the first on adds a register, but the last adds s10 and s11. */
    RLIST_RA_ALONE = 4,
    RLIST_ALL = 15,
    S_REGISTER_COUNT = 12,
    STACK_ALIGNMENT = 16,
    FIRST_JALT_INDEX = 32, /* lower ones are cm.jt */
};

static uint32_t registers_of_rlist(unsigned rlist) {
    unsigned s_count = rlist == RLIST_ALL ? S_REGISTER_COUNT : rlist - RLIST_RA_ALONE;
    uint32_t registers = register_set(RA);
    for (unsigned s = 0; s < s_count; s++)
        registers |= register_set(s < 2 ? S0 + s : S2 + s - 2);
    return registers;
}

/* The registers lie at the top of the frame, with ra lowest. */
static void decode_push_or_pop(const code_view *code, uint32_t half, instruction *out) {
    unsigned rlist = bits(half, 7, 4);
    if (rlist < RLIST_RA_ALONE) /* reserved */
        return;
    uint32_t registers = registers_of_rlist(rlist);
    int64_t word_size = code->wide ? 8 : 4;
    int64_t saved_size = word_size * __builtin_popcount(registers);
    int64_t units = (saved_size + STACK_ALIGNMENT - 1) / STACK_ALIGNMENT + bits(half, 3, 2);
    int64_t frame_size = units * STACK_ALIGNMENT;
    if (matches(half, cm_push)) {
        set_stack_access(out, STORE, registers, -saved_size);
        set_move(out, SP, SP, -frame_size);
        return;
    }
    set_stack_access(out, LOAD, registers, frame_size - saved_size);
    set_move(out, SP, SP, frame_size);
    if (!matches(half, cm_pop))
        set_indirect(out, FLOW_RETURN, RA);
}

static void decode_zcm(const code_view *code, uint32_t half, instruction *out) {
    bool pops = matches(half, cm_pop) || matches(half, cm_popret) || matches(half, cm_popretz);
    if (pops || matches(half, cm_push))
        decode_push_or_pop(code, half, out);
    else if (matches(half, cm_mvsa01) && (bits(half, 9, 7) == 0 || bits(half, 4, 2) == 0))
        set_overwritten(out, S0); /* r1s and r2s count from s0 */
    else if (matches(half, cm_table) && bits(half, 9, 2) >= FIRST_JALT_INDEX)
        set_indirect(out, FLOW_CALL_INDIRECT, RA);
    else if (matches(half, cm_table))
        set_indirect(out, FLOW_JUMP_INDIRECT, NO_REGISTER);
}

static void decode_compressed(const code_view *code, uint64_t address, uint32_t half,
                              instruction *out) {
    unsigned rd = rd_of(half);
    switch (half & COMPRESSED_OPCODE_MASK) {
    case C_ADDI4SPN: /* Its rd has three bits, which count from s0. */
        if (half != C_ILLEGAL)
            set_move(out, S0 + bits(half, 4, 2), SP, addi4spn_immediate(half));
        break;
    case C_ADDI:
        set_move(out, rd, rd, addi_immediate(half));
        break;
    case C_JAL:
        if (code->wide)
            set_overwritten(out, rd);
        else
            set_jump_and_link(out, RA, address, jump_offset(half));
        break;
    case C_LI:
        set_overwritten(out, rd);
        break;
    case C_LUI:
        if (rd == SP)
            set_move(out, SP, SP, addi16sp_immediate(half));
        else
            set_overwritten(out, rd);
        break;
    case C_J:
        set_jump_and_link(out, ZERO, address, jump_offset(half));
        break;
    case C_BEQZ:
    case C_BNEZ:
        set_conditional_jump(out, address, branch_offset(half));
        break;
    case C_REGISTER:
        decode_compressed_register(half, out);
        break;
    case C_FSDSP:
        if (code->has_zcm)
            decode_zcm(code, half, out);
        break;
    default:
        decode_compressed_stack_word(code, half, out);
        break;
    }
}

static void decode_riscv(const code_view *code, uint64_t address, instruction *out) {
    static const encoding not_compressed = {.mask = 0x3, .value = 0x3};
    uint32_t half = code_halfword(code, address);
    if (matches(half, not_compressed)) {
        out->size = FULL_SIZE;
        decode_full(code, address, code_word(code, address), out);
    } else {
        out->size = COMPRESSED_SIZE;
        decode_compressed(code, address, half, out);
    }
}

const arch riscv_rules = {
    .name = "RISC-V",
    .machine = MACHINE_RISCV,
    .records_link = true,
    .has_two_step_call = true,
    .stack_register = SP,
    .frame_register = S0,
    .link_register = RA,
    .second_link_register = T0,
    .decode = decode_riscv,
};
