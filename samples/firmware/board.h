/* What the sample firmware needs from a QEMU board. */
#ifndef SCFW_SAMPLES_FIRMWARE_BOARD_H
#define SCFW_SAMPLES_FIRMWARE_BOARD_H

#include "scfw_sampler.h"

/* From the linker script. */
extern char code_start[], code_end[], stack_start[], stack_end[], build_id_note[], build_id_end[];

/* On Cortex-M the last KiB is the handlers' stack (board_cortex_m.S). Exact tops let the host see a
 * stack's end. */
/* clang-format off */
#ifdef __arm__
#define BOARD_HANDLER_STACK_SIZE 1024
#define BOARD_STACKS {.start = stack_start, .end = stack_end - BOARD_HANDLER_STACK_SIZE}, \
                     {.start = stack_end - BOARD_HANDLER_STACK_SIZE, .end = stack_end}
#else
#define BOARD_STACKS {.start = stack_start, .end = stack_end}
#endif
/* clang-format on */

/* BOARD_CLOCK_HZ, the sampling timer's rate, comes from the build. */
void board_write(const char *text, size_t size);
/* The next byte from the UART, or -1. */
int board_read(void);
void board_start_sampling(scfw_sampler *sampler, uint32_t period);
void board_stop_sampling(scfw_sampler *sampler);

/* A low-priority interrupt, which the sampling timer can interrupt in turn. Its handler gets the
 * saved state of the interrupted thread, and returns that of the thread to go on with. */
void board_raise_soft_interrupt(void);
void *soft_interrupt(void *thread_state);
/* The state of a thread that has yet to start. */
void *board_new_thread(uintptr_t *stack_top, void (*entry)(void));

/* For the boards' start-up code. */
int main(void);
void prepare_memory(void);

#endif
