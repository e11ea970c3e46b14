/* Measures the time in which no sample could be taken: masked interrupts, and sleep. */
#ifndef SCFW_TARGET_SRC_TIMED_DELAY_H
#define SCFW_TARGET_SRC_TIMED_DELAY_H

#include "port.h"

/* Both times, read together in the timer's interrupt. What cannot be read is 0. */
typedef struct {
    scfw_timer_reading timer;
    uint32_t clock;
} scfw_moment;

/* Starts zeroed. Times are in ticks of the timer. */
typedef struct {
    bool has_moment;     /* of an earlier interrupt */
    uint32_t last_timer; /* the low half of the recording's time, at that moment */
    uint32_t last_clock;
    uint32_t latency; /* the shortest time yet from falling due to the reading */
    uint32_t longest; /* the longest, likewise */
} scfw_delay_meter;

/* In ticks of the timer. */
typedef struct {
    uint32_t masked; /* how late the interrupt is; 0 if it is on time */
    uint64_t asleep; /* since the interrupt before */
} scfw_delay;

/* Call this once in each interrupt. It adds to sampler->ticks the time that the timer has missed.
 */
void scfw_measure_delay(scfw_delay_meter *meter, scfw_sampler *sampler,
                        const scfw_real_time_config *real_time, const scfw_moment *now,
                        scfw_delay *delay);

#endif
