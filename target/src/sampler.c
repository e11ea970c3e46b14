/* What every format and timer shares: starting, stopping, the period, and finding the stack. */
#include "compact.h"
#include "random.h"

/* The generator's low bits repeat soon, and are not used. */
enum { RANDOM_WEAK_BITS = 8 };

void scfw_start(scfw_sampler *sampler, uint32_t period, const char *clock_name) {
    sampler->period = period;
    sampler->clock_name = clock_name;
    sampler->dither = 0;
    sampler->chosen_period = 0;
#if SCFW_SMP
    SCFW_BARRIER(); /* the sampler's own CPU may be another */
#endif
    sampler->running = true;
}

void scfw_stop(scfw_sampler *sampler) {
    sampler->running = false;
}

uint32_t scfw_next_period(scfw_sampler *sampler) {
    if (sampler->chosen_period)
        return sampler->chosen_period;

    /* The dither is a mask, so that no division is needed: the smallest one that covers a quarter
     * of the period. Only the first call has to find it. */
    while (sampler->dither < sampler->period / 4)
        sampler->dither = sampler->dither * 2 + 1;

    uint32_t random = scfw_next_random(sampler);
    uint32_t shortest = sampler->period - sampler->dither / 2;
    return shortest + ((random >> RANDOM_WEAK_BITS) & sampler->dither);
}

static bool range_holds(const scfw_range *range, uintptr_t address, size_t size) {
    uintptr_t end = (uintptr_t)range->end;
    return address >= (uintptr_t)range->start && address <= end && end - address >= size;
}

bool scfw_find_stack(const scfw_config *config, scfw_context *context, size_t size) {
    uintptr_t sp = context->sp;
    if (config->describe)
        config->describe(context);
    if (sp % SCFW_WORD != 0)
        return false;

    /* The thread's own stack comes first, then each configured one. */
    for (unsigned i = 0; !range_holds(&context->stack, sp, size); i++) {
        if (i == config->stack_count)
            return false;
        /* By field, since copying the struct may call memcpy. */
        context->stack.start = config->stacks[i].start;
        context->stack.end = config->stacks[i].end;
    }
    return true;
}

void scfw_sample(scfw_sampler *sampler, scfw_context *context, uint32_t ticks) {
    if (!sampler->running)
        return;
    sampler->ticks += ticks;
    if (!context) {
        sampler->dropped++;
        return;
    }
    if (!scfw_find_stack(sampler->config, context, 0)) {
        /* The PC and the link register are still worth having, so go on with an empty stack. */
        context->stack.start = NULL;
        context->stack.end = (const void *)context->sp;
    }
    sampler->record(sampler, context);
}
