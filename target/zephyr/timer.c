/* Takes a sample at each due time. Periods are added to due times and not to the present, so that
 * a late sample knows by how much. */
#include "alarm.h"
#include "glue.h"

/* A shorter period has too few whole ticks to dither. */
enum { SHORTEST_DITHERED = 16 };

static scfw_sampler *const sampler = &scfw_zephyr_console.sampler;

static uint32_t longest_delay;
static uint32_t previous_due;
static uint32_t due;
static int error;

/* Negative once the time has passed. */
static int32_t ticks_until_due(uint32_t now) {
    return (int32_t)(due - now);
}

static void end_on_error(int result) {
    if (!IS_ENABLED(CONFIG_SCFW_COUNTER) || result == 0)
        return;
    error = result;
    scfw_stop(sampler);
}

/* A counter with few bits reaches a distant time in several alarms. */
static void set_alarm(uint32_t now) {
    end_on_error(scfw_alarm_set(MIN(due - now, longest_delay)));
}

static uint32_t next_period(void) {
    if (sampler->period < SHORTEST_DITHERED)
        return sampler->period;
    return scfw_next_period(sampler);
}

static void schedule_sample(void) {
    previous_due = due;
    due += next_period();
    uint32_t now = scfw_alarm_now();
    while (ticks_until_due(now) <= 0)
        due += next_period();
    set_alarm(now);
}

void scfw_on_alarm(void) {
    if (!sampler->running)
        return;
    uint32_t now = scfw_alarm_now();
    if (ticks_until_due(now) > 0) {
        set_alarm(now);
        return;
    }
    scfw_sample_interrupted(sampler, due - previous_due);
    if (sampler->running)
        schedule_sample();
}

/* The kernel's cycle counter can step back for a moment as SysTick wraps. That must not pass for a
 * delay of nearly 2^32 ticks. */
uint32_t scfw_ticks_since_due(void) {
    int32_t until_due = ticks_until_due(scfw_alarm_now());
    return until_due < 0 ? (uint32_t)-until_due : 0;
}

void scfw_timer_start(scfw_sampler *unused, uint32_t period) {
    scfw_alarm_properties properties = scfw_alarm_describe();
    longest_delay = properties.longest_delay;
    if (IS_ENABLED(CONFIG_SCFW_SAMPLES_SYSTICK))
        scfw_lower_systick();
    scfw_start(sampler, period, properties.name);

    unsigned key = irq_lock();
    end_on_error(scfw_alarm_start());
    if (sampler->running) {
        due = scfw_alarm_now();
        schedule_sample();
    }
    irq_unlock(key);
}

void scfw_timer_stop(scfw_sampler *unused) {
    unsigned key = irq_lock();
    scfw_stop(sampler);
    scfw_alarm_stop();
    irq_unlock(key);
    if (IS_ENABLED(CONFIG_SCFW_SAMPLES_SYSTICK))
        scfw_restore_systick();
}

int scfw_take_timer_error(void) {
    if (sampler->running)
        return 0;
    int result = error;
    error = 0;
    return result;
}
