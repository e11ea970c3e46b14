/* The linker puts a stub before the kernel's handler, which notes where each level's frame is. */
#include "glue.h"
#include "user_mode.h"

#include <zephyr/kernel.h>

/* Each level costs a pointer. A sample in a handler nested more deeply is dropped. */
enum { NESTING_LIMIT = 8 };

/* By how many handlers were running when the frame was saved. */
static const struct arch_esf *frames[SCFW_CPU_LIMIT][NESTING_LIMIT];

__used void scfw_note_frame(const struct arch_esf *frame) {
    unsigned cpu = scfw_cpu_number();
    uint32_t level = _kernel.cpus[cpu].nested;
    if (level < NESTING_LIMIT)
        frames[cpu][level] = frame;
}

/* The vector has saved all that a C function may change. */
__asm__(".pushsection .text.__wrap__isr_wrapper, \"ax\"\n"
        ".balign 4\n"
        ".global __wrap__isr_wrapper\n"
        "__wrap__isr_wrapper:\n"
        /* SP points at the frame. */
        "mov x0, sp\n"
        "bl scfw_note_frame\n"
        /* A handler's chain of frames ends here. The frame has the interrupted code's x29. */
        "mov x29, #0\n"
        /* The kernel's handler returns through the frame, and not through x30. */
        "b __real__isr_wrapper\n"
        ".popsection");

void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks) {
    unsigned cpu = scfw_cpu_number();
    uint32_t handlers = _kernel.cpus[cpu].nested; /* with the timer's own */
    if (handlers == 0 || handlers > NESTING_LIMIT) {
        scfw_sample(sampler, NULL, ticks);
        return;
    }
    const struct arch_esf *frame = frames[cpu][handlers - 1];
    scfw_context context = {.pc = frame->elr,
                            .link = frame->lr,
                            .sp = (uintptr_t)(frame + 1),
                            .frame = frame->fp,
                            .in_interrupt = handlers > 1};
    if (IS_ENABLED(CONFIG_USERSPACE))
        scfw_take_user_sp(frame, &context);
    scfw_sample(sampler, &context, ticks);
}
