/* The yardstick: a real-time application whose shares of the CPU are known, and which measures how
 * much it is disturbed. It runs on any kernel; tests/support/yardstick.py reads what it counts. */
#ifndef SCFW_TESTS_FIRMWARE_YARDSTICK_H
#define SCFW_TESTS_FIRMWARE_YARDSTICK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How often each activity runs, in periods of the control loop. The first four have no common
 * factor, so that every combination of them falls on one tick now and then. */
enum {
    WORK_ITEM_PERIODS = 2,
    TIMER_CALLBACK_PERIODS = 3,
    COOPERATIVE_PERIODS = 5,
    MASKED_PERIODS = 7,
    LOGGING_PERIODS = 100,
};

/* What the host chooses for one run, without a new build. */
typedef struct {
    /* Without a recording: how long to pretend one before switching off. Otherwise 0. */
    uint32_t pretended_ms;
    uint32_t hog_runs_from_boot;
    /* The hog's span, counted from the recording's start. */
    uint32_t hog_from_ms;
    uint32_t hog_until_ms;
    uint32_t uart_has_interrupt;
    uint32_t console_is_lowest; /* it then gets no slices */
    /* If there is a command, the firmware types it itself, which makes a run repeat exactly. It
     * types `scfw stop` after that time, unless it is 0, and switches off once all is printed. */
    uint32_t typed_stop_ms;
    char typed_command[32];
} yardstick_settings;

extern yardstick_settings settings;

/* Reads the settings and calibrates the loops. Call it before any activity runs. */
void yardstick_start(uint32_t control_period_us);

/* Tells it which flag is set while the sampler runs. Shares are counted over that span. */
void yardstick_watch(const volatile bool *is_recording);

/* One run of each activity. `releases` is how often the control loop fell due since its last. */
void yardstick_run_control(uint32_t releases);
void yardstick_run_timer_callback(void);
void yardstick_run_work_item(void);
void yardstick_run_cooperative(void);
void yardstick_run_masked(void);
void yardstick_run_logging(void);
/* Returns when the hog is switched off. */
void yardstick_run_hog(void);

/* QEMU's UART takes no time. These keep a driver to the pace of 115200 baud. */
uint32_t wire_ticks_until_ready(void);
void wire_wait_until_ready(void);
void wire_count_byte(void);

/* From the board: a clock that counts up and wraps at 32 bits. */
void clock_start(void);
uint32_t clock_now(void);
extern const uint32_t clock_hz;

/* From the board: a timer that interrupts once, in place of the UART. Its handler cancels it. */
void wire_timer_set(uint32_t ticks);
void wire_timer_cancel(void);

/* From the kernel. Masking nests: pass back what it returned. */
uint32_t mask_interrupts(void);
void restore_interrupts(uint32_t previous);
void log_line(const char *text);

#endif
