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

/* Each hart has a compare register of its own. */
typedef struct {
    uint64_t alarm_due, kernel_due;
    bool is_shared; /* while recording */

    /* What the timer's interrupt leaves for the kernel, if it came while the kernel was busy. */
    bool kernel_is_announcing;
    bool must_announce;
    int32_t unannounced_ticks;
} hart_timer;

static hart_timer timers[SCFW_CPU_LIMIT];

static hart_timer *own_timer(void) {
    return &timers[scfw_cpu_number()];
}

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

static void set_compare(const hart_timer *timer) {
    uint64_t due = MIN(timer->alarm_due, timer->kernel_due);
    timer_register *compare = compare_register();
    compare->high = UINT32_MAX; /* so that no mix of old and new halves lies in the past */
    compare->low = (uint32_t)due;
    compare->high = (uint32_t)(due >> 32);
}

void __wrap_sys_clock_set_timeout(int32_t ticks, bool idle) {
    unsigned key = arch_irq_lock();
    hart_timer *timer = own_timer();
    __real_sys_clock_set_timeout(ticks, idle);
    if (timer->is_shared) {
        timer->kernel_due = read_register(compare_register());
        set_compare(timer);
    }
    arch_irq_unlock(key);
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

static void announce_what_is_left(hart_timer *timer) {
    if (timer->kernel_is_announcing)
        return;
    timer->kernel_is_announcing = true;
    while (timer->must_announce) {
        int32_t ticks = timer->unannounced_ticks;
        timer->unannounced_ticks = 0;
        timer->must_announce = false;
        announce_with_timer_unmasked(ticks);
    }
    timer->kernel_is_announcing = false;
}

/* Until the ticks are announced, the kernel's clock is behind by them, and other CPUs would set
 * timeouts that end early. An SMP kernel takes ticks while it announces others. This is done with
 * no ticks too, so that the way to each sample is as long, and none passes for late. */
static void announce_at_once(hart_timer *timer) {
    int32_t ticks = timer->unannounced_ticks;
    timer->unannounced_ticks = 0;
    timer->must_announce = false;
    __real_sys_clock_announce(ticks);
}

/* The driver calls this in each of the timer's interrupts, with the ticks that have passed. */
void __wrap_sys_clock_announce(int32_t ticks) {
    hart_timer *timer = own_timer();
    if (!timer->is_shared) {
        __real_sys_clock_announce(ticks);
        return;
    }
    uint64_t now = read_register(time_register());
    timer->unannounced_ticks += ticks;
    if (ticks > 0 || now >= timer->kernel_due) {
        timer->must_announce = true;
        timer->kernel_due = NEVER; /* the kernel sets it again at the end of announcing */
    }
    bool alarm_is_due = now >= timer->alarm_due;
    if (alarm_is_due)
        timer->alarm_due = NEVER;
    set_compare(timer);

    if (SCFW_SMP && (alarm_is_due || timer->kernel_is_announcing))
        announce_at_once(timer);
    if (alarm_is_due)
        scfw_on_alarm();
    announce_what_is_left(timer);
}

/* The entry code has saved what a nested interrupt would overwrite, and the alarm is set only after
 * the scan. */
void scfw_scan_unmasked(scfw_scan *scan, void *argument) {
    /* Other handlers would find the kernel's clock behind by what the driver has counted. */
    announce_what_is_left(own_timer());
    csr_set(mstatus, MSTATUS_IEN);
    scan(argument);
    csr_clear(mstatus, MSTATUS_IEN);
}

scfw_alarm_properties scfw_alarm_describe(void) {
    return (scfw_alarm_properties){
        .name = "mtime", .hz = sys_clock_hw_cycles_per_sec(), .longest_delay = INT32_MAX};
}

int scfw_alarm_start(void) {
    hart_timer *timer = own_timer();
    timer->alarm_due = NEVER;
    timer->kernel_due = read_register(compare_register());
    timer->is_shared = true;
    return 0;
}

/* Nothing is left to announce: only a thread calls this, or with SMP nothing is ever left. */
void scfw_alarm_stop(void) {
    hart_timer *timer = own_timer();
    if (!timer->is_shared)
        return;
    timer->alarm_due = NEVER;
    set_compare(timer);
    timer->is_shared = false;
}

uint32_t scfw_alarm_now(void) {
    return time_register()->low;
}

int scfw_alarm_set(uint32_t delay) {
    hart_timer *timer = own_timer();
    timer->alarm_due = read_register(time_register()) + delay;
    set_compare(timer);
    return 0;
}
