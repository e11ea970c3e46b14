/* Tells code addresses, return addresses and EXC_RETURN from the other words of a stack. */
#ifndef SCFW_TARGET_SRC_ADDRESSES_H
#define SCFW_TARGET_SRC_ADDRESSES_H

#include "code_reads.h"
#include "scfw_sampler.h"

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define SCFW_CORTEX_M 1
#else
#define SCFW_CORTEX_M 0
#endif

enum {
    /* Bit 0 of a return address: set in Thumb code, and clear everywhere else. */
    SCFW_THUMB_BIT = SCFW_CORTEX_M ? 1 : 0,
    /* In bytes. */
    SCFW_SHORTEST_CALL = 2,
    SCFW_LONGEST_CALL = 4,
};

/* On Cortex-M a handler starts with EXC_RETURN in LR. Bits 7 to 31 are set, and the others say
 * how the interrupted code's registers were saved. */
#define SCFW_LOWEST_EXC_RETURN 0xffffff80U
enum {
    SCFW_EXC_RETURN_SECURE_HANDLER = 1 << 0,
    SCFW_EXC_RETURN_RESERVED = 1 << 1, /* always clear */
    SCFW_EXC_RETURN_PROCESS_STACK = 1 << 2,
    SCFW_EXC_RETURN_THREAD_MODE = 1 << 3,
    SCFW_EXC_RETURN_NO_FPU_FRAME = 1 << 4,
    SCFW_EXC_RETURN_PLAIN_STACKING = 1 << 5,
    SCFW_EXC_RETURN_SECURE_STACK = 1 << 6,
};

static inline bool scfw_is_exception_return(uintptr_t word) {
    return SCFW_CORTEX_M && word >= SCFW_LOWEST_EXC_RETURN;
}

/* Whether the address, and the `before` bytes below it, lie in a code range. */
static inline bool scfw_is_code(const scfw_config *config, uintptr_t address, uintptr_t before) {
    const scfw_range *range = config->code;
    unsigned left = config->code_count;
    if (left == 0)
        return false;
    /* With its test at the end, this loop saves two jumps for each address at -Os. */
    do {
        if (address >= (uintptr_t)range->start + before && address <= (uintptr_t)range->end)
            return true;
        range++;
        left--;
    } while (left > 0);
    return false;
}

/* Whether a call ends at this address: a long one of two half-words, or a short one. */
#if SCFW_CORTEX_M

static inline bool scfw_follows_call(uintptr_t address) {
    enum {
        BL_FIRST_5_BITS = 0x1e, /* bl label    11110... ........ */
        BL_SECOND_2_BITS = 0x3, /*             11...... ........ */
        BLX_9_BITS = 0x8f,      /* blx rN      01000111 1NNNN000 */
    };
    uint16_t first = scfw_code_halfword(address - SCFW_LONGEST_CALL);
    uint16_t second = scfw_code_halfword(address - SCFW_SHORTEST_CALL);
    /* Shifts, since Thumb-1 would have to load each mask from flash. */
    if (first >> (16 - 5) == BL_FIRST_5_BITS && second >> (16 - 2) == BL_SECOND_2_BITS)
        return true;
    return second >> (16 - 9) == BLX_9_BITS;
}

#elif defined(__riscv)

static inline bool scfw_follows_call(uintptr_t address) {
    enum {
        /* jal rd, label; jalr rd, rs    ........ .110.111 */
        JAL_MASK = 0x0077,
        JAL_OR_JALR = 0x0067,
        /* c.jal label                   001..... ......01 */
        C_JAL_MASK = 0xe003,
        C_JAL = 0x2001,
        /* c.jalr rs                     1001.... .0000010 */
        C_JALR_MASK = 0xf07f,
        C_JALR = 0x9002,
        /* cm.jalt index, and cm.jt      101000.. ......10 */
        CM_JALT_MASK = 0xfc03,
        CM_JALT = 0xa002,
    };
    uint16_t first = scfw_code_halfword(address - SCFW_LONGEST_CALL);
    if ((first & JAL_MASK) == JAL_OR_JALR)
        return true;
    uint16_t second = scfw_code_halfword(address - SCFW_SHORTEST_CALL);
#ifdef __riscv_zcmt
    if ((second & CM_JALT_MASK) == CM_JALT)
        return true;
#endif
    return (second & C_JAL_MASK) == C_JAL || (second & C_JALR_MASK) == C_JALR;
}

#else

/* AArch64 is walked by frame pointers alone, so only a test on a PC gets here. */
static inline bool scfw_follows_call(uintptr_t address) {
    (void)address;
    return true;
}

#endif

/* Small numbers look like addresses where flash starts at 0, but few of them follow a call. */
static inline bool scfw_is_return_address(const scfw_config *config, uintptr_t word) {
    if ((word & 1) != SCFW_THUMB_BIT)
        return false;
    uintptr_t address = word - SCFW_THUMB_BIT;
    if (!scfw_is_code(config, address, SCFW_LONGEST_CALL))
        return false;
    return scfw_follows_call(address);
}

#endif
