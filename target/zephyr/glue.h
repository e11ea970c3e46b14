/* What the module's parts give each other. */
#ifndef SCFW_TARGET_ZEPHYR_GLUE_H
#define SCFW_TARGET_ZEPHYR_GLUE_H

#include "scfw_console.h"

#include <zephyr/kernel.h>

struct shell;

enum { SCFW_CPU_LIMIT = SCFW_SMP ? CONFIG_MP_MAX_NUM_CPUS : 1 };

/* Zephyr runs QEMU's SMP boards without -icount, so their CPUs stand still whenever the host has
 * other work, and their clock does not. */
#if SCFW_SMP && defined(CONFIG_QEMU_TARGET) && !defined(CONFIG_QEMU_ICOUNT)
#define SCFW_HOST_JITTER 1
#else
#define SCFW_HOST_JITTER 0
#endif

/* Needs interrupts locked, or a handler. Lock them with arch_irq_lock: with SMP, irq_lock also
 * waits for other CPUs, which may in turn wait for a lock of the caller's. */
static inline unsigned scfw_cpu_number(void) {
#if SCFW_SMP
    return arch_curr_cpu()->id;
#else
    return 0;
#endif
}

/* module.c */

extern scfw_console scfw_zephyr_console;

/* Bracket a command. Its output goes to `shell`, or with NULL to the sampler's UART or the console,
 * but a recording's output stays where it started. */
void scfw_begin_command(const struct shell *shell);
void scfw_end_command(void);

/* smp.c */

#if SCFW_SMP
/* Gives each other CPU a console like scfw_zephyr_console, which has to be set up. */
void scfw_add_other_cpus(void);
scfw_console *scfw_console_of_cpu(unsigned cpu);
#else
static inline scfw_console *scfw_console_of_cpu(unsigned cpu) {
    return &scfw_zephyr_console;
}
#endif

/* Has each CPU call scfw_follow_sampler soon. */
void scfw_alert_cpus(void);

/* code_ranges.c */

/* Sets the code ranges. Call it once. */
void scfw_find_code(scfw_config *config);

/* timer.c */

/* With SMP, and interrupts locked: starts or stops this CPU's alarm if its sampler has been. */
void scfw_follow_sampler(void);

void scfw_timer_start(scfw_sampler *sampler, uint32_t period);
void scfw_timer_stop(scfw_sampler *sampler);
uint32_t scfw_ticks_since_due(void);

/* The counter's error if it has ended a recording since the last call, else 0. */
int scfw_take_timer_error(void);

/* alarm_counter.c */

/* Prints a line with the cause of that error. */
void scfw_write_counter_error(int error);

/* context_*.c, of which the build picks one */

/* From the timer's interrupt: scfw_sample for the code that it interrupted. */
void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks);

/* In bytes below the interrupt stack's top, where RISC-V's entry code keeps the pointer to a
 * thread's frame. It takes one aligned slot, and the handlers' frames start below it. */
enum { SCFW_RISCV_SAVED_SP = 16 };

K_KERNEL_STACK_ARRAY_DECLARE(z_interrupt_stacks, CONFIG_MP_MAX_NUM_CPUS, CONFIG_ISR_STACK_SIZE);

static inline scfw_range scfw_interrupt_stack(unsigned cpu) {
    const char *start = K_KERNEL_STACK_BUFFER(z_interrupt_stacks[cpu]);
    size_t size = K_KERNEL_STACK_SIZEOF(z_interrupt_stacks[cpu]);
    if (IS_ENABLED(CONFIG_RISCV))
        size -= SCFW_RISCV_SAVED_SP;
    return (scfw_range){.start = start, .end = start + size};
}

/* alarm_mtime.c */

/* As scfw_real_time_config.allow_interrupts. */
void scfw_scan_unmasked(scfw_scan *scan, void *argument);

/* systick.c */

/* Lets the sampler's interrupt preempt the kernel's tick, and puts the tick's priority back. */
void scfw_lower_systick(void);
void scfw_restore_systick(void);

/* printer.c or printer_small.c */

/* The thread that prints. */
extern const k_tid_t scfw;

/* For any thread but the printer, around its calls to the console. */
void scfw_lock_console(void);
void scfw_unlock_console(void);

/* Takes a byte of input, in the UART's interrupt. */
void scfw_receive(char byte);

/* With the lock: prints what a command has left to print, in the caller's own thread. That may be
 * the only one yet, or about to reboot. */
void scfw_print_all(void);

/* After a command. An interrupt may call it. */
void scfw_wake_printer(void);

/* Whether this slice is to end by lending its priority to a shell. */
bool scfw_loan_is_next(void);

/* output.c */

void scfw_direct_output(const struct shell *shell);

/* As scfw_real_time_config.send. */
size_t scfw_send(const char *text, size_t size);

/* Whether the last scfw_send took nothing. */
bool scfw_output_is_blocked(void);

/* Returns when all of it is sent. */
void scfw_write(const char *text, size_t size);

bool scfw_is_between_lines(void);

/* Between two lines, prints the timer's error if there is one. Needs the console's lock. */
void scfw_report_timer_error(void);

/* other_output.c */

/* With SMP, these bracket the question below and the sending of a byte. */
void scfw_begin_sending(void);
void scfw_end_sending(void);

/* Whether a byte sent now would land inside a line of the application's. */
bool scfw_must_wait_for_others(void);

/* To Zephyr's console, past the log. */
void scfw_console_out(char byte);

/* shell.c */

/* The shell of the serial backend is at work, or its UART's interrupt still has bytes to send. */
bool scfw_uart_shell_is_locked(void);
bool scfw_uart_shell_is_sending(void);

/* As scfw_real_time_config.send. */
size_t scfw_shell_send(const struct shell *shell, const char *text, size_t size);

/* The reply to a command has been sent. */
void scfw_shell_has_replied(void);

/* A shell's thread that is ready but not running, or NULL. */
struct k_thread *scfw_waiting_shell(void);

#endif
