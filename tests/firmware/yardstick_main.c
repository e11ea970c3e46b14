/* Adds the sampler to the yardstick as a user would: on a timer of its own, with a thread for
 * the console's steps and one for its slices. */
#include "board_setup.h"
#include "yardstick.h"
#include "yardstick_host.h"
#include "yardstick_kernel.h"
#include "yardstick_threads.h"
#include "yardstick_uart.h"

#include "scfw_console.h"

/* The defaults of the Zephyr module. */
enum { BUFFER_SIZE = 4096, THREAD_LIMIT = 16 };

static void start_timer(scfw_sampler *sampler, uint32_t period) {
    yardstick_watch(&sampler->running);
    board_start_sampling(sampler, period);
}

static const scfw_config config = {BOARD_CONFIG, .describe = kernel_describe,
                                   .thread_limit = THREAD_LIMIT};
static scfw_real_time_config real_time = {
    .send = uart_send, .clock = clock_now, .clock_hz = BOARD_CLOCK_HZ};
static uintptr_t buffer[BUFFER_SIZE / sizeof(uintptr_t)];
static const scfw_console_config setup =
    CONSOLE_SETUP(config, buffer, start_timer, board_stop_sampling);
static scfw_console console = {.setup = &setup, .real_time = &real_time};
static kernel_mutex *console_lock;

/* Wakes a thread after some ticks, or when a command comes. */
typedef struct {
    kernel_event *event;
    volatile uint32_t ticks_left; /* 0 if it is not set */
} alarm;

static alarm step_alarm;
static alarm slice_alarm;

static void wait_for(alarm *own, uint32_t microseconds) {
    if (microseconds != SCFW_UNTIL_COMMAND)
        own->ticks_left = microseconds / (1000000 / KERNEL_TICK_HZ) + 1;
    kernel_wait(own->event);
}

static void count_down(alarm *own) {
    if (own->ticks_left == 0)
        return;
    own->ticks_left--;
    if (own->ticks_left == 0)
        kernel_signal(own->event);
}

static void step_thread(void) {
    for (;;) {
        kernel_lock(console_lock);
        uint32_t microseconds = scfw_console_step(&console);
        kernel_unlock(console_lock);
        if (microseconds > 0)
            wait_for(&step_alarm, microseconds);
    }
}

static void slice_thread(void) {
    for (;;) {
        uint32_t microseconds = scfw_console_until_slice(&console);
        if (microseconds > 0) {
            wait_for(&slice_alarm, microseconds);
            continue;
        }
        kernel_lock(console_lock);
        scfw_console_slice(&console);
        kernel_unlock(console_lock);
    }
}

static void pass_input(char byte) {
    scfw_console_receive(&console, byte);
    if (byte == '\r' || byte == '\n') {
        kernel_signal(step_alarm.event);
        kernel_signal(slice_alarm.event);
    }
}

/* Types one byte a tick, as a UART would bring them. */
static void type_commands(void) {
    enum { START_MS = 100, END_MS = 200 };
    static const char *next_byte = "";
    static uint32_t now_ms;
    static uint32_t last_active_ms;
    now_ms++;
    if (now_ms == START_MS)
        next_byte = settings.typed_command;
    if (settings.typed_stop_ms && now_ms == START_MS + settings.typed_stop_ms)
        next_byte = "scfw stop\n";
    if (*next_byte) {
        pass_input(*next_byte);
        next_byte++;
    }
    if (console.is_active)
        last_active_ms = now_ms;
    if (last_active_ms && now_ms == last_active_ms + END_MS)
        host_switch_off();
}

void on_tick(void) {
    if (settings.typed_command[0])
        type_commands();
    else if (uart_receive())
        pass_input((char)uart_read());
    count_down(&step_alarm);
    count_down(&slice_alarm);
    threads_tick();
}

int main(void) {
    yardstick_start(1000000 / KERNEL_TICK_HZ);
    uart_start();
    threads_start();
    console_lock = kernel_new_mutex();
    step_alarm.event = kernel_new_event();
    slice_alarm.event = kernel_new_event();
    real_time.idle_thread = kernel_new_thread("scfw", step_thread, PRIORITY_BELOW_APPLICATION);
    if (!settings.console_is_lowest)
        real_time.slice_thread = kernel_new_thread("scfw", slice_thread, PRIORITY_ABOVE_CONTROL);
    kernel_run();
    return 0;
}
