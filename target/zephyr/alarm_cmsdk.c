/* The first CMSDK timer of the MPS2 boards, in firmware that has no counter driver. It runs at the
 * CPU's rate, and goes on counting after 0, so it is its own clock. */
#include "alarm.h"

#include <zephyr/kernel.h>

#define NODE DT_NODELABEL(timer0)

typedef struct {
    uint32_t control;
    uint32_t value; /* counts down, and interrupts at 0 */
    uint32_t reload;
    uint32_t interrupt; /* writing 1 clears it */
} cmsdk_timer;

enum { CONTROL_ENABLE = 1 << 0, CONTROL_INTERRUPT_ENABLE = 1 << 3 };

static volatile cmsdk_timer *const timer = (cmsdk_timer *)DT_REG_ADDR(NODE);

/* The time at which the timer reaches 0, or last did. */
static uint32_t zero_time;

scfw_alarm_properties scfw_alarm_describe(void) {
    return (scfw_alarm_properties){
        .name = "CMSDK timer", .hz = sys_clock_hw_cycles_per_sec(), .longest_delay = INT32_MAX};
}

static void on_interrupt(const void *unused) {
    timer->interrupt = 1;
    scfw_on_alarm();
}

int scfw_alarm_start(void) {
    IRQ_CONNECT(DT_IRQN(NODE), SCFW_HIGHEST_INTERRUPT_PRIORITY, on_interrupt, NULL, 0);
    irq_enable(DT_IRQN(NODE));
    /* It has no one-shot mode, but this puts the next interrupt minutes away. */
    timer->reload = UINT32_MAX;
    timer->control = CONTROL_ENABLE | CONTROL_INTERRUPT_ENABLE;
    return 0;
}

void scfw_alarm_stop(void) {
    timer->control = 0;
}

uint32_t scfw_alarm_now(void) {
    return zero_time - timer->value;
}

int scfw_alarm_set(uint32_t delay) {
    uint32_t now = scfw_alarm_now();
    timer->value = delay;
    zero_time = now + delay;
    return 0;
}
