/* The first general-purpose timer of the LM3S6965 (qemu_cortex_m3), for which Zephyr has no driver.
 * It runs at the CPU's rate, so the kernel's cycle counter is its clock. */
#include "alarm.h"

#include <zephyr/kernel.h>

#define CLOCK_GATES (*(volatile uint32_t *)0x400fe104) /* RCGC1 */
#define TIMER(offset) (*(volatile uint32_t *)(0x40030000 + (offset)))

enum {
    GATE_OF_TIMER = 1 << 16,
    TIMER_IRQ = 19,

    /* Registers. */
    CONFIGURATION = 0x00,
    MODE = 0x04,
    CONTROL = 0x0c,
    INTERRUPT_MASK = 0x18,
    INTERRUPT_CLEAR = 0x24,
    LOAD = 0x28,

    /* Their values. */
    CONFIGURATION_32_BITS = 0,
    MODE_ONE_SHOT = 1,
    CONTROL_ENABLE = 1 << 0,
    INTERRUPT_TIMEOUT = 1 << 0,
};

scfw_alarm_properties scfw_alarm_describe(void) {
    return (scfw_alarm_properties){
        .name = "Stellaris timer", .hz = sys_clock_hw_cycles_per_sec(), .longest_delay = INT32_MAX};
}

static void on_interrupt(const void *unused) {
    TIMER(INTERRUPT_CLEAR) = INTERRUPT_TIMEOUT;
    scfw_on_alarm();
}

int scfw_alarm_start(void) {
    CLOCK_GATES |= GATE_OF_TIMER;
    IRQ_CONNECT(TIMER_IRQ, SCFW_HIGHEST_INTERRUPT_PRIORITY, on_interrupt, NULL, 0);
    irq_enable(TIMER_IRQ);
    TIMER(CONFIGURATION) = CONFIGURATION_32_BITS;
    TIMER(MODE) = MODE_ONE_SHOT;
    TIMER(INTERRUPT_MASK) = INTERRUPT_TIMEOUT;
    return 0;
}

void scfw_alarm_stop(void) {
    TIMER(CONTROL) = 0;
}

uint32_t scfw_alarm_now(void) {
    return k_cycle_get_32();
}

int scfw_alarm_set(uint32_t delay) {
    TIMER(LOAD) = delay;
    TIMER(CONTROL) = CONTROL_ENABLE;
    return 0;
}
