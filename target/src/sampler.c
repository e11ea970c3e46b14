#include "stack.h"

void scfw_start(scfw_sampler *sampler, uint32_t period, const char *clock_name) {
    sampler->period = period;
    sampler->clock_name = clock_name;
    sampler->dither = 0;
    sampler->running = true;
}

void scfw_stop(scfw_sampler *sampler) {
    sampler->running = false;
}

uint32_t scfw_next_period(scfw_sampler *sampler) {
    while (sampler->dither < sampler->period / 4)
        sampler->dither = sampler->dither * 2 + 1;
    sampler->random = sampler->random * 1664525U + 1013904223U;
    return sampler->period - sampler->dither / 2 + (sampler->random >> 8 & sampler->dither);
}

bool scfw_find_stack(const scfw_config *config, scfw_context *context, size_t size) {
    uintptr_t sp = context->sp;
    if (config->describe)
        config->describe(context);
    for (unsigned next = 0; sp % SCFW_WORD == 0; next++) {
        uintptr_t end = (uintptr_t)context->stack.end;
        if (sp >= (uintptr_t)context->stack.start && sp <= end && end - sp >= size)
            return true;
        if (next == config->stack_count)
            break;
        context->stack.start = config->stacks[next].start;
        context->stack.end = config->stacks[next].end;
    }
    return false;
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
        /* The PC and the link register are still worth having. */
        context->stack.start = NULL;
        context->stack.end = (const void *)context->sp;
    }
    sampler->record(sampler, context);
}
