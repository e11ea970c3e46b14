/* The port for AArch64 at EL1, on the virtual timer. The interrupt controller is the caller's. */
#ifndef SCFW_SCFW_AARCH64_H
#define SCFW_SCFW_AARCH64_H

#include "scfw_real_time.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `period` is in ticks of CNTFRQ_EL0. */
void scfw_aarch64_start(scfw_sampler *sampler, uint32_t period);
void scfw_aarch64_stop(scfw_sampler *sampler);

/* Call this on the virtual timer's interrupt, with the interrupted code's registers. */
void scfw_aarch64_timer_interrupt(scfw_sampler *sampler, uintptr_t pc, uintptr_t sp, uintptr_t x29,
                                  uintptr_t x30);

/* For scfw_real_time_config.allow_interrupts: unmasks IRQs, and holds back the virtual timer's. The
 * caller's vector must have saved ELR and SPSR, and the interrupt controller decides which IRQs
 * may preempt. Their handlers must not switch threads there. */
void scfw_aarch64_allow_interrupts(scfw_scan *scan, void *argument);

#ifdef __cplusplus
}
#endif

#endif
