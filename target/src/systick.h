/* A Cortex-M's SysTick, for the port that takes it over and the one that shares it. */
#ifndef SCFW_TARGET_SRC_SYSTICK_H
#define SCFW_TARGET_SRC_SYSTICK_H

#include "port.h"

/* It counts down. At 0 it interrupts, and with the next tick starts another turn. */
typedef struct {
    uint32_t control;
    uint32_t reload;  /* the next turn's length, less 1 */
    uint32_t current; /* a write starts that turn at once */
} systick_registers;

#define SYSTICK ((volatile systick_registers *)0xe000e010)
enum { SYSTICK_ENABLE = 1 << 0, SYSTICK_INTERRUPT = 1 << 1, SYSTICK_CPU_CLOCK = 1 << 2 };
enum { SYSTICK_LONGEST_TURN = 1 << 24 };

/* The interrupt control and state register. */
#define ICSR (*(volatile uint32_t *)0xe000ed04)
enum { ICSR_CLEAR_SYSTICK = 1 << 25, ICSR_SYSTICK_PENDING = 1 << 26 };

/* Takes the place of scfw_read_port_timer while SysTick is shared. It is a pointer so that other
 * firmware links nothing of that port. */
typedef bool scfw_timer_reader(const scfw_sampler *sampler, scfw_timer_reading *reading);
extern scfw_timer_reader *scfw_read_shared_systick;

#endif
