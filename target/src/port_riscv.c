#include "scfw_riscv.h"

#ifdef __riscv

enum { MACHINE_TIMER_BIT = 1 << 7 };

typedef struct {
    scfw_sampler *sampler;
    volatile uint32_t *time, *compare;
    uint32_t last_time;
} hart_timer;

static hart_timer timers[SCFW_RISCV_HARTS];

static hart_timer *own_timer(void) {
    uintptr_t hart = 0;
    if (SCFW_RISCV_HARTS > 1)
        __asm__(".insn i 0x73, 2, %0, x0, -236" : "=r"(hart)); /* csrr mhartid */
    return &timers[hart];
}

/* Returns the ticks since the last call. */
static uint32_t set_next_interrupt(hart_timer *timer) {
    uint32_t period = scfw_next_period(timer->sampler), high, low;
    do {
        high = timer->time[1];
        low = timer->time[0];
    } while (high != timer->time[1]);
    timer->compare[1] = UINT32_MAX;
    timer->compare[0] = low + period;
    timer->compare[1] = high + (low + period < low);
    uint32_t elapsed = low - timer->last_time;
    timer->last_time = low;
    return elapsed;
}

/* CSR instructions are spelled with .insn, since not every -march names Zicsr. */
void scfw_riscv_start(scfw_sampler *sampler, uint32_t period, uintptr_t mtime, uintptr_t mtimecmp) {
    hart_timer *timer = own_timer();
    timer->sampler = sampler;
    timer->time = (volatile uint32_t *)mtime;
    timer->compare = (volatile uint32_t *)mtimecmp;
    scfw_start(sampler, period, "mtime");
    set_next_interrupt(timer);
    __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x304"
                     :
                     : "r"(MACHINE_TIMER_BIT)
                     : "memory"); /* csrs mie */
}

void scfw_riscv_stop(scfw_sampler *sampler) {
    __asm__ volatile(".insn i 0x73, 3, x0, %0, 0x304"
                     :
                     : "r"(MACHINE_TIMER_BIT)
                     : "memory"); /* csrc mie */
    scfw_stop(sampler);
}

void scfw_riscv_on_timer(uintptr_t pc, uintptr_t link, uintptr_t sp, uintptr_t frame, uintptr_t t0);

__attribute__((used)) void scfw_riscv_on_timer(uintptr_t pc, uintptr_t link, uintptr_t sp,
                                               uintptr_t frame, uintptr_t t0) {
    hart_timer *timer = own_timer();
    scfw_context context = {pc, link, sp, frame, t0, false, NULL, NULL, {NULL, NULL}};
    scfw_sample(timer->sampler, &context, set_next_interrupt(timer));
    /* A sample that outlasts the period must not starve the firmware. */
    if (timer->sampler->running && (int32_t)(timer->time[0] - timer->compare[0]) >= 0)
        timer->sampler->ticks += set_next_interrupt(timer);
}

#if __riscv_xlen == 64
#define SAVE "sd"
#define LOAD "ld"
#define WORD "8"
#else
#define SAVE "sw"
#define LOAD "lw"
#define WORD "4"
#endif

#define AT(operation, name, slot) operation " " #name ", " #slot "*" WORD "(sp)\n"
#ifdef __riscv_32e
#define UPPER_REGISTERS(op)
#else
#define UPPER_REGISTERS(op)                                                                        \
    AT(op, a6, 10) AT(op, a7, 11) AT(op, t3, 12) AT(op, t4, 13) AT(op, t5, 14) AT(op, t6, 15)
#endif
#define CALLER_SAVED(op)                                                                           \
    AT(op, ra, 0)                                                                                  \
    AT(op, t0, 1)                                                                                  \
    AT(op, t1, 2)                                                                                  \
    AT(op, t2, 3)                                                                                  \
    AT(op, a0, 4)                                                                                  \
    AT(op, a1, 5) AT(op, a2, 6) AT(op, a3, 7) AT(op, a4, 8) AT(op, a5, 9) UPPER_REGISTERS(op)

/* clang-format off */
__attribute__((naked, aligned(4), used)) void scfw_riscv_timer_handler(void) {
    __asm__ volatile("addi sp, sp, -16*" WORD "\n"
                     CALLER_SAVED(SAVE)
                     ".insn i 0x73, 2, a0, x0, 0x341\n" /* csrr mepc */
                     "mv a1, ra\n"
                     "addi a2, sp, 16*" WORD "\n"
                     "mv a3, s0\n"
                     "mv a4, t0\n"
                     "call scfw_riscv_on_timer\n"
                     CALLER_SAVED(LOAD)
                     "addi sp, sp, 16*" WORD "\n"
                     "mret\n");
}
/* clang-format on */

#endif
