/* The port for Cortex-M: v6-M, v7-M and v8-M, with or without an FPU. */
#ifndef SCFW_SCFW_CORTEX_M_H
#define SCFW_SCFW_CORTEX_M_H

#include "scfw_sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Put this in SysTick's vector. To see other handlers, give SysTick the highest priority. */
void scfw_systick_handler(void);

/* Takes over SysTick. `period` is in CPU cycles, and is capped at 12,582,912. */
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

/* scfw_sample for the code that the exception interrupted. */
void scfw_cortex_m_sample(scfw_sampler *sampler, const scfw_cortex_m_entry *entry, uint32_t ticks);

#ifdef __cplusplus
}
#endif

#endif
