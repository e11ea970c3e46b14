/* Samples on RISC-V's machine timer. */
#include "scfw_riscv.h"

#include "port.h"

#ifdef __riscv

/* CSR instructions are spelled with .insn, since not every -march names Zicsr. Its operands are
 * the SYSTEM opcode, the operation, rd, rs1, and the CSR's number as a signed 12-bit value. */
#define CSRR(rd, csr) ".insn i 0x73, 2, " rd ", x0, " csr "\n"   /* csrr rd, csr */
#define CSRS(csr, rs1) ".insn i 0x73, 2, x0, " rs1 ", " csr "\n" /* csrs csr, rs1 */
#define CSRC(csr, rs1) ".insn i 0x73, 3, x0, " rs1 ", " csr "\n" /* csrc csr, rs1 */
#define CSRW(csr, rs1) ".insn i 0x73, 1, x0, " rs1 ", " csr "\n" /* csrw csr, rs1 */
#define MSTATUS "0x300"
#define MIE "0x304"
#define MEPC "0x341"
#define MHARTID "0xf14 - 0x1000"

enum { MIE_MACHINE_SOFTWARE = 1 << 3, MIE_MACHINE_TIMER = 1 << 7 };
enum { MSTATUS_INTERRUPTS_ON = 1 << 3 };

/* mtime or mtimecmp, which RV32 can only reach in halves. */
typedef struct {
    uint32_t low, high;
} timer_register;

typedef struct hart_timer hart_timer;

/* What it takes to share the timer. Through pointers, so that other firmware links none of it. */
typedef struct {
    void (*take_over)(hart_timer *timer); /* at the start */
    void (*serve)(hart_timer *timer);     /* in each interrupt, after any sample */
    void (*give_back)(hart_timer *timer); /* at the end */
} timer_sharing;

struct hart_timer {
    uint64_t due;          /* of the next sample */
    scfw_sampler *sampler; /* NULL unless it has been started */
    volatile timer_register *time, *compare;
    const timer_sharing *sharing; /* NULL if the timer is the sampler's alone */
};

static hart_timer timers[SCFW_RISCV_HARTS];

static uintptr_t own_hart(void) {
    uintptr_t hart = 0;
    if (SCFW_RISCV_HARTS > 1)
        __asm__(CSRR("%0", MHARTID) : "=r"(hart));
    return hart;
}

static hart_timer *own_timer(void) {
    return &timers[own_hart()];
}

static uint64_t read_time(const hart_timer *timer) {
    /* Read again if the low half wrapped in between. */
    uint32_t high;
    uint32_t low;
    do {
        high = timer->time->high;
        low = timer->time->low;
    } while (high != timer->time->high);
    return (uint64_t)high << 32 | low;
}

static void set_compare(const hart_timer *timer, uint64_t time) {
    timer->compare->high = UINT32_MAX; /* so that no half-written time is due */
    timer->compare->low = (uint32_t)time;
    timer->compare->high = (uint32_t)(time >> 32);
}

static void mask_timer(void) {
    __asm__ volatile(CSRC(MIE, "%0") : : "r"(MIE_MACHINE_TIMER) : "memory");
}

static void unmask_timer(void) {
    __asm__ volatile(CSRS(MIE, "%0") : : "r"(MIE_MACHINE_TIMER) : "memory");
}

/* Sharing the timer with the firmware. */

typedef struct {
    void (*handle)(void);
    uint64_t due;      /* what the firmware has last put into mtimecmp */
    uint64_t last_set; /* what the sampler has */
} firmware_tick;

static firmware_tick firmware_ticks[SCFW_RISCV_HARTS];

static uint64_t read_compare(const hart_timer *timer) {
    return (uint64_t)timer->compare->high << 32 | timer->compare->low;
}

static void take_over(hart_timer *timer) {
    firmware_tick *tick = &firmware_ticks[own_hart()];
    tick->due = read_compare(timer);
    tick->last_set = tick->due < timer->due ? tick->due : timer->due;
    set_compare(timer, tick->last_set);
}

/* Puts the firmware's time back into mtimecmp, unless the firmware has written a new one there. */
static void give_back(hart_timer *timer) {
    const firmware_tick *tick = &firmware_ticks[own_hart()];
    if (read_compare(timer) == tick->last_set)
        set_compare(timer, tick->due);
}

/* The firmware's function finds mtimecmp as it left it, and so may add to it. */
static void serve(hart_timer *timer) {
    const firmware_tick *tick = &firmware_ticks[own_hart()];
    if (!timer->sampler) {
        tick->handle();
        return;
    }
    give_back(timer);
    if (read_time(timer) >= read_compare(timer))
        tick->handle();
    /* That function may have stopped the recording. */
    if (timer->sampler)
        take_over(timer);
}

void scfw_riscv_share_timer(void (*tick)(void)) {
    static const timer_sharing sharing = {
        .take_over = take_over, .serve = serve, .give_back = give_back};
    firmware_ticks[own_hart()].handle = tick;
    own_timer()->sharing = &sharing;
}

/* Sampling. */

/* Has the next sample fall due a period after `start`, or as many periods as reach the future. */
static void plan_sample(hart_timer *timer, uint64_t start) {
    timer->due = scfw_next_due_time(timer->sampler, start, read_time(timer));
    if (!timer->sharing)
        set_compare(timer, timer->due);
}

void scfw_riscv_stop(scfw_sampler *sampler) {
    hart_timer *timer = own_timer();
    mask_timer();
    scfw_stop(sampler);
    if (timer->sharing && timer->sampler)
        timer->sharing->give_back(timer);
    timer->sampler = NULL;
    if (timer->sharing)
        unmask_timer();
}

void scfw_riscv_start(scfw_sampler *sampler, uint32_t period, uintptr_t mtime, uintptr_t mtimecmp) {
    hart_timer *timer = own_timer();
    scfw_riscv_stop(sampler);
    mask_timer();
    timer->sampler = sampler;
    timer->time = (volatile timer_register *)mtime;
    timer->compare = (volatile timer_register *)mtimecmp;
    scfw_start(sampler, period, "mtime");
    uint64_t now = read_time(timer);
    sampler->last_due = (uint32_t)now;
    plan_sample(timer, now);
    if (timer->sharing)
        timer->sharing->take_over(timer);
    unmask_timer();
}

static void take_sample(hart_timer *timer, scfw_context *context) {
    uint32_t ticks = (uint32_t)timer->due - timer->sampler->last_due;
    timer->sampler->last_due = (uint32_t)timer->due;
    plan_sample(timer, timer->due);
    scfw_sample(timer->sampler, context, ticks);

    /* A sample that outlasts the period must not starve the firmware. */
    uint64_t now = read_time(timer);
    if (timer->sampler && now >= timer->due)
        plan_sample(timer, now);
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
    if (timer->sampler && read_time(timer) >= timer->due) {
        take_sample(timer, &context);
        /* scfw_config.describe has stopped the recording, so the tick need not be due. */
        if (!timer->sampler)
            return;
    }
    if (timer->sharing)
        timer->sharing->serve(timer);
    else if (!timer->sampler)
        mask_timer(); /* nothing else would ever clear the interrupt */
}

bool scfw_read_port_timer(const scfw_sampler *sampler, scfw_timer_reading *reading) {
    const hart_timer *timer = own_timer();
    if (sampler != timer->sampler)
        return false;
    reading->since_due = timer->time->low - sampler->last_due;
    return true;
}

void scfw_riscv_allow_interrupts(scfw_scan *scan, void *argument) {
    /* Another trap overwrites mepc and mstatus. */
    uintptr_t pc;
    uintptr_t status;
    uintptr_t enabled;
    __asm__ volatile(CSRR("%0", MEPC) : "=r"(pc));
    __asm__ volatile(CSRR("%0", MSTATUS) : "=r"(status));
    __asm__ volatile(CSRR("%0", MIE) : "=r"(enabled));
    uintptr_t held_back = enabled & (MIE_MACHINE_TIMER | MIE_MACHINE_SOFTWARE);

    __asm__ volatile(CSRC(MIE, "%0") : : "r"(held_back) : "memory");
    __asm__ volatile(CSRS(MSTATUS, "%0") : : "r"(MSTATUS_INTERRUPTS_ON) : "memory");
    scan(argument);
    __asm__ volatile(CSRW(MSTATUS, "%0") : : "r"(status) : "memory");
    __asm__ volatile(CSRS(MIE, "%0") : : "r"(held_back) : "memory");
    __asm__ volatile(CSRW(MEPC, "%0") : : "r"(pc) : "memory");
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
