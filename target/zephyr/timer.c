/* Takes a sample at each due time. Periods are added to due times and not to the present, so that
 * a late sample knows by how much. */
#include "alarm.h"
#include "glue.h"

/* A shorter period has too few whole ticks to dither. */
enum { SHORTEST_DITHERED = 16 };

typedef struct {
    uint32_t previous_due, due;
#if SCFW_HOST_JITTER
    bool knows_jitter;
    uint32_t jitter; /* ticks by which the sample at hand is late, and that do not count */
#endif
#if SCFW_SMP
    volatile bool is_current; /* the due times are those of the recording that is running */
    bool has_alarm;
#endif
} sample_schedule;

static sample_schedule schedules[SCFW_CPU_LIMIT];
static uint32_t longest_delay;
static int error;

static sample_schedule *own_schedule(void) {
    return &schedules[scfw_cpu_number()];
}

static scfw_sampler *own_sampler(void) {
    return &scfw_console_of_cpu(scfw_cpu_number())->sampler;
}

/* Negative once the time has passed. */
static int32_t ticks_until_due(uint32_t now) {
    return (int32_t)(own_schedule()->due - now);
}

static void end_on_error(int result) {
    if (!IS_ENABLED(CONFIG_SCFW_COUNTER) || result == 0)
        return;
    error = result;
    scfw_stop(own_sampler());
}

/* A counter with few bits reaches a distant time in several alarms. */
static void set_alarm(uint32_t now) {
    end_on_error(scfw_alarm_set(MIN(own_schedule()->due - now, longest_delay)));
}

static uint32_t next_period(void) {
    scfw_sampler *sampler = own_sampler();
    if (sampler->period < SHORTEST_DITHERED)
        return sampler->period;
    return scfw_next_period(sampler);
}

static void schedule_sample(void) {
    sample_schedule *schedule = own_schedule();
#if SCFW_HOST_JITTER
    schedule->knows_jitter = false;
#endif
    schedule->previous_due = schedule->due;
    schedule->due += next_period();
    uint32_t now = scfw_alarm_now();
    while (ticks_until_due(now) <= 0)
        schedule->due += next_period();
    set_alarm(now);
}

static void sample_if_due(void) {
    const sample_schedule *schedule = own_schedule();
    scfw_sampler *sampler = own_sampler();
    uint32_t now = scfw_alarm_now();
    if (ticks_until_due(now) > 0) {
        set_alarm(now);
        return;
    }
    scfw_sample_interrupted(sampler, schedule->due - schedule->previous_due);
    if (sampler->running)
        schedule_sample();
}

/* Nearly every interrupt comes late with that jitter, which must not pass for masked time. */
static uint32_t without_jitter(uint32_t since_due) {
#if SCFW_HOST_JITTER
    sample_schedule *schedule = own_schedule();
    /* A longer delay may have passed the next due time, and then has to be counted. */
    uint32_t shortest_period = own_sampler()->period / 2;
    if (!schedule->knows_jitter)
        schedule->jitter = since_due < shortest_period ? since_due : 0;
    schedule->knows_jitter = true;
    since_due -= schedule->jitter;
#endif
    return since_due;
}

/* The kernel's cycle counter can step back for a moment as SysTick wraps. That must not pass for a
 * delay of nearly 2^32 ticks. */
uint32_t scfw_ticks_since_due(void) {
    int32_t until_due = ticks_until_due(scfw_alarm_now());
    return without_jitter(until_due < 0 ? (uint32_t)-until_due : 0);
}

static void start_alarm(void) {
    end_on_error(scfw_alarm_start());
    if (!own_sampler()->running)
        return;
    own_schedule()->due = scfw_alarm_now();
    schedule_sample();
}

#if SCFW_SMP

void scfw_on_alarm(void) {
    scfw_console *console = scfw_console_of_cpu(scfw_cpu_number());
    bool is_running = scfw_console_enter_interrupt(console);
    if (is_running && own_schedule()->is_current)
        sample_if_due();
    scfw_console_leave_interrupt(console);
}

void scfw_follow_sampler(void) {
    scfw_console *console = scfw_console_of_cpu(scfw_cpu_number());
    sample_schedule *schedule = own_schedule();
    if (console->sampler.running && schedule->is_current)
        return;
    if (schedule->has_alarm)
        scfw_alarm_stop();
    schedule->has_alarm = false;
    /* This may have interrupted the last sample, and the brackets below do not nest. */
    if (!console->sampler.running)
        return;

    if (scfw_console_enter_interrupt(console)) {
        start_alarm();
        schedule->has_alarm = true;
        schedule->is_current = true;
    }
    scfw_console_leave_interrupt(console);
}

void scfw_timer_start(scfw_sampler *sampler, uint32_t period) {
    scfw_alarm_properties properties = scfw_alarm_describe();
    longest_delay = properties.longest_delay;
    schedules[sampler->config->cpu].is_current = false;
    scfw_start(sampler, period, properties.name);
    scfw_alert_cpus();
}

void scfw_timer_stop(scfw_sampler *sampler) {
    scfw_stop(sampler);
    scfw_alert_cpus();
}

#else

void scfw_on_alarm(void) {
    if (own_sampler()->running)
        sample_if_due();
}

void scfw_timer_start(scfw_sampler *sampler, uint32_t period) {
    scfw_alarm_properties properties = scfw_alarm_describe();
    longest_delay = properties.longest_delay;
    if (IS_ENABLED(CONFIG_SCFW_SAMPLES_SYSTICK))
        scfw_lower_systick();
    scfw_start(sampler, period, properties.name);

    unsigned key = irq_lock();
    start_alarm();
    irq_unlock(key);
}

void scfw_timer_stop(scfw_sampler *sampler) {
    unsigned key = irq_lock();
    scfw_stop(sampler);
    scfw_alarm_stop();
    irq_unlock(key);
    if (IS_ENABLED(CONFIG_SCFW_SAMPLES_SYSTICK))
        scfw_restore_systick();
}

#endif

int scfw_take_timer_error(void) {
    if (scfw_zephyr_console.sampler.running)
        return 0;
    int result = error;
    error = 0;
    return result;
}
