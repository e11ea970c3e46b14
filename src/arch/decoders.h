/* The decoders behind the table of instruction sets, and what they share. */
#ifndef SCFW_ARCH_DECODERS_H
#define SCFW_ARCH_DECODERS_H

#include "arch/arch.h"

void decode_thumb(const code_view *code, uint64_t address, instruction *out);
void decode_a32(const code_view *code, uint64_t address, instruction *out);
void decode_a64(const code_view *code, uint64_t address, instruction *out);
void decode_riscv(const code_view *code, uint64_t address, instruction *out);
void decode_x86(const code_view *code, uint64_t address, instruction *out);

static inline cursor code_cursor(const code_view *code, uint64_t address) {
    cursor bytes = {code->bytes, (size_t)code->size, code->big_endian, false};
    cursor_take(&bytes, address - code->start);
    return bytes;
}

/* Outside the code this gives 0; arch_decode rejects an instruction that reaches there. */
static inline uint32_t code_unit(const code_view *code, uint64_t address, size_t size) {
    cursor bytes = code_cursor(code, address);
    return (uint32_t)cursor_uint(&bytes, size);
}

static inline uint32_t bits(uint32_t word, unsigned high, unsigned low) {
    return word >> low & ((2U << (high - low)) - 1);
}

static inline void set_branch(instruction *out, flow kind, uint64_t from, uint32_t offset,
                              unsigned width) {
    out->flow = kind;
    out->target = from + (uint64_t)sign_extend(offset, width);
}

static inline void set_conditional_jump(instruction *out, uint64_t from, uint32_t offset,
                                        unsigned width) {
    set_branch(out, FLOW_JUMP, from, offset, width);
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

#endif
