/* The CPU's physical timer. The kernel uses only the virtual one, which runs at the same rate. */
#include "alarm.h"

#include <zephyr/kernel.h>

#define NODE DT_INST(0, arm_armv8_timer)

enum {
    CONTROL_ENABLE = 1 << 0,
    /* Lower is more urgent. A GIC has at least 16 levels, and so steps of at most 0x10. */
    PRIORITY = IRQ_DEFAULT_PRIORITY - 0x10,
};

/* The second of the node's interrupts is that of the non-secure physical timer. */
#define TIMER_IRQ DT_IRQ_BY_IDX(NODE, 1, irq)

static void set_control(uint64_t value) {
    __asm__ volatile("msr cntp_ctl_el0, %0\nisb" : : "r"(value));
}

scfw_alarm_properties scfw_alarm_describe(void) {
    return (scfw_alarm_properties){
        .name = "CNTP", .hz = sys_clock_hw_cycles_per_sec(), .longest_delay = INT32_MAX};
}

static void on_interrupt(const void *unused) {
    set_control(0);
    scfw_on_alarm();
}

int scfw_alarm_start(void) {
    IRQ_CONNECT(TIMER_IRQ, PRIORITY, on_interrupt, NULL, IRQ_TYPE_LEVEL);
    irq_enable(TIMER_IRQ);
    return 0;
}

void scfw_alarm_stop(void) {
    set_control(0);
}

uint32_t scfw_alarm_now(void) {
    return k_cycle_get_32();
}

int scfw_alarm_set(uint32_t delay) {
    __asm__ volatile("msr cntp_tval_el0, %0" : : "r"((uint64_t)delay));
    set_control(CONTROL_ENABLE);
    return 0;
}
