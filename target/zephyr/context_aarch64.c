/* The linker puts a stub before the kernel's handler, which notes where each level's frame is. */
#include "glue.h"

#include <zephyr/kernel.h>

enum { NESTING_LIMIT = 8 };

static const struct arch_esf *frames[NESTING_LIMIT];

__used void scfw_note_frame(const struct arch_esf *frame) {
    if (_kernel.cpus[0].nested < NESTING_LIMIT)
        frames[_kernel.cpus[0].nested] = frame;
}

/* The vector has saved all that a C function may change. */
__asm__(".pushsection .text.__wrap__isr_wrapper, \"ax\"\n"
        ".balign 4\n"
        ".global __wrap__isr_wrapper\n"
        "__wrap__isr_wrapper:\n"
        "mov x0, sp\n"
        "bl scfw_note_frame\n"
        "b __real__isr_wrapper\n"
        ".popsection");

void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks) {
    uint32_t level = _kernel.cpus[0].nested - 1;
    if (level >= NESTING_LIMIT) {
        scfw_sample(sampler, NULL, ticks);
        return;
    }
    const struct arch_esf *frame = frames[level];
    scfw_context context = {.pc = frame->elr,
                            .link = frame->lr,
                            .sp = (uintptr_t)(frame + 1),
                            .frame = frame->fp,
                            .in_interrupt = level > 0};
    scfw_sample(sampler, &context, ticks);
}
