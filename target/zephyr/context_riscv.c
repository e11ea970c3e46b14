/* The kernel leaves a pointer to the interrupted thread's frame at the interrupt stack's top. */
#include "glue.h"

#include <zephyr/kernel.h>

/* In bytes below the top: the kernel's entry code takes one aligned slot for the pointer. */
enum { SAVED_SP_OFFSET = 16 };

void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks) {
    const struct _cpu *cpu = &_kernel.cpus[0];
    /* Where handlers nest (CLIC), the inner frame cannot be found, and the sample is dropped. */
    if (cpu->nested != 1) {
        scfw_sample(sampler, NULL, ticks);
        return;
    }
    const struct arch_esf *frame = *(const struct arch_esf **)(cpu->irq_stack - SAVED_SP_OFFSET);
    scfw_context context = {.pc = frame->mepc,
                            .link = frame->ra,
                            .sp = (uintptr_t)(frame + 1),
                            .frame = frame->s0,
                            .second_link = frame->t0};
    scfw_sample(sampler, &context, ticks);
}
