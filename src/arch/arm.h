/* What 32-bit Arm's two encodings, Thumb and A32, have in common. */
#ifndef SCFW_ARCH_ARM_H
#define SCFW_ARCH_ARM_H

#include "arch/decoders.h"

enum { FP = 7 /* in Thumb code */, SP = 13, LR = 14, PC = 15, WORD_SIZE = 4 };

void decode_thumb(const code_view *code, uint64_t address, instruction *out);
void decode_a32(const code_view *code, uint64_t address, instruction *out);

static inline int64_t words(uint32_t count) {
    return WORD_SIZE * (int64_t)count;
}

static inline int64_t list_size(uint32_t registers) {
    return words((uint32_t)__builtin_popcount(registers));
}

/* Loading the PC from the stack is a return. */
static inline void set_arm_access(instruction *out, stack_access access, uint32_t registers,
                                  int64_t slot) {
    set_stack_access(out, access, registers, slot);
    if (has_register(out->loads, PC))
        set_indirect(out, FLOW_RETURN, PC);
}

static inline void set_push(instruction *out, uint32_t registers) {
    int64_t size = list_size(registers);
    set_stack_access(out, STORE, registers, -size);
    set_move(out, SP, SP, -size);
}

static inline void set_pop(instruction *out, uint32_t registers) {
    set_arm_access(out, LOAD, registers, 0);
    if (registers)
        set_move(out, SP, SP, list_size(registers));
}

/* The manual's P and W bits, as they stand in the three forms of an address:
 *     [sp, #offset]  P        [sp, #offset]!  P and W        [sp], #offset  W */
typedef struct {
    int64_t offset;
    bool adds_first;  /* P */
    bool writes_back; /* W */
} indexing;

static inline void set_indexed(instruction *out, stack_access access, uint32_t registers,
                               indexing index) {
    set_arm_access(out, access, registers, index.adds_first ? index.offset : 0);
    if (index.writes_back && index.offset)
        set_move(out, SP, SP, index.offset);
}

#endif
