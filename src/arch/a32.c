#include "arch/decoders.h"

enum { SP = 13, LR = 14, PC = 15 };

static const uint32_t mov_lr_pc = 0x01a0e00f;

static flow flow_of_pc_write(uint32_t word) {
    bool is_load = (word & 0x0c10f000) == 0x0410f000 && (word & 0x02000010) != 0x02000010;
    bool is_load_multiple = (word & 0x0e108000) == 0x08108000;
    bool is_compare_or_other = (word & 0x01800000) == 0x01000000 || (word & 0x02000090) == 0x90;
    bool is_arithmetic = (word & 0x0c00f000) == 0xf000 && !is_compare_or_other;
    if ((is_load_multiple && bits(word, 22, 22)) || (is_arithmetic && bits(word, 20, 20)))
        return FLOW_TRAP_RETURN;
    if ((word & 0x0fffffff) == 0x012fff1e || (word & 0x0fffffff) == 0x01a0f00e)
        return FLOW_RETURN;
    if (is_load_multiple || (is_load && bits(word, 19, 16) == SP))
        return FLOW_RETURN;
    return is_load || is_arithmetic || (word & 0x0ffffff0) == 0x012fff10 ? FLOW_JUMP_INDIRECT
                                                                         : FLOW_NEXT;
}

void decode_a32(const code_view *code, uint64_t address, instruction *out) {
    uint32_t word = code_unit(code, address, 4), condition = bits(word, 31, 28);
    out->size = 4;
    out->conditional = condition < 14;
    if (bits(word, 27, 25) == 5) {
        bool exchanges = condition == 15;
        set_branch(out, exchanges || bits(word, 24, 24) ? FLOW_CALL : FLOW_JUMP, address + 8,
                   bits(word, 23, 0) << 2 | (exchanges ? bits(word, 24, 24) << 1 : 0), 26);
    } else if (condition == 15) {
        out->flow = (word & 0x0e500000) == 0x08100000 ? FLOW_TRAP_RETURN : FLOW_NEXT;
    } else if ((word & 0x0ffffff0) == 0x012fff30) {
        out->flow = FLOW_CALL_INDIRECT;
    } else {
        out->flow = flow_of_pc_write(word);
        /* Before BLX existed, a call through a pointer set LR by hand. */
        if (out->flow == FLOW_JUMP_INDIRECT &&
            bits(code_unit(code, address - 4, 4), 27, 0) == mov_lr_pc)
            out->flow = FLOW_CALL_INDIRECT;
    }
}
