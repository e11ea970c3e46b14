/* Works, masks interrupts and sleeps in turn, each for a known time, and prints its own profile.
 *
 * The build gives the three times in microseconds. In sleep, on Cortex-M, SysTick stands still. */
#include "board.h"
#include "test_clock.h"

#include "scfw_aarch64.h"
#include "scfw_console.h"

#ifndef WORK_US
#define WORK_US 3000 /* with 0, it only steps the console, and on a stack that is not listed */
#endif
#ifndef MASKED_US
#define MASKED_US 0
#endif
#ifndef ASLEEP_US
#define ASLEEP_US 0
#endif
#ifndef UNLISTED_US
#define UNLISTED_US 0 /* on a stack that the sampler is not told of */
#endif
#ifndef SETTINGS
#define SETTINGS /* more fields of the scfw_real_time_config */
#endif

enum { DURATION_MS = 2000, RATE_HZ = 500 };

#ifdef __arm__
#define SYSTICK_CONTROL (*(volatile uint32_t *)0xe000e010)
enum { SYSTICK_RUNS = 1 << 0 };
#endif

static volatile const scfw_range stacks[] = {BOARD_STACKS};
static volatile bool is_unlisted;

__attribute__((noinline)) static void work(void) {
    test_spend_us(WORK_US);
}

__attribute__((noinline)) static void masked_section(void) {
    if (MASKED_US == 0)
        return;
    test_mask_interrupts();
    test_spend_us(MASKED_US);
    test_unmask_interrupts();
}

__attribute__((noinline)) static void sleep(void) {
#ifdef __arm__
    if (ASLEEP_US == 0)
        return;
    uint32_t control = SYSTICK_CONTROL;
    SYSTICK_CONTROL = control & ~(uint32_t)SYSTICK_RUNS;
    test_spend_us(ASLEEP_US);
    SYSTICK_CONTROL = control;
#endif
}

__attribute__((noinline)) static void unlisted_work(void) {
    is_unlisted = UNLISTED_US > 0;
    test_spend_us(UNLISTED_US);
    is_unlisted = false;
}

static void describe(scfw_context *context) {
    if (is_unlisted)
        return;
    context->stack.start = stacks[0].start;
    context->stack.end = stacks[0].end;
}

static size_t send(const char *text, size_t size) {
    board_write(text, size);
    return size;
}

static const scfw_range code = {.start = code_start, .end = code_end};
static const scfw_config config = {
    .code = &code, .code_count = 1, .describe = describe, .clock_hz = BOARD_CLOCK_HZ};
static const scfw_real_time_config real_time = {
    .send = send, .clock = test_clock, .clock_hz = BOARD_CLOCK_HZ, SETTINGS};
static uintptr_t buffer[8192];
static const scfw_console_config setup = {.config = &config,
                                          .buffer = buffer,
                                          .size = sizeof buffer,
                                          .start_timer = board_start_sampling,
                                          .stop_timer = board_stop_sampling};
static scfw_console console = {.setup = &setup, .real_time = &real_time};

/* The buffer holds all samples, so that printing need not take a share of the recording. */
int main(void) {
    const bool streams = false;
    is_unlisted = WORK_US == 0;
    scfw_console_record(&console, DURATION_MS, RATE_HZ, streams, SCFW_STACKS_DEFAULT);
    while (WORK_US > 0 && console.sampler.running) {
        work();
        masked_section();
        sleep();
        unlisted_work();
    }
    while (scfw_console_step(&console) != SCFW_UNTIL_COMMAND) {
    }
    scfw_console_dump(&console);
    while (scfw_console_step(&console) != SCFW_UNTIL_COMMAND) {
    }
    return 0;
}
