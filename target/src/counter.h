/* Makes a clock of 32 bits and an alarm that goes off once out of a vendor's counter.
 *
 * A counter may have few bits, and may count down. It either has alarms, or only a top value at
 * which it interrupts and starts again. Call these functions with its interrupt masked, or in it.
 */
#ifndef SCFW_TARGET_SRC_COUNTER_H
#define SCFW_TARGET_SRC_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

/* What set_alarm returns if the time passed while it was being set, and no interrupt will come. */
enum { SCFW_ALARM_MISSED = 1 };

/* Functions that return an int give 0, or the driver's negative error number. */
typedef struct {
    int (*start)(void);
    void (*stop)(void);
    int (*read)(uint32_t *value);
    uint32_t (*top)(void);
    int (*set_alarm)(uint32_t delay); /* in ticks from now */
    int (*set_top)(uint32_t top);     /* also starts the counter again, and its interrupt */
} scfw_counter_driver;

/* Starts zeroed but for the first five fields. */
typedef struct {
    const scfw_counter_driver *driver;
    uint32_t hz; /* 0 if the device is not ready */
    uint32_t largest_top;
    bool counts_up;
    bool has_alarms;

    uint32_t clock;
    uint32_t last_position; /* when the clock was read */
    int driver_error;       /* behind the last failure, or 0 */
} scfw_counter;

typedef enum {
    SCFW_COUNTER_WORKS,
    SCFW_COUNTER_NOT_READY,
    SCFW_COUNTER_TOO_SLOW,
    SCFW_COUNTER_TOO_FAST,
    SCFW_COUNTER_DOES_NOT_START,
    SCFW_COUNTER_CANNOT_BE_READ,
    SCFW_COUNTER_REFUSES_ALARM,
    SCFW_COUNTER_MISSES_ALARMS,
} scfw_counter_result;

/* What is wrong and what to do, to follow the counter's name. */
const char *scfw_counter_failure(scfw_counter_result result);

/* `period` is the sampler's, in ticks. */
scfw_counter_result scfw_counter_start(scfw_counter *counter, uint32_t period);

/* In ticks, modulo 2^32. It has to be read in every turn of the counter, which alarms within
 * scfw_counter_longest_delay see to. */
uint32_t scfw_counter_now(scfw_counter *counter);
uint32_t scfw_counter_longest_delay(const scfw_counter *counter);

/* Has the counter interrupt after `delay` ticks, or as soon after that as it can. */
scfw_counter_result scfw_counter_set_alarm(scfw_counter *counter, uint32_t delay);

/* Call this first in the interrupt of a counter without alarms. */
void scfw_counter_on_top(scfw_counter *counter);

#endif
