/* What the real-time console asks of the ports. Firmware without that console links none of it. */
#ifndef SCFW_TARGET_SRC_PORT_H
#define SCFW_TARGET_SRC_PORT_H

#include "scfw_real_time.h"
#include "stack.h"

/* In ticks of the timer. */
typedef struct {
    uint32_t since_due; /* of the interrupt that is being handled */
    /* If not 0, the timer starts again after this long, and since_due misses whole turns. */
    uint32_t turn;
    int32_t counted_ahead; /* scfw_sampler.ticks, less the time at which the interrupt fell due */
} scfw_timer_reading;

#if SCFW_CORTEX_M || defined(__riscv) || defined(__aarch64__)
/* In the timer's interrupt. It sets only the fields that may not be 0 for its timer. False if
 * another timer drives the sampler. */
bool scfw_read_port_timer(const scfw_sampler *sampler, scfw_timer_reading *reading);
#else
static inline bool scfw_read_port_timer(const scfw_sampler *sampler, scfw_timer_reading *reading) {
    (void)sampler;
    (void)reading;
    return false;
}
#endif

/* Only cores with Thumb-2 may change the priority of a handler that is running. */
#if SCFW_CORTEX_M && __ARM_ARCH_ISA_THUMB == 2
#define SCFW_PORT_ALLOWS_INTERRUPTS 1
/* The default for scfw_real_time_config.allow_interrupts. */
void scfw_port_allow_interrupts(scfw_scan *scan, void *argument);
#else
#define SCFW_PORT_ALLOWS_INTERRUPTS 0
static inline void scfw_port_allow_interrupts(scfw_scan *scan, void *argument) {
    scan(argument);
}
#endif

/* For a timer with a compare register. Counting from the last due time, and not from when its
 * handler ran, keeps masked time from shifting the samples after it. */
static inline uint64_t scfw_next_due_time(scfw_sampler *sampler, uint64_t last_due, uint64_t now) {
    uint64_t due = last_due + scfw_next_period(sampler);
    while (due <= now && sampler->period > 0)
        due += sampler->period;
    return due;
}

#endif
