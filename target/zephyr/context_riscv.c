/* Finds the frame in which the kernel has saved the interrupted code's registers. */
#include "glue.h"

#ifdef CONFIG_SCFW_MTIME
/* Of the latest interrupt, if that came in a handler. */
__used const struct arch_esf *scfw_nested_frame;

/* The entry code calls __soc_handle_irq before each handler, and a nested one stays on the stack
 * that holds its frame. The linker routes the call through here. */
__asm__(".pushsection .text.__wrap___soc_handle_irq, \"ax\"\n"
        ".balign 4\n"
        ".global __wrap___soc_handle_irq\n"
        "__wrap___soc_handle_irq:\n"
#ifdef CONFIG_64BIT
        "sd sp, scfw_nested_frame, t0\n"
#else
        "sw sp, scfw_nested_frame, t0\n"
#endif
        "tail __real___soc_handle_irq\n"
        ".popsection");
#else
/* Where handlers nest by themselves (CLIC), the inner frame cannot be found. */
static const struct arch_esf *const scfw_nested_frame = NULL;
#endif

void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks) {
    const struct _cpu *cpu = &_kernel.cpus[0];
    const struct arch_esf *frame = scfw_nested_frame;
    if (cpu->nested == 1)
        frame = *(const struct arch_esf **)(cpu->irq_stack - SCFW_RISCV_SAVED_SP);
    if (!frame) {
        scfw_sample(sampler, NULL, ticks);
        return;
    }
    scfw_context context = {.pc = frame->mepc,
                            .link = frame->ra,
                            .sp = (uintptr_t)(frame + 1),
                            .frame = frame->s0,
                            .second_link = frame->t0,
                            .in_interrupt = cpu->nested > 1};
    scfw_sample(sampler, &context, ticks);
}
