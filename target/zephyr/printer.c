/* The thread that prints. It has the lowest priority, and so takes idle time only.
 *
 * When there is none, a kernel timer raises it for one short slice at a time. The priority for that
 * is found by trying: the lowest at which the thread gets to run. So a slice delays the thread that
 * keeps the CPU busy, and not those above it. A starved shell is lent the same priority, or else no
 * command would arrive. */
#include "glue.h"

#include <zephyr/sys/barrier.h>

enum {
    LOWEST_PRIORITY = K_LOWEST_APPLICATION_THREAD_PRIO,
    FIRST_SLICE_PRIORITY = MAX(LOWEST_PRIORITY - 1, CONFIG_SCFW_PRIORITY),

    /* How long a slice may wait before its priority goes up by one, and how long a shell keeps what
     * it is lent. Not a round number, so that the timer does not keep meeting the same thread. */
    PATIENCE_US = 9700,
    /* After so many slices a lower priority is tried. If it fails, that costs one PATIENCE_US. */
    SLICES_PER_DESCENT = 16,

    /* Between two loans to a shell. `record` waits a second for an answer. During a recording, a
     * shell with endless work gets 1% of the CPU. */
    SHELL_INTERVAL_MS = 200,
    SHELL_INTERVAL_WHILE_RECORDING_MS = 1000,
};

static scfw_console *const console = &scfw_zephyr_console;

/* Not a mutex, since unlocking one would undo the raise. */
static K_SEM_DEFINE(console_lock, 1, 1);
static K_SEM_DEFINE(wake_up, 0, 1);

static volatile bool is_raised;
static volatile bool caller_waits; /* for console_lock */
static int slice_priority = FIRST_SLICE_PRIORITY;
static unsigned slices_since_descent;

static struct {
    volatile bool is_wanted;
    uint32_t last_check;       /* in ticks */
    struct k_thread *borrower; /* NULL if nothing is lent */
    int own_priority;
} loan;

/* With SMP, the timer's callback and the printer may run at the same time. */
static void order_for_other_cpus(void) {
    if (SCFW_SMP)
        barrier_dmem_fence_full();
}

/* Without K_USEC, which would link in a division of 64 bits. */
static uint32_t ticks_of(uint32_t microseconds) {
    enum { TICK_US = MAX(USEC_PER_SEC / CONFIG_SYS_CLOCK_TICKS_PER_SEC, 1) };
    return DIV_ROUND_UP(microseconds, TICK_US);
}

static k_timeout_t timeout_of(uint32_t microseconds) {
    return microseconds == SCFW_UNTIL_COMMAND ? K_FOREVER : K_TICKS(ticks_of(microseconds));
}

/* The shell's output should not cut one of our lines, unless the shell holds our lock. */
static bool may_lend(void) {
    return scfw_is_between_lines() || k_sem_count_get(&console_lock) == 0;
}

static void lend_to_waiting_shell(void) {
    loan.is_wanted = false;
    struct k_thread *shell = scfw_waiting_shell();
    if (!shell || loan.borrower || k_thread_priority_get(shell) <= slice_priority)
        return;
    loan.own_priority = k_thread_priority_get(shell);
    k_thread_priority_set(shell, slice_priority);
    order_for_other_cpus();
    loan.borrower = shell;
}

/* Ends the last loan, and asks for another if it is time. */
static void watch_shells(void) {
    if (loan.borrower) {
        order_for_other_cpus();
        k_thread_priority_set(loan.borrower, loan.own_priority);
        loan.borrower = NULL;
    }

    uint32_t now = sys_clock_tick_get_32();
    uint32_t interval_ms = SHELL_INTERVAL_MS;
    if (console->sampler.running)
        interval_ms = SHELL_INTERVAL_WHILE_RECORDING_MS;
    if (now - loan.last_check < ticks_of(interval_ms * USEC_PER_MSEC))
        return;
    loan.last_check = now;
    loan.is_wanted = scfw_waiting_shell() != NULL;
}

/* Changing a ready thread's priority makes the kernel choose a thread anew, even if the current one
 * is cooperative or has locked the scheduler. That must not happen to the application's. */
static bool may_change_priorities(void) {
    struct k_thread *current = k_sched_current_thread_query();
    if (current->base.sched_locked)
        return false;
    if (IS_ENABLED(CONFIG_SCFW_LENDS_TO_SHELL) && current == loan.borrower)
        return true;
    return current->base.prio >= 0;
}

static void raise_printer(void) {
    if (is_raised && slice_priority > CONFIG_SCFW_PRIORITY)
        slice_priority--;
    /* In this order, or a printer on another CPU could end the slice and then be raised for good.
     */
    k_thread_priority_set(scfw, slice_priority);
    order_for_other_cpus();
    is_raised = true;
    k_sem_give(&wake_up);
}

/* Returns the microseconds until the next call, or SCFW_UNTIL_COMMAND. */
static uint32_t watch(void) {
    if (!may_change_priorities())
        return PATIENCE_US;
    if (IS_ENABLED(CONFIG_SCFW_LENDS_TO_SHELL))
        watch_shells();

    uint32_t wait_us = scfw_console_until_slice(console);
    if (wait_us == 0 || is_raised || caller_waits || loan.is_wanted) {
        raise_printer();
        return PATIENCE_US;
    }
    if (IS_ENABLED(CONFIG_SCFW_LENDS_TO_SHELL))
        return MIN(wait_us, SHELL_INTERVAL_MS * USEC_PER_MSEC);
    return wait_us;
}

static void on_watch_timer(struct k_timer *timer) {
    k_timer_start(timer, timeout_of(watch()), K_NO_WAIT);
}

static K_TIMER_DEFINE(watch_timer, on_watch_timer, NULL);

void scfw_wake_printer(void) {
    k_sem_give(&wake_up);
    k_timer_start(&watch_timer, K_NO_WAIT, K_NO_WAIT);
}

void scfw_lock_console(void) {
    /* The printer may have been starved in the middle of a step. */
    while (k_sem_take(&console_lock, timeout_of(PATIENCE_US)) != 0) {
        caller_waits = true;
        scfw_wake_printer();
    }
    caller_waits = false;
}

void scfw_unlock_console(void) {
    k_sem_give(&console_lock);
}

void scfw_receive(char byte) {
    scfw_console_receive(console, byte);
}

void scfw_print_all(void) {
    /* A step returns 0 for as long as there is something to do. */
    while (scfw_console_step(console) == 0) {
        scfw_report_timer_error();
        /* The caller may outrank a thread that has to finish its line first. */
        if (scfw_output_is_blocked())
            k_sleep(K_TICKS(1));
    }
}

static void end_slice(void) {
    if (IS_ENABLED(CONFIG_SCFW_LENDS_TO_SHELL) && loan.is_wanted && may_lend())
        lend_to_waiting_shell();
    slices_since_descent++;
    if (slices_since_descent == SLICES_PER_DESCENT) {
        slices_since_descent = 0;
        slice_priority = MIN(slice_priority + 1, FIRST_SLICE_PRIORITY);
    }

    /* Saves the timer an interrupt in which it would find nothing to do. */
    unsigned key = arch_irq_lock();
    uint32_t rest_us = scfw_console_until_slice(console);
    arch_irq_unlock(key);
    if (!loan.borrower && rest_us > PATIENCE_US && rest_us != SCFW_UNTIL_COMMAND)
        k_timer_start(&watch_timer, timeout_of(rest_us), K_NO_WAIT);

    is_raised = false;
    order_for_other_cpus();
    k_thread_priority_set(scfw, LOWEST_PRIORITY);
}

/* The printer never waits for the lock: a starved shell that holds it needs a loan to go on. */
static bool try_to_lock(void) {
    return k_sem_take(&console_lock, K_NO_WAIT) == 0;
}

static void run_slice(void) {
    if (try_to_lock()) {
        scfw_report_timer_error();
        scfw_console_slice(console);
        scfw_unlock_console();
    }
    end_slice();
}

static void run_idle_step(void) {
    /* There is idle time, so nothing is starved. */
    slice_priority = FIRST_SLICE_PRIORITY;
    loan.is_wanted = false;

    bool was_in_line = !scfw_is_between_lines();
    uint32_t wait_us = SCFW_UNTIL_COMMAND;
    if (try_to_lock()) {
        scfw_report_timer_error();
        wait_us = scfw_console_step(console);
        scfw_unlock_console();
    }
    if (wait_us == 0 && scfw_output_is_blocked())
        wait_us = PATIENCE_US;
    if (wait_us > 0)
        k_sem_take(&wake_up, timeout_of(wait_us));
    else if (was_in_line && scfw_is_between_lines())
        k_yield(); /* to the shell and the log, which have the same priority */
}

bool scfw_loan_is_next(void) {
    return loan.is_wanted && is_raised && k_sched_current_thread_query() == scfw;
}

/* It starts at a high priority, so that the timer runs even if the CPU is busy from boot. */
static void run_printer(void *unused1, void *unused2, void *unused3) {
    scfw_wake_printer();
    k_thread_priority_set(scfw, LOWEST_PRIORITY);
    for (;;) {
        if (is_raised)
            run_slice();
        else
            run_idle_step();
    }
}

K_THREAD_DEFINE(scfw, CONFIG_SCFW_STACK_SIZE, run_printer, NULL, NULL, NULL, CONFIG_SCFW_PRIORITY,
                0, 0);
