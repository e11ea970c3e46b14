/* Code that call frame information describes badly, or not at all. The build may define ONLY as one
 * of the jobs. Jobs are called through a pointer, and leave stale return addresses of such calls
 * for one another, since those fit any callee. The numbers mean nothing. */
#include "work.h"

#if __STDC_HOSTED__
#include <setjmp.h>
#endif

SEPARATE static void count(unsigned value) {
    result += value;
}

static void litter(unsigned depth);
static void (*volatile const litter_again)(unsigned) = litter;

SEPARATE static void litter(unsigned depth) {
    if (depth)
        litter_again(depth - 1);
    result++;
}

/* Inline assembly that moves SP, around a loop and around a call. */
#ifdef __arm__
#define LOOP_BELOW_SP ".syntax unified\n sub sp, #8\n 1: subs %0, #1\n bne 1b\n add sp, #8"
#define CALL_BELOW_SP "push {r0-r3}\n bl called_by_hand\n pop {r0-r3}"
#define CHANGED_BY_CALL "r12", "lr", "cc", "memory"
#define COUNTER "+l"
#elif defined(__riscv)
#define LOOP_BELOW_SP "addi sp, sp, -16\n 1: addi %0, %0, -1\n bnez %0, 1b\n addi sp, sp, 16"
#define CALL_BELOW_SP "addi sp, sp, -16\n call called_by_hand\n addi sp, sp, 16"
#define CHANGED_BY_CALL "ra", "a0", "a1", "a2", "a3", "a4", "a5", "memory"
#define COUNTER "+r"
#endif

void called_by_hand(void);

__attribute__((used)) SEPARATE void called_by_hand(void) {
    for (unsigned i = 0; i < 4; i++)
        result += i;
}

SEPARATE static void assembly(unsigned seed) {
    unsigned turns = 20 + seed % 8;
    count(seed);
#ifdef LOOP_BELOW_SP
    __asm__ volatile(LOOP_BELOW_SP : COUNTER(turns) : : "cc");
    __asm__ volatile(CALL_BELOW_SP : : : CHANGED_BY_CALL);
#endif
    result += turns;
}

/* On Arm this lies in RAM, which a call reaches only through a veneer. With FAR_CODE_CALLS it also
 * leaves a return address there, outside the sampler's code range. */
#ifdef __arm__
__attribute__((section(".sdata.far")))
#endif
SEPARATE void
far_away(unsigned value);

void far_away(unsigned value) {
#ifdef FAR_CODE_CALLS
    called_by_hand();
#endif
    result ^= value;
}

SEPARATE static void veneers(unsigned seed) {
    for (unsigned i = 0; i < 8; i++)
        far_away(seed + i);
}

/* At -Os on Thumb-1, GCC calls __gnu_thumb1_case_uqi for this. */
SEPARATE static void execute(unsigned operation) {
    // clang-format off
    switch (operation) {
    case 0: result += 7; break;
    case 1: result ^= 9; break;
    case 2: count(3); result--; break;
    case 3: result = 1; break;
    case 4: result |= 32; break;
    case 5: result <<= 2; break;
    case 6: result >>= 1; break;
    default: break;
    }
    // clang-format on
}

SEPARATE static void switches(unsigned seed) {
    for (unsigned i = 0; i < 8; i++)
        execute((seed + i) % 7);
}

SEPARATE static void soft_float(unsigned seed) {
    volatile float level = (float)seed;
    result += (unsigned)(level * 0.75F - level / 3.0F);
}

/* At -Oz, clang moves what these have in common into functions of its own. */
#define STIR()                                                                                     \
    do {                                                                                           \
        result = result * 5 + 1;                                                                   \
        result ^= result >> 3;                                                                     \
        result += result << 2;                                                                     \
    } while (0)
#define STIRRING_LEAF(name, amount)                                                                \
    SEPARATE static void name(void) {                                                              \
        STIR();                                                                                    \
        result += (amount);                                                                        \
    }
#define STIRRING_CALLER(name, leaf)                                                                \
    SEPARATE static unsigned name(unsigned first, unsigned second) {                               \
        leaf();                                                                                    \
        STIR();                                                                                    \
        count(first);                                                                              \
        count(second);                                                                             \
        return result * first + second;                                                            \
    }
STIRRING_LEAF(stir_gently, 2)
STIRRING_LEAF(stir_well, 3)
STIRRING_LEAF(stir_hard, 4)
STIRRING_CALLER(mix_gently, stir_gently)
STIRRING_CALLER(mix_well, stir_well)
STIRRING_CALLER(mix_hard, stir_hard)

SEPARATE static void outlined(unsigned seed) {
    result += mix_gently(seed, result) + mix_well(result, seed) + mix_hard(seed + 1, result);
}

/* An epilogue, and then a jump to a function that branches. */
SEPARATE static void hand_over(unsigned seed) {
    count(seed);
    execute(seed % 7);
}

SEPARATE static void tail_calls(unsigned seed) {
    for (unsigned i = 0; i < 4; i++)
        hand_over(seed + i);
}

#if __STDC_HOSTED__
/* NOLINTNEXTLINE(misc-no-recursion): longjmp leaves several frames at once. */
SEPARATE static void sink_and_jump(jmp_buf way_out, unsigned depth) {
    if (depth == 0)
        longjmp(way_out, 1);
    if (depth < 8)
        sink_and_jump(way_out, depth - 1);
    result++;
}

SEPARATE static void long_jumps(unsigned seed) {
    jmp_buf way_out;
    if (!setjmp(way_out))
        sink_and_jump(way_out, seed % 4);
    result++;
}
#else
#define long_jumps count
#endif

#ifdef ONLY
#define JOBS ONLY
#else
#define JOBS assembly, veneers, switches, soft_float, outlined, tail_calls, long_jumps
#endif
static void (*volatile const jobs[])(unsigned) = {JOBS};

SEPARATE static void run_jobs(unsigned round) {
    litter(round % 4);
    for (unsigned i = 0; i < sizeof jobs / sizeof *jobs; i++)
        jobs[i](round);
}

void first_thread_work(unsigned round) {
    run_jobs(round);
    result++; /* prevents a tail call */
}

void second_thread_work(unsigned round) {
    run_jobs(~round);
    result++; /* prevents a tail call */
}

void interrupt_work(unsigned round) {
    run_jobs(round + 1);
    result++; /* prevents a tail call */
}
