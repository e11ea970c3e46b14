/* Samples on RISC-V's machine timer. */
#include "scfw_riscv.h"

#ifdef __riscv

/* CSR instructions are spelled with .insn, since not every -march names Zicsr. Its operands are
 * the SYSTEM opcode, the operation, rd, rs1, and the CSR's number as a signed 12-bit value. */
#define CSRR(rd, csr) ".insn i 0x73, 2, " rd ", x0, " csr "\n"   /* csrr rd, csr */
#define CSRS(csr, rs1) ".insn i 0x73, 2, x0, " rs1 ", " csr "\n" /* csrs csr, rs1 */
#define CSRC(csr, rs1) ".insn i 0x73, 3, x0, " rs1 ", " csr "\n" /* csrc csr, rs1 */
#define MIE "0x304"
#define MEPC "0x341"
#define MHARTID "0xf14 - 0x1000"

enum { MIE_MACHINE_TIMER = 1 << 7 };

/* mtime or mtimecmp, which RV32 can only reach in halves. */
typedef struct {
    uint32_t low, high;
} timer_register;

typedef struct {
    scfw_sampler *sampler;
    volatile timer_register *time, *compare;
    uint32_t last_time; /* the low half, when the interrupt was last set */
} hart_timer;

static hart_timer timers[SCFW_RISCV_HARTS];

static hart_timer *own_timer(void) {
    uintptr_t hart = 0;
    if (SCFW_RISCV_HARTS > 1)
        __asm__(CSRR("%0", MHARTID) : "=r"(hart));
    return &timers[hart];
}

/* Returns the ticks since the last call. */
static uint32_t set_next_interrupt(hart_timer *timer) {
    uint32_t period = scfw_next_period(timer->sampler);

    /* Read again if the low half wrapped in between. */
    uint32_t high;
    uint32_t low;
    do {
        high = timer->time->high;
        low = timer->time->low;
    } while (high != timer->time->high);

    uint32_t due_low = low + period;
    uint32_t carry = due_low < low ? 1 : 0;
    timer->compare->high = UINT32_MAX; /* so that no half-written time is due */
    timer->compare->low = due_low;
    timer->compare->high = high + carry;

    uint32_t elapsed = low - timer->last_time;
    timer->last_time = low;
    return elapsed;
}

/* The signed difference of the low halves is right across their wrap. */
static bool is_due(const hart_timer *timer) {
    return (int32_t)(timer->time->low - timer->compare->low) >= 0;
}

void scfw_riscv_start(scfw_sampler *sampler, uint32_t period, uintptr_t mtime, uintptr_t mtimecmp) {
    hart_timer *timer = own_timer();
    timer->sampler = sampler;
    timer->time = (volatile timer_register *)mtime;
    timer->compare = (volatile timer_register *)mtimecmp;
    scfw_start(sampler, period, "mtime");
    set_next_interrupt(timer);
    __asm__ volatile(CSRS(MIE, "%0") : : "r"(MIE_MACHINE_TIMER) : "memory");
}

void scfw_riscv_stop(scfw_sampler *sampler) {
    __asm__ volatile(CSRC(MIE, "%0") : : "r"(MIE_MACHINE_TIMER) : "memory");
    scfw_stop(sampler);
}

/* Not static, since the handler's assembly calls it by name. */
void scfw_riscv_on_timer(uintptr_t pc, uintptr_t ra, uintptr_t sp, uintptr_t s0, uintptr_t t0);

__attribute__((used)) void scfw_riscv_on_timer(uintptr_t pc, uintptr_t ra, uintptr_t sp,
                                               uintptr_t s0, uintptr_t t0) {
    hart_timer *timer = own_timer();
    /* Every field is named, since leaving some to be zeroed may call memset. */
    scfw_context context = {
        .pc = pc,
        .link = ra,
        .sp = sp,
        .frame = s0,
        .second_link = t0,
        .in_interrupt = false,
        .thread = NULL,
        .thread_name = NULL,
        .stack = {.start = NULL, .end = NULL},
    };
    scfw_sample(timer->sampler, &context, set_next_interrupt(timer));

    /* A sample that outlasts the period must not starve the firmware. */
    if (timer->sampler->running && is_due(timer))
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

/* One slot for each register that a C function may change. */
#define FRAME_SIZE "16*" WORD

/* clang-format off */
#define AT(operation, name, slot) operation " " #name ", " #slot "*" WORD "(sp)\n"
#define LOWER_REGISTERS(op) \
    AT(op, ra, 0) AT(op, t0, 1) AT(op, t1, 2) AT(op, t2, 3) AT(op, a0, 4) \
    AT(op, a1, 5) AT(op, a2, 6) AT(op, a3, 7) AT(op, a4, 8) AT(op, a5, 9)
#ifdef __riscv_32e
#define UPPER_REGISTERS(op) /* RV32E has none */
#else
#define UPPER_REGISTERS(op) \
    AT(op, a6, 10) AT(op, a7, 11) AT(op, t3, 12) AT(op, t4, 13) AT(op, t5, 14) AT(op, t6, 15)
#endif

/* Aligned, so that mtvec can point straight at it. */
__attribute__((naked, aligned(4), used)) void scfw_riscv_timer_handler(void) {
    __asm__ volatile(
        /* Save the registers, on the interrupted stack. */
        "addi sp, sp, -" FRAME_SIZE "\n"
        LOWER_REGISTERS(SAVE)
        UPPER_REGISTERS(SAVE)

        /* Pass the interrupted code's pc, ra, sp, s0 and t0. */
        CSRR("a0", MEPC)
        "mv a1, ra\n"
        "addi a2, sp, " FRAME_SIZE "\n"
        "mv a3, s0\n"
        "mv a4, t0\n"
        "call scfw_riscv_on_timer\n"

        /* Restore the registers, and go back. */
        LOWER_REGISTERS(LOAD)
        UPPER_REGISTERS(LOAD)
        "addi sp, sp, " FRAME_SIZE "\n"
        "mret\n");
}
/* clang-format on */

#endif
