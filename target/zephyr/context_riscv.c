/* The kernel leaves a pointer to the interrupted thread's frame at the interrupt stack's top. */
#include "glue.h"

#include <zephyr/kernel.h>

void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks) {
    const struct _cpu *cpu = &_kernel.cpus[0];
    const struct arch_esf *frame = *(const struct arch_esf **)(cpu->irq_stack - 16);
    /* Where handlers nest (CLIC), the inner frame cannot be found, and the sample is dropped. */
    if (cpu->nested != 1) {
        scfw_sample(sampler, NULL, ticks);
        return;
    }
    scfw_context context = {.pc = frame->mepc,
                            .link = frame->ra,
                            .sp = (uintptr_t)(frame + 1),
                            .frame = frame->s0,
                            .second_link = frame->t0};
    scfw_sample(sampler, &context, ticks);
}
