/* Shares RISC-V's machine timer with the kernel's tick. Its one compare register is set to the tick
 * or to the alarm, whichever comes first. All of this runs with interrupts masked, but for
 * scfw_freertos_mtime_count. */
#include "scfw_freertos_glue.h"

#ifdef SCFW_FREERTOS_CAN_SHARE_MTIME

/* From the kernel's port.c. On a tick, its handler writes ullNextTime through the pointer, and then
 * adds one tick's counts to ullNextTime. */
extern uint64_t ullNextTime;
extern const size_t uxTimerIncrementsForOneTick;
extern volatile uint64_t *pullMachineTimerCompareRegister;

/* mtime or mtimecmp, which RV32 can only reach in halves. */
typedef struct {
    uint32_t low, high;
} timer_register;

#define MTIME ((volatile timer_register *)(configMTIME_BASE_ADDRESS))

/* Not static, since the trap handler's assembly names them. */
extern bool scfw_freertos_mtime_has_alarm;
bool scfw_freertos_on_mtime(void);

__attribute__((used)) bool scfw_freertos_mtime_has_alarm;
static uint64_t alarm_due;
static volatile uint64_t *compare_register;

static uint64_t read_time(void) {
    /* Read again if the low half wrapped in between. */
    uint32_t high;
    uint32_t low;
    do {
        high = MTIME->high;
        low = MTIME->low;
    } while (high != MTIME->high);
    return (uint64_t)high << 32 | low;
}

static uint64_t tick_due(void) {
    return ullNextTime - uxTimerIncrementsForOneTick;
}

static void interrupt_at(uint64_t due) {
    volatile timer_register *compare = (volatile timer_register *)compare_register;
    compare->high = UINT32_MAX; /* so that no half-written time is due */
    compare->low = (uint32_t)due;
    compare->high = (uint32_t)(due >> 32);
}

static void interrupt_at_alarm_or(uint64_t tick) {
    interrupt_at(alarm_due < tick ? alarm_due : tick);
}

uint32_t scfw_freertos_mtime_count(void) {
    return MTIME->low;
}

void scfw_freertos_mtime_set_alarm(uint32_t counts) {
    if (!scfw_freertos_mtime_has_alarm)
        compare_register = pullMachineTimerCompareRegister;
    scfw_freertos_mtime_has_alarm = true;
    alarm_due = read_time() + counts;
    interrupt_at_alarm_or(tick_due());
}

void scfw_freertos_mtime_cancel_alarm(void) {
    if (!scfw_freertos_mtime_has_alarm)
        return;
    scfw_freertos_mtime_has_alarm = false;
    pullMachineTimerCompareRegister = compare_register;
    interrupt_at(tick_due());
}

/* In the timer's interrupt, while there is an alarm. True if the kernel's handler has to follow. */
__attribute__((used)) bool scfw_freertos_on_mtime(void) {
    uint64_t now = read_time();
    /* A tick that falls due during the sample gets an interrupt of its own. */
    bool tick_is_due = now >= tick_due();
    if (now >= alarm_due)
        scfw_freertos_on_alarm();

    /* The kernel's write would cancel the alarm, so it is made here and the kernel's is led away.
     * Doing that no sooner keeps the tick right in a firmware whose traps never come here. */
    if (tick_is_due && scfw_freertos_mtime_has_alarm) {
        static uint64_t unused_compare;
        pullMachineTimerCompareRegister = &unused_compare;
        interrupt_at_alarm_or(ullNextTime);
    }
    return tick_is_due;
}

#endif
