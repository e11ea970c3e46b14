/* Adds the sampler to the yardstick as a user would: on a timer of its own, with its console in a
 * thread. */
#include "board.h"
#include "yardstick.h"
#include "yardstick_kernel.h"
#include "yardstick_threads.h"
#include "yardstick_uart.h"

#include "scfw_console.h"

/* The defaults of the Zephyr module. */
enum { BUFFER_SIZE = 4096, THREAD_LIMIT = 16, POLL_MS = 20 };

static void start_timer(scfw_sampler *sampler, uint32_t period) {
    yardstick_watch(&sampler->running);
    board_start_sampling(sampler, period);
}

static const scfw_range code = {.start = code_start, .end = code_end};
static const scfw_range stacks[] = {BOARD_STACKS};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = uart_write,
                                   .describe = kernel_describe,
                                   .clock_hz = BOARD_CLOCK_HZ,
                                   .thread_limit = THREAD_LIMIT};
static uintptr_t buffer[BUFFER_SIZE / sizeof(uintptr_t)];
static const scfw_console_config setup = {.config = &config,
                                          .buffer = buffer,
                                          .size = sizeof buffer,
                                          .start_timer = start_timer,
                                          .stop_timer = board_stop_sampling};
static scfw_console console = {.setup = &setup};
static kernel_event *console_is_due;
static volatile bool console_wants_polls;

static void pass_input(void) {
    int byte = uart_read();
    while (byte >= 0) {
        scfw_console_receive(&console, (char)byte);
        byte = uart_read();
    }
}

static void console_thread(void) {
    for (;;) {
        kernel_wait(console_is_due);
        pass_input();
        console_wants_polls = scfw_console_poll(&console);
    }
}

void on_tick(void) {
    static uint32_t ticks;
    ticks++;
    bool has_input = uart_receive();
    bool is_time_to_poll = ticks % (POLL_MS * KERNEL_TICK_HZ / 1000) == 0;
    if (has_input || (is_time_to_poll && console_wants_polls))
        kernel_signal(console_is_due);
    threads_tick();
}

int main(void) {
    yardstick_start(1000000 / KERNEL_TICK_HZ);
    uart_start();
    threads_start();
    console_is_due = kernel_new_event();
    unsigned priority =
        settings.console_is_lowest ? PRIORITY_BELOW_APPLICATION : PRIORITY_ABOVE_CONTROL;
    kernel_new_thread("scfw", console_thread, priority);
    kernel_run();
    return 0;
}
