/* Is idle but for a short frame every tenth of a second. One frame, 41.3 s into a recording, also
 * tidies a log for 50 ms, and misses its deadline. `record` drives the console. */
#include "board_setup.h"
#include "test_clock.h"

#include "scfw_mark.h"

enum { TICKS_PER_US = BOARD_CLOCK_HZ / 1000000 };
enum { FRAME_PERIOD_US = 100000, FRAME_US = 200, DEADLINE_US = 5000 };
enum { SPIKE_FRAME = 413, SPIKE_US = 50000 };

static size_t send(const char *text, size_t size) {
    board_write(text, size);
    return size;
}

static uint32_t last_frame;

static void start_sampling(scfw_sampler *sampler, uint32_t period) {
    last_frame = test_clock();
    board_start_sampling(sampler, period);
}

static const scfw_config config = {BOARD_CONFIG};
static const scfw_real_time_config real_time = {
    .send = send, .clock = test_clock, .clock_hz = BOARD_CLOCK_HZ};
static uintptr_t buffer[4096 / sizeof(uintptr_t)];
static const scfw_console_config setup =
    CONSOLE_SETUP(config, buffer, start_sampling, board_stop_sampling);
static scfw_console console = {.setup = &setup, .real_time = &real_time};

__attribute__((noinline)) static void draw(void) {
    test_spend_us(FRAME_US);
}

__attribute__((noinline)) static void tidy_log(void) {
    test_spend_us(SPIKE_US);
}

static void run_frame(unsigned number) {
    uint32_t start = test_clock();
    scfw_mark("frame");
    draw();
    if (number == SPIKE_FRAME) {
        scfw_mark("upkeep");
        tidy_log();
    }
    if (test_clock() - start > DEADLINE_US * TICKS_PER_US)
        scfw_trigger();
    scfw_mark("idle");
}

static void serve_console(void) {
    for (int byte = board_read(); byte >= 0; byte = board_read()) {
        scfw_console_receive(&console, (char)byte);
        if (byte == '\r')
            break;
    }
    while (scfw_console_step(&console) == 0) {
    }
}

/* The sampler's timer ends the sleep. Masked, so that the last sample cannot come in between. */
__attribute__((noinline)) static void wait_for_interrupt(void) {
    test_mask_interrupts();
    if (console.sampler.running)
        __asm__ volatile("wfi");
    test_unmask_interrupts();
}

static void run_while_recording(void) {
    unsigned frames = 0;
    while (console.sampler.running) {
        wait_for_interrupt();
        if (test_clock() - last_frame >= FRAME_PERIOD_US * TICKS_PER_US) {
            last_frame += FRAME_PERIOD_US * TICKS_PER_US;
            frames++;
            run_frame(frames);
        }
        serve_console();
    }
}

int main(void) {
    for (;;) {
        serve_console();
        run_while_recording();
    }
}
