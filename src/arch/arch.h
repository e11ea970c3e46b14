/* The rules of one instruction set: address bits, registers, and what an instruction does to the
 * flow of control and to the stack. Registers have their DWARF numbers. */
#ifndef SCFW_ARCH_ARCH_H
#define SCFW_ARCH_ARCH_H

#include "base/cursor.h"

enum { NO_REGISTER = 0xff, ADDRESS_FORM_LIMIT = 8 };

typedef enum {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_CALL_INDIRECT,
    FLOW_JUMP,
    FLOW_JUMP_INDIRECT,
    FLOW_RETURN,
    FLOW_TRAP_RETURN,
    FLOW_INVALID,
} flow;

/* Loads and stores happen first, then the move, then the jump. */
typedef struct {
    flow flow;
    uint8_t size;
    bool conditional;
    uint8_t via;     /* the register that a call links through, or that an indirect jump follows */
    uint64_t target; /* of a direct call or jump */
    uint32_t loads, stores; /* registers, in ascending slots from SP + `slot` */
    int32_t slot;
    /* to = from + add, where `from` is NO_REGISTER if the value is unknown */
    struct {
        uint8_t to, from;
        int32_t add;
    } move;
} instruction;

typedef struct {
    const uint8_t *bytes;
    uint64_t start, size;
    bool big_endian; /* of instructions */
    bool wide;       /* 64-bit */
    bool thumb;
} code_view;

typedef struct {
    const char *name;
    unsigned machine;
    bool has_thumb_bit;
    /* Zephyr's unwinder records the link register as the second address, stale or not. */
    bool records_link;
    /* A handler's return address may be one of Cortex-M's EXC_RETURN values, which is no code. */
    bool has_exception_return;
    /* A far call takes two instructions, `auipc ra, high` and `jalr ra, low(ra)`. Between them the
     * link register holds no return address. */
    bool has_two_step_call;
    uint8_t stack_register, frame_register, link_register;
    /* Through which register-saving routines are called (RISC-V's t0); else NO_REGISTER. */
    uint8_t second_link_register;
    /* Where the code at `raw` may be linked, likeliest first. NULL: at `raw` only. */
    size_t (*address_forms)(uint64_t raw, bool is_return, uint64_t forms[ADDRESS_FORM_LIMIT]);
    /* NULL where this project has no decoder. */
    void (*decode)(const code_view *code, uint64_t address, instruction *out);
} arch;

/* Never NULL: an unknown machine gets rules that change nothing. */
const arch *arch_of(unsigned machine);
instruction arch_decode(const arch *rules, const code_view *code, uint64_t address);

static inline bool is_call(flow kind) {
    return kind == FLOW_CALL || kind == FLOW_CALL_INDIRECT;
}

static inline bool has_register(uint32_t set, unsigned number) {
    return number < 32 && (set >> number & 1);
}

#endif
