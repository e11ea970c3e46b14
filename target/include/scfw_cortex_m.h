/* The port for Cortex-M: v6-M, v7-M and v8-M, with or without an FPU. */
#ifndef SCFW_SCFW_CORTEX_M_H
#define SCFW_SCFW_CORTEX_M_H

#include "scfw_sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Put this in SysTick's vector. To see other handlers, give SysTick the highest priority.
 * Outside a recording it does nothing. */
void scfw_systick_handler(void);

/* Takes over SysTick. `period` is in CPU cycles. On Cortex-M0, M0+ and M23 it is capped at
 * 12,582,912. */
void scfw_systick_start(scfw_sampler *sampler, uint32_t period);
void scfw_systick_stop(scfw_sampler *sampler);

/* The registers on entry to a handler, before any C code has run. */
typedef struct {
    uintptr_t main_stack;       /* MSP */
    uintptr_t process_stack;    /* PSP */
    uintptr_t r7;               /* the frame pointer, which the CPU does not save */
    uintptr_t exception_return; /* LR */
} scfw_cortex_m_entry;

/* For another timer: defines the handler `name`, which calls `void function(const
 * scfw_cortex_m_entry *)`. Mark that function as used, since only assembly refers to it. */
/* clang-format off */
#define SCFW_CORTEX_M_HANDLER(name, function)                                                      \
    __attribute__((naked, used)) void name(void) {                                                 \
        __asm__ volatile(                                                                          \
            /* Build an scfw_cortex_m_entry on the stack. */                                       \
            "mrs r0, msp\n"                                                                        \
            "mrs r1, psp\n"                                                                        \
            "mov r2, r7\n"                                                                         \
            "mov r3, lr\n"                                                                         \
            "push {r0-r3}\n"                                                                       \
            /* Call the function with its address. */                                              \
            "mov r0, sp\n"                                                                         \
            "bl " #function "\n"                                                                   \
            /* Drop three fields, and return through the fourth. */                                \
            "add sp, #12\n"                                                                        \
            "pop {pc}\n");                                                                         \
    }
/* clang-format on */

/* For firmware that has its own tick on SysTick: defines the handler `name`, which calls `void
 * tick(void)` at the firmware's rate before, during and after a recording. */
#define SCFW_SHARED_SYSTICK_HANDLER(name, tick)                                                    \
    void tick(void);                                                                               \
    void scfw_enter_##name(const scfw_cortex_m_entry *entry);                                      \
    __attribute__((used)) void scfw_enter_##name(const scfw_cortex_m_entry *entry) {               \
        scfw_on_shared_systick(entry, tick);                                                       \
    }                                                                                              \
    SCFW_CORTEX_M_HANDLER(name, scfw_enter_##name)
void scfw_on_shared_systick(const scfw_cortex_m_entry *entry, void (*tick)(void));

/* With that handler, these take the place of scfw_systick_start and scfw_systick_stop. `period` is
 * in ticks of the clock that the firmware has chosen for SysTick, and may be of any length. */
void scfw_shared_systick_start(scfw_sampler *sampler, uint32_t period);
void scfw_shared_systick_stop(scfw_sampler *sampler);

/* scfw_sample for the code that the exception interrupted. */
void scfw_cortex_m_sample(scfw_sampler *sampler, const scfw_cortex_m_entry *entry, uint32_t ticks);

#ifdef __cplusplus
}
#endif

#endif
