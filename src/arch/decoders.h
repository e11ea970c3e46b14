/* The rules of each instruction set, and the tools that their decoders share. */
#ifndef SCFW_ARCH_DECODERS_H
#define SCFW_ARCH_DECODERS_H

#include "arch/arch.h"

extern const arch arm_rules, aarch64_rules, riscv_rules, x86_rules, x86_64_rules, xtensa_rules;

/* Reading code */

/* How many bytes the code has from `address` on; 0 outside it. */
static inline size_t code_left(const code_view *code, uint64_t address) {
    /* An address below the start wraps around to an offset above the size. */
    uint64_t offset = address - code->start;
    return offset < code->size ? (size_t)(code->size - offset) : 0;
}

/* Outside the code these give 0; arch_decode rejects an instruction that reaches there. */
static inline uint32_t code_halfword(const code_view *code, uint64_t address) {
    if (code_left(code, address) < 2)
        return 0;
    const uint8_t *at = code->bytes + (address - code->start);
    uint16_t little = (uint16_t)(at[0] | at[1] << 8);
    return code->big_endian ? __builtin_bswap16(little) : little;
}

static inline uint32_t code_word(const code_view *code, uint64_t address) {
    if (code_left(code, address) < 4)
        return 0;
    const uint8_t *at = code->bytes + (address - code->start);
    uint32_t little = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    return code->big_endian ? __builtin_bswap32(little) : little;
}

/* Taking an instruction apart */

/* The bits that are fixed in an instruction, and their values. The others are its operands. */
typedef struct {
    uint32_t mask, value;
} encoding;

static inline bool matches(uint32_t word, encoding wanted) {
    return (word & wanted.mask) == wanted.value;
}

/* What the manuals write as word[high:low]. */
static inline uint32_t bits(uint32_t word, unsigned high, unsigned low) {
    return word >> low & ((2U << (high - low)) - 1);
}

static inline uint32_t bit(uint32_t word, unsigned number) {
    return word >> number & 1;
}

static inline int64_t negated_if(bool is_negative, int64_t amount) {
    return is_negative ? -amount : amount;
}

static inline uint32_t register_set(unsigned number) {
    return 1U << number;
}

/* Describing it */

static inline void set_branch(instruction *out, flow kind, uint64_t from, int64_t offset) {
    out->flow = kind;
    out->target = from + (uint64_t)offset;
}

static inline void set_conditional_jump(instruction *out, uint64_t from, int64_t offset) {
    set_branch(out, FLOW_JUMP, from, offset);
    out->conditional = true;
}

static inline void set_indirect(instruction *out, flow kind, unsigned via) {
    out->flow = kind;
    out->via = (uint8_t)via;
}

static inline void set_move(instruction *out, unsigned to, unsigned from, int64_t add) {
    out->move.to = (uint8_t)to;
    out->move.from = (uint8_t)from;
    out->move.add = (int32_t)add;
}

/* The register gets a value that we do not follow. */
static inline void set_overwritten(instruction *out, unsigned to) {
    set_move(out, to, NO_REGISTER, 0);
}

typedef enum { STORE, LOAD } stack_access;

static inline void set_stack_access(instruction *out, stack_access access, uint32_t registers,
                                    int64_t slot) {
    if (access == LOAD)
        out->loads = registers;
    else
        out->stores = registers;
    out->slot = (int32_t)slot;
}

#endif
