/* Walks a Cortex-M stack by .ARM.exidx, as Zephyr's perf does, in the place of the sampler's scan.
 * The table describes only the body of each function, so a walk from a prologue or an epilogue
 * goes wrong; the tests need just that. The format is in Arm's Exception Handling ABI.
 *
 * Link with --wrap=scfw_walk_frames, and define index_start and index_end as the table's bounds. */
#include "board.h"

#ifndef MOST_FRAMES
#define MOST_FRAMES 32
#endif

enum { R4 = 4, FP = 7, SP = 13, LR = 14, PC = 15, REGISTER_COUNT = 16, WORD = 4 };

typedef struct {
    uint32_t function; /* relative to this word */
    uint32_t content;  /* CANNOT_UNWIND, three opcodes, or the relative address of more */
} index_entry;

extern const index_entry index_start[], index_end[];

enum {
    CANNOT_UNWIND = 1,
    /* The top byte of the first word of opcodes. In the long form, a count of further words
     * follows. */
    SHORT_FORM = 0x80,
    LONG_FORM = 0x81,
};

/* The first opcode of each range. */
enum {
    RAISE_SP = 0x00,      /* 00xxxxxx           sp += 4 * x + 4 */
    LOWER_SP = 0x40,      /* 01xxxxxx           sp -= 4 * x + 4 */
    POP_LIST = 0x80,      /* 1000iiii iiiiiiii  pop {r4-r15} by the mask i */
    SET_SP = 0x90,        /* 1001nnnn           sp = rn */
    POP_RANGE = 0xa0,     /* 10100nnn           pop {r4-r[4+n]} */
    POP_RANGE_LR = 0xa8,  /* 10101nnn           pop {r4-r[4+n], lr} */
    FINISH = 0xb0,        /* 10110000 */
    POP_ARGUMENTS = 0xb1, /* 10110001 0000iiii  pop {r0-r3} by the mask i */
    RAISE_SP_FAR = 0xb2,  /* 10110010 xxxxxxxx  sp += FAR_BASE + 4 * x */
    POP_DOUBLES = 0xc9,   /* 11001001 sssscccc  vpop {d[s]-d[s+c]} */
};
enum { FAR_BASE = 0x204 };

typedef struct {
    uintptr_t registers[REGISTER_COUNT];
    scfw_range stack;
    const uint32_t *opcodes;
    unsigned next, end; /* in bytes, which count from the top of each word */
} walk;

/* The offset has 31 bits and a sign. */
static uintptr_t relative_target(const uint32_t *word) {
    int32_t offset = (int32_t)(*word << 1) / 2;
    return (uintptr_t)word + (uintptr_t)offset;
}

static const index_entry *entry_of(uintptr_t address) {
    for (const index_entry *after = index_end; after > index_start; after--)
        if (relative_target(&after[-1].function) <= address)
            return after - 1;
    return NULL;
}

static unsigned take_byte(walk *frame) {
    uint32_t word = frame->opcodes[frame->next / WORD];
    unsigned bytes_below = WORD - 1 - frame->next % WORD;
    frame->next++;
    return (word >> (8 * bytes_below)) & 0xff;
}

static bool find_opcodes(walk *frame) {
    const index_entry *entry = entry_of(frame->registers[PC]);
    if (!entry || entry->content == CANNOT_UNWIND)
        return false;
    bool is_inline = entry->content >> 24 == SHORT_FORM;
    frame->opcodes =
        is_inline ? &entry->content : (const uint32_t *)relative_target(&entry->content);
    frame->next = 0;
    frame->end = WORD;
    unsigned form = take_byte(frame);
    if (form == LONG_FORM)
        frame->end += WORD * take_byte(frame);
    return form == SHORT_FORM || form == LONG_FORM;
}

static bool pop(walk *frame, unsigned mask) {
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        if (!(mask & 1U << number))
            continue;
        uintptr_t sp = frame->registers[SP];
        if (sp % WORD || sp < (uintptr_t)frame->stack.start || sp >= (uintptr_t)frame->stack.end)
            return false;
        frame->registers[SP] = sp + WORD;
        frame->registers[number] = *(const uintptr_t *)sp;
    }
    return true;
}

static unsigned range_from_r4(unsigned more) {
    return ((2U << more) - 1) << R4;
}

static bool execute(walk *frame, unsigned opcode) {
    uintptr_t *sp = &frame->registers[SP];
    if (opcode < LOWER_SP)
        *sp += WORD * (opcode - RAISE_SP + 1);
    else if (opcode < POP_LIST)
        *sp -= WORD * (opcode - LOWER_SP + 1);
    else if (opcode < SET_SP)
        return pop(frame, ((opcode - POP_LIST) << 8 | take_byte(frame)) << R4);
    else if (opcode < POP_RANGE)
        *sp = frame->registers[opcode - SET_SP];
    else if (opcode < POP_RANGE_LR)
        return pop(frame, range_from_r4(opcode - POP_RANGE));
    else if (opcode < FINISH)
        return pop(frame, range_from_r4(opcode - POP_RANGE_LR) | 1U << LR);
    else if (opcode == POP_ARGUMENTS)
        return pop(frame, take_byte(frame));
    else if (opcode == RAISE_SP_FAR)
        *sp += FAR_BASE + WORD * take_byte(frame);
    else if (opcode == POP_DOUBLES)
        *sp += 2 * WORD * ((take_byte(frame) & 0xf) + 1);
    else
        return opcode == FINISH;
    return true;
}

static bool step_to_caller(walk *frame) {
    if (!find_opcodes(frame))
        return false;
    while (frame->next < frame->end)
        if (!execute(frame, take_byte(frame)))
            return false;
    frame->registers[PC] = frame->registers[LR];
    return true;
}

static bool is_code(uintptr_t address) {
    return address > (uintptr_t)code_start && address < (uintptr_t)code_end;
}

/* The linker and the compiler dictate these names. */
size_t walk_frames(const scfw_config *config, const scfw_context *context, uintptr_t *out,
                   size_t room, const unsigned *flags) __asm__("__wrap_scfw_walk_frames");
void short_personality(void) __asm__("__aeabi_unwind_cpp_pr0");
void long_personality(void) __asm__("__aeabi_unwind_cpp_pr1");

size_t walk_frames(const scfw_config *config, const scfw_context *context, uintptr_t *out,
                   size_t room, const unsigned *flags) {
    (void)config;
    (void)flags; /* Zephyr does not say where a walk has failed. */
    walk frame = {
        .registers =
            {[FP] = context->frame, [SP] = context->sp, [LR] = context->link, [PC] = context->pc},
        .stack = context->stack};
    size_t count = 0;
    while (count < room && count < MOST_FRAMES && is_code(frame.registers[PC])) {
        out[count] = frame.registers[PC];
        count++;
        if (!step_to_caller(&frame))
            break;
    }
    return count;
}

/* Nothing throws. These keep the library's unwinder out of the firmware. */
void short_personality(void) {
}

void long_personality(void) {
}
