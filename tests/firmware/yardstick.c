/* The yardstick's activities, and the counts from which their true shares follow. */
#include "yardstick.h"
#include "yardstick_host.h"

/* tests/support/yardstick.py has these in the same order. */
enum { CONTROL, TIMER_CALLBACK, WORK_ITEM, COOPERATIVE, MASKED, LOGGING, HOG, ACTIVITY_COUNT };

enum {
    /* Long enough that the clock's resolution costs under 0.1%. */
    CALIBRATION_TURNS = 4000,
    /* The first runs of the control loop wait for other threads to start. */
    SETTLING_RUNS = 10,
    /* Likewise, a pretended recording begins once the firmware has booted. */
    SETTLING_MS = 100,
};

/* The host gets a copy at each timer callback. Times are in ticks of the clock. */
typedef struct {
    uint32_t time;
    uint32_t clock_hz;
    uint32_t is_recording;
    uint32_t missed_periods;
    uint32_t longest_gap;      /* between two starts of the control loop */
    uint32_t longest_log_call; /* which grows if the profiler holds the UART */
    uint32_t runs[ACTIVITY_COUNT];
    uint32_t run_ticks[ACTIVITY_COUNT]; /* what one run takes if nothing interrupts it */
} snapshot;

yardstick_settings settings;

static snapshot counts;
static uint32_t turns[ACTIVITY_COUNT];
static uint32_t control_period;
static uint32_t last_control_start;
static uint32_t boot_time;
static uint32_t recording_start;
static bool recording_has_started;
static const volatile bool *sampler_is_running;
static volatile bool hog_is_on;
static int truth_file;

/* Inlined, so that its time belongs to the activity's own function. */
__attribute__((always_inline)) static inline void spin(uint32_t count) {
    for (uint32_t left = count; left; left--)
        __asm__ volatile("nop\nnop\nnop\nnop\nnop\nnop");
}

__attribute__((always_inline)) static inline void run(unsigned activity) {
    spin(turns[activity]);
    counts.runs[activity]++;
}

__attribute__((noinline)) static void control_loop(void) {
    run(CONTROL);
}

__attribute__((noinline)) static void timer_callback(void) {
    run(TIMER_CALLBACK);
}

__attribute__((noinline)) static void work_item(void) {
    run(WORK_ITEM);
}

__attribute__((noinline)) static void cooperative_work(void) {
    run(COOPERATIVE);
}

/* Counting comes last, so that this function is still on the stack when a late sample is taken. */
__attribute__((noinline)) static void masked_section(void) {
    uint32_t previous = mask_interrupts();
    spin(turns[MASKED]);
    restore_interrupts(previous);
    counts.runs[MASKED]++;
}

__attribute__((noinline)) static void log_formatting(void) {
    run(LOGGING);
}

__attribute__((noinline)) static void hog_work(void) {
    run(HOG);
}

static const struct {
    void (*function)(void);
    uint32_t percent; /* of a control period, for one run: the share times the activity's periods */
} activities[ACTIVITY_COUNT] = {
    [CONTROL] = {.function = control_loop, .percent = 15},
    [TIMER_CALLBACK] = {.function = timer_callback, .percent = 3 * TIMER_CALLBACK_PERIODS},
    [WORK_ITEM] = {.function = work_item, .percent = 10 * WORK_ITEM_PERIODS},
    [COOPERATIVE] = {.function = cooperative_work, .percent = 5 * COOPERATIVE_PERIODS},
    [MASKED] = {.function = masked_section, .percent = 4 * MASKED_PERIODS},
    [LOGGING] = {.function = log_formatting, .percent = 1 * LOGGING_PERIODS},
    [HOG] = {.function = hog_work, .percent = 50},
};

static uint32_t time_one_run(unsigned activity) {
    uint32_t previous = mask_interrupts();
    uint32_t start = clock_now();
    activities[activity].function();
    uint32_t ticks = clock_now() - start;
    restore_interrupts(previous);
    return ticks;
}

static void calibrate(unsigned activity) {
    uint64_t wanted_ticks = (uint64_t)control_period * activities[activity].percent / 100;
    turns[activity] = CALIBRATION_TURNS;
    turns[activity] = (uint32_t)(wanted_ticks * CALIBRATION_TURNS / time_one_run(activity));
    counts.run_ticks[activity] = time_one_run(activity);
}

void yardstick_start(uint32_t control_period_us) {
    host_read(host_open("settings.bin", HOST_READ), &settings, sizeof settings);
    truth_file = host_open("truth.bin", HOST_WRITE);
    clock_start();
    counts.clock_hz = clock_hz;
    control_period = clock_hz / 1000000 * control_period_us;
    for (unsigned activity = 0; activity < ACTIVITY_COUNT; activity++)
        calibrate(activity);
    hog_is_on = settings.hog_runs_from_boot;
    boot_time = clock_now();
}

void yardstick_watch(const volatile bool *is_recording) {
    sampler_is_running = is_recording;
}

static uint32_t milliseconds_since(uint32_t time) {
    return (counts.time - time) / (clock_hz / 1000);
}

static bool is_recording(void) {
    if (settings.pretended_ms)
        return milliseconds_since(boot_time) >= SETTLING_MS;
    return sampler_is_running && *sampler_is_running;
}

static void follow_recording(void) {
    counts.is_recording = is_recording();
    if (counts.is_recording && !recording_has_started) {
        recording_has_started = true;
        recording_start = counts.time;
    }
    if (!recording_has_started)
        return;
    uint32_t elapsed_ms = milliseconds_since(recording_start);
    if (settings.pretended_ms && elapsed_ms >= settings.pretended_ms)
        host_switch_off();
    if (!settings.hog_runs_from_boot)
        hog_is_on = elapsed_ms >= settings.hog_from_ms && elapsed_ms < settings.hog_until_ms;
}

static uint32_t larger(uint32_t first, uint32_t second) {
    return first > second ? first : second;
}

void yardstick_run_control(uint32_t releases) {
    uint32_t now = clock_now();
    uint32_t gap = now - last_control_start;
    last_control_start = now;
    if (counts.runs[CONTROL] > SETTLING_RUNS) {
        counts.longest_gap = larger(counts.longest_gap, gap);
        /* A kernel that loses ticks counts too few releases, but the clock shows them. */
        counts.missed_periods += larger(releases, gap / control_period) - 1;
    }
    control_loop();
}

/* The bookkeeping is here because no thread can starve an interrupt. */
void yardstick_run_timer_callback(void) {
    timer_callback();
    counts.time = clock_now();
    follow_recording();
    host_write(truth_file, &counts, sizeof counts);
}

void yardstick_run_work_item(void) {
    work_item();
}

void yardstick_run_cooperative(void) {
    cooperative_work();
}

void yardstick_run_masked(void) {
    masked_section();
}

void yardstick_run_logging(void) {
    log_formatting();
    uint32_t start = clock_now();
    log_line("motor: speed and current are normal");
    counts.longest_log_call = larger(counts.longest_log_call, clock_now() - start);
}

void yardstick_run_hog(void) {
    while (hog_is_on)
        hog_work();
}
