/* The port for RV32 and RV64 in machine mode, on the machine timer. */
#ifndef SCFW_SCFW_RISCV_H
#define SCFW_SCFW_RISCV_H

#include "scfw_real_time.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How many harts may sample; their ids count from 0. */
#ifndef SCFW_RISCV_HARTS
#define SCFW_RISCV_HARTS 1
#endif

/* A whole trap handler for the machine timer interrupt: jump to it with all registers intact.
 * Outside a recording it calls the firmware's tick, or without one turns the interrupt off. */
void scfw_riscv_timer_handler(void);

/* Takes over this hart's timer, whose registers are at the two addresses. The caller enables
 * interrupts in mstatus. */
void scfw_riscv_start(scfw_sampler *sampler, uint32_t period, uintptr_t mtime, uintptr_t mtimecmp);
void scfw_riscv_stop(scfw_sampler *sampler);

/* For firmware that uses this hart's timer too; call it before enabling the timer's interrupt. The
 * handler then calls `tick` whenever the time that the firmware has put into mtimecmp has come.
 * `tick` is a plain function that sets the next such time. It must not switch threads, or use
 * floating point. */
void scfw_riscv_share_timer(void (*tick)(void));

/* For scfw_real_time_config.allow_interrupts: lets in all but the timer and software interrupts.
 * Their handlers must bear running inside another trap, and must not switch threads there. */
void scfw_riscv_allow_interrupts(scfw_scan *scan, void *argument);

#ifdef __cplusplus
}
#endif

#endif
