/* RISC-V's machine timer, shared with a tickless kernel. Its one compare register is set to the
 * kernel's next timeout or to the alarm, whichever comes first. The linker routes two calls between
 * the kernel and its timer driver through here. All of this runs with interrupts masked, except
 * where it says otherwise. */
#include "alarm.h"
#include "glue.h"

#define NODE DT_INST(0, riscv_machine_timer)
#define NEVER UINT64_MAX

/* A register of 64 bits, which RV32 reaches by halves. */
typedef volatile struct { uint32_t low, high; } timer_register;

void __real_sys_clock_set_timeout(int32_t ticks, bool idle);
void __real_sys_clock_announce(int32_t ticks);

static bool is_shared; /* while recording */
static uint64_t alarm_due = NEVER;
static uint64_t kernel_due = NEVER;

/* What the timer's interrupt leaves for the kernel, if it came while the kernel was busy. */
static bool kernel_is_announcing;
static bool must_announce;
static int32_t unannounced_ticks;

static timer_register *time_register(void) {
    return (timer_register *)DT_REG_ADDR_BY_NAME(NODE, mtime);
}

static timer_register *compare_register(void) {
    return (timer_register *)DT_REG_ADDR_BY_NAME(NODE, mtimecmp) + arch_proc_id();
}

static uint64_t read_register(timer_register *halves) {
    uint32_t high;
    uint32_t low;
    do {
        high = halves->high;
        low = halves->low;
    } while (high != halves->high);
    return (uint64_t)high << 32 | low;
}

static void set_compare(void) {
    uint64_t due = MIN(alarm_due, kernel_due);
    timer_register *compare = compare_register();
    compare->high = UINT32_MAX; /* so that no mix of old and new halves lies in the past */
    compare->low = (uint32_t)due;
    compare->high = (uint32_t)(due >> 32);
}

void __wrap_sys_clock_set_timeout(int32_t ticks, bool idle) {
    unsigned key = irq_lock();
    __real_sys_clock_set_timeout(ticks, idle);
    if (is_shared) {
        kernel_due = read_register(compare_register());
        set_compare();
    }
    irq_unlock(key);
}

/* Timer callbacks run in here. Handlers do not nest on RISC-V, so that they would never be sampled.
 * This lets in the timer's interrupt, and no other. */
static void announce_with_timer_unmasked(int32_t ticks) {
    unsigned long others = csr_read(mie) & ~BIT(DT_IRQN(NODE));
    csr_clear(mie, others);
    csr_set(mstatus, MSTATUS_IEN);
    __real_sys_clock_announce(ticks);
    csr_clear(mstatus, MSTATUS_IEN);
    csr_set(mie, others);
}

static void announce_what_is_left(void) {
    if (kernel_is_announcing)
        return;
    kernel_is_announcing = true;
    while (must_announce) {
        int32_t ticks = unannounced_ticks;
        unannounced_ticks = 0;
        must_announce = false;
        announce_with_timer_unmasked(ticks);
    }
    kernel_is_announcing = false;
}

/* The driver calls this in each of the timer's interrupts, with the ticks that have passed. */
void __wrap_sys_clock_announce(int32_t ticks) {
    if (!is_shared) {
        __real_sys_clock_announce(ticks);
        return;
    }
    uint64_t now = read_register(time_register());
    unannounced_ticks += ticks;
    if (ticks > 0 || now >= kernel_due) {
        must_announce = true;
        kernel_due = NEVER; /* the kernel sets it again at the end of announcing */
    }
    bool alarm_is_due = now >= alarm_due;
    if (alarm_is_due)
        alarm_due = NEVER;
    set_compare();

    if (alarm_is_due)
        scfw_on_alarm();
    announce_what_is_left();
}

/* The entry code has saved what a nested interrupt would overwrite, and the alarm is set only after
 * the scan. */
void scfw_scan_unmasked(scfw_scan *scan, void *argument) {
    /* Other handlers would find the kernel's clock behind by what the driver has counted. */
    announce_what_is_left();
    csr_set(mstatus, MSTATUS_IEN);
    scan(argument);
    csr_clear(mstatus, MSTATUS_IEN);
}

scfw_alarm_properties scfw_alarm_describe(void) {
    return (scfw_alarm_properties){
        .name = "mtime", .hz = sys_clock_hw_cycles_per_sec(), .longest_delay = INT32_MAX};
}

int scfw_alarm_start(void) {
    kernel_due = read_register(compare_register());
    is_shared = true;
    return 0;
}

/* Only a thread calls this, so nothing is left to announce. */
void scfw_alarm_stop(void) {
    if (!is_shared)
        return;
    alarm_due = NEVER;
    set_compare();
    is_shared = false;
}

uint32_t scfw_alarm_now(void) {
    return time_register()->low;
}

int scfw_alarm_set(uint32_t delay) {
    alarm_due = read_register(time_register()) + delay;
    set_compare();
    return 0;
}
