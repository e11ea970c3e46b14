#include "arch/decoders.h"

enum { SP = 31 };

static void decode_register_branch(uint32_t word, instruction *out) {
    unsigned operation = bits(word, 23, 21);
    if (operation == 1)
        out->flow = FLOW_CALL_INDIRECT;
    else if (operation == 0)
        set_indirect(out, FLOW_JUMP_INDIRECT, bits(word, 9, 5));
    else
        out->flow = operation == 2 ? FLOW_RETURN : FLOW_TRAP_RETURN;
}

static void decode_stack_access(uint32_t word, instruction *out) {
    uint32_t registers = 1U << bits(word, 4, 0);
    int64_t offset;
    unsigned mode; /* bit 0: writes SP back; bit 1: adds the offset first */
    if ((word & 0xfe000000) == 0xa8000000) {
        registers |= 1U << bits(word, 14, 10);
        offset = 8 * sign_extend(bits(word, 21, 15), 7);
        mode = bits(word, 24, 23);
    } else if ((word & 0xffa00400) == 0xf8000400) {
        offset = sign_extend(bits(word, 20, 12), 9);
        mode = bits(word, 11, 10);
    } else if ((word & 0xff800000) == 0xf9000000) {
        offset = 8 * (int64_t)bits(word, 21, 10);
        mode = 2;
    } else {
        return;
    }
    *(bits(word, 22, 22) ? &out->loads : &out->stores) = registers & ~(1U << SP);
    out->slot = mode & 2 ? (int32_t)offset : 0;
    if (mode & 1)
        set_move(out, SP, SP, offset);
}

void decode_a64(const code_view *code, uint64_t address, instruction *out) {
    uint32_t word = code_unit(code, address, 4);
    out->size = 4;
    if ((word & 0x7c000000) == 0x14000000)
        set_branch(out, word >> 31 ? FLOW_CALL : FLOW_JUMP, address, bits(word, 25, 0) << 2, 28);
    else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
        set_conditional_jump(out, address, bits(word, 23, 5) << 2, 21);
    else if ((word & 0x7e000000) == 0x36000000)
        set_conditional_jump(out, address, bits(word, 18, 5) << 2, 16);
    else if ((word & 0xfe000000) == 0xd6000000)
        decode_register_branch(word, out);
    else if ((word & 0xbf800000) == 0x91000000)
        set_move(out, bits(word, 4, 0), bits(word, 9, 5),
                 (bits(word, 30, 30) ? -1 : 1) *
                     ((int64_t)bits(word, 21, 10) << 12 * bits(word, 22, 22)));
    else if (bits(word, 9, 5) == SP)
        decode_stack_access(word, out);
}
