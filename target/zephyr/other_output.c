/* Keeps the printer out of the middle of the application's lines. The host can join our lines
 * around a foreign one, but nobody can mend the application's. */
#include "glue.h"

#include <zephyr/init.h>
#include <zephyr/logging/log_output.h>
#include <zephyr/sys/barrier.h>
#include <zephyr/sys/libc-hooks.h>
#include <zephyr/sys/printk-hooks.h>

/* A second. The shell keeps its lock for a whole batch of log lines, which at 115200 baud and with
 * little idle time takes tenths of that. What is open for longer is a prompt, or starved. */
enum { PATIENCE_TICKS = CONFIG_SYS_CLOCK_TICKS_PER_SEC };

static volatile bool console_line_is_open;
static volatile bool log_line_is_open;

#if SCFW_SMP
/* A byte at 9600 baud, or several of a host's time slices. The wait has a limit, since a handler
 * may have preempted the sender, and need a lock that the waiting CPU holds. */
enum { LONGEST_SEND_US = SCFW_HOST_JITTER ? 100000 : 1100 };

static struct k_thread *volatile sender; /* NULL between bytes */

/* The sender shows itself and then looks for an open line, and the application does the opposite.
 * So at least one of the two sees the other. */
void scfw_begin_sending(void) {
    sender = k_sched_current_thread_query();
    barrier_dmem_fence_full();
}

void scfw_end_sending(void) {
    barrier_dmem_fence_full();
    sender = NULL;
}

static bool another_cpu_is_sending(void) {
    const struct k_thread *thread = sender;
    if (!thread || thread == k_sched_current_thread_query())
        return false;
    return _kernel.cpus[thread->base.cpu].current == thread;
}

static void wait_for_sender(void) {
    barrier_dmem_fence_full();
    for (unsigned waited_us = 0; waited_us < LONGEST_SEND_US; waited_us++) {
        if (!another_cpu_is_sending())
            break;
        k_busy_wait(1);
    }
    barrier_dmem_fence_full();
}
#else
static inline void wait_for_sender(void) {
}
#endif

#ifdef CONFIG_PRINTK
static printk_hook_fn_t console_out;
static volatile bool own_line_is_open;

/* The application's line then stands alone, and so does each piece of ours. */
static void break_own_line(void) {
    if (!own_line_is_open)
        return;
    own_line_is_open = false;
    console_out('\n');
}

static int watch_console(int character) {
    console_line_is_open = true;
    wait_for_sender();
    break_own_line();
    int result = console_out(character);
    console_line_is_open = character != '\n';
    return result;
}

/* The UART console gives printk and stdout the same function. */
static int start_watching(void) {
    console_out = __printk_get_hook();
    __printk_hook_install(watch_console);
    if (IS_ENABLED(CONFIG_STDOUT_CONSOLE) && IS_ENABLED(CONFIG_UART_CONSOLE))
        __stdout_hook_install(watch_console);
    return 0;
}

SYS_INIT(start_watching, APPLICATION, 0);

void scfw_console_out(char byte) {
    /* Before start_watching, only the kernel knows the console. */
    if (!console_out) {
        k_str_out(&byte, 1);
        return;
    }
    console_out(byte);
    own_line_is_open = byte != '\n';
}
#else
static inline void break_own_line(void) {
}

void scfw_console_out(char byte) {
}
#endif

#ifdef CONFIG_LOG_BACKEND_UART
void __real_log_output_msg_process(const struct log_output *output, struct log_msg *message,
                                   uint32_t flags);

/* The linker routes the log's text backends through here. */
void __wrap_log_output_msg_process(const struct log_output *output, struct log_msg *message,
                                   uint32_t flags) {
    bool was_open = log_line_is_open;
    log_line_is_open = true;
    wait_for_sender();
    break_own_line();
    __real_log_output_msg_process(output, message, flags);
    log_line_is_open = was_open;
}
#endif

static bool a_line_is_open(void) {
    if (console_line_is_open || log_line_is_open)
        return true;
    return IS_ENABLED(CONFIG_SHELL_BACKEND_SERIAL) && scfw_uart_shell_is_locked();
}

bool scfw_must_wait_for_others(void) {
    static bool is_waiting;
    static uint32_t waiting_since;
    if (IS_ENABLED(CONFIG_SHELL_BACKEND_SERIAL) && scfw_uart_shell_is_sending())
        return true;
    if (!a_line_is_open()) {
        is_waiting = false;
        return false;
    }
    uint32_t now = sys_clock_tick_get_32();
    if (!is_waiting)
        waiting_since = now;
    is_waiting = true;
    return now - waiting_since < PATIENCE_TICKS;
}
