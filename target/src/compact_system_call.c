/* Encodes a sample in a system call as two stacks: first the caller's, and then the kernel's. */
#include "compact_encode.h"

#if SCFW_SYSTEM_CALLS

/* By field, since copying the struct may call memcpy. */
static void copy_context(scfw_context *to, const scfw_context *from) {
    to->pc = from->pc;
    to->link = from->link;
    to->sp = from->sp;
    to->frame = from->frame;
    to->second_link = from->second_link;
    to->in_interrupt = from->in_interrupt;
    to->thread = from->thread;
    to->thread_name = from->thread_name;
    to->stack.start = from->stack.start;
    to->stack.end = from->stack.end;
}

/* With an SP outside its stack, the caller keeps only its PC and its link register. */
static void check_stack(scfw_context *caller) {
    uintptr_t sp = caller->sp;
    bool is_inside = sp >= (uintptr_t)caller->stack.start && sp <= (uintptr_t)caller->stack.end;
    if (is_inside && sp % SCFW_WORD == 0)
        return;
    caller->stack.start = NULL;
    caller->stack.end = (const void *)sp;
}

#ifdef __aarch64__
/* A walk takes a frame record for the outermost only near the stack's top, but here a record lies
 * at the bottom of its frame. So this ends the stack at the record that leads to the caller's. */
static void end_at_outermost_record(scfw_context *kernel, const scfw_context *caller) {
    enum { RECORD_SIZE = 2 * SCFW_WORD }; /* the x29 and x30 that a function has saved */
    uintptr_t top = (uintptr_t)kernel->stack.end;
    uintptr_t lowest = kernel->sp;
    uintptr_t record = kernel->frame;
    while (record >= lowest && record <= top - RECORD_SIZE && record % SCFW_WORD == 0) {
        lowest = record + RECORD_SIZE;
        record = *(const uintptr_t *)record;
        if (record == caller->frame)
            break;
    }
    if (record == caller->frame)
        kernel->stack.end = (const void *)lowest;
}
#endif

uint8_t *scfw_put_stacks(scfw_stack_encoder *put_stack, const scfw_sampler *sampler,
                         const scfw_context *context, unsigned kind, uint8_t *out,
                         const uint8_t *limit) {
    static const scfw_context BLANK = {.pc = 0};
    scfw_context kernel;
    scfw_context caller;
    copy_context(&kernel, context);
    copy_context(&caller, &BLANK);
    bool is_in_thread = !context->in_interrupt && context->stack.start;
    if (!is_in_thread || !scfw_find_system_call(&kernel, &caller))
        return put_stack(sampler, context, kind, out, limit);
    if (caller.pc == 0)
        return put_stack(sampler, &kernel, kind | SCFW_TRUNCATED, out, limit);

    check_stack(&caller);
    out = put_stack(sampler, &caller, SCFW_KIND_CALLER, out, limit);
    if (!out || out > limit)
        return NULL;

    /* Until the entry code makes a call, the link register is still the caller's. */
    if (kernel.link == caller.link)
        kernel.link = 0;
#ifdef __aarch64__
    end_at_outermost_record(&kernel, &caller);
#endif
    return put_stack(sampler, &kernel, kind, out, limit);
}

#endif
