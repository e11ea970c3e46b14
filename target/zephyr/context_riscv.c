/* Finds the frame in which the kernel has saved the interrupted code's registers. */
#include "glue.h"
#include "user_mode.h"

#ifdef CONFIG_SCFW_MTIME
/* Of each CPU's latest interrupt, if that came in a handler. */
static const struct arch_esf *nested_frames[SCFW_CPU_LIMIT];

void __real___soc_handle_irq(unsigned long irq);

/* The entry code calls __soc_handle_irq before each handler, and a nested one stays on the stack
 * that holds its frame. The linker routes the call through here. The caller goes on using a0. */
__used unsigned long __wrap___soc_handle_irq(unsigned long irq) {
    nested_frames[scfw_cpu_number()] = __builtin_dwarf_cfa(); /* the caller's SP */
    __real___soc_handle_irq(irq);
    return irq;
}
#else
/* Where handlers nest by themselves (CLIC), the inner frame cannot be found. */
static const struct arch_esf *const nested_frames[SCFW_CPU_LIMIT] = {NULL};
#endif

void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks) {
    const struct _cpu *cpu = &_kernel.cpus[scfw_cpu_number()];
    const struct arch_esf *frame = nested_frames[scfw_cpu_number()];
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
    if (IS_ENABLED(CONFIG_USERSPACE))
        scfw_take_user_sp(frame, &context);
    scfw_sample(sampler, &context, ticks);
}
