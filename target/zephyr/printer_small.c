/* Takes the place of printer.c where flash is short. The thread prints whole lines, in idle time
 * only, so that it does nothing while the CPU is 100% busy. */
#include "glue.h"

enum {
    POLL_TICKS = MAX(CONFIG_SYS_CLOCK_TICKS_PER_SEC / 50, 1), /* 20 ms, as scfw_console_poll asks */
    INPUT_SIZE = 64, /* holds the longest command; a power of 2, so that the counts may wrap */
};

static K_SEM_DEFINE(console_lock, 1, 1);
static K_SEM_DEFINE(wake_up, 0, 1);

/* Without real time the console runs a command as it receives it, which no interrupt may do. */
static volatile char input[INPUT_SIZE];
static volatile unsigned received_count;
static volatile unsigned taken_count;

void scfw_receive(char byte) {
    if (received_count - taken_count == INPUT_SIZE)
        return;
    input[received_count % INPUT_SIZE] = byte;
    received_count++;
}

static void take_input(void) {
    while (taken_count != received_count) {
        scfw_console_receive(&scfw_zephyr_console, input[taken_count % INPUT_SIZE]);
        taken_count++;
    }
}

void scfw_wake_printer(void) {
    k_sem_give(&wake_up);
}

void scfw_lock_console(void) {
    k_sem_take(&console_lock, K_FOREVER);
}

void scfw_unlock_console(void) {
    k_sem_give(&console_lock);
}

/* The command has printed everything by itself. */
void scfw_print_all(void) {
}

static void run_printer(void *unused1, void *unused2, void *unused3) {
    for (;;) {
        scfw_lock_console();
        take_input();
        scfw_report_timer_error();
        bool is_active = scfw_console_poll(&scfw_zephyr_console);
        scfw_unlock_console();
        k_sem_take(&wake_up, is_active ? K_TICKS(POLL_TICKS) : K_FOREVER);
    }
}

K_THREAD_DEFINE(scfw, CONFIG_SCFW_STACK_SIZE, run_printer, NULL, NULL, NULL,
                K_LOWEST_APPLICATION_THREAD_PRIO, 0, 0);
