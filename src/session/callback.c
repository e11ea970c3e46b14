#include "session/callback.h"

_Static_assert(NO_TIME == SCFW_NO_TIME, "times are passed on as they are");

static const scfw_frame *public_frame(sample_callback *callback, id frame_id) {
    scfw_frame *shown = table_put(&callback->frames, &frame_id, sizeof frame_id);
    if (!shown || shown->function)
        return shown;
    const profile *model = callback->model;
    const frame *step = frame_at(model, frame_id);
    const function *owner = function_at(model, step->function);
    *shown = (scfw_frame){.function = string_at(model, owner->name),
                          .image = string_at(model, owner->image),
                          .source = string_at(model, step->source),
                          .line = step->line,
                          .is_inlined = step->kind == FRAME_INLINED,
                          .address = step->address};
    return shown;
}

static bool hand_out(sample_callback *callback, const sample *named) {
    stack frames = stack_at(callback->model, named->stack);
    callback->chain.count = 0;
    for (size_t i = 0; i < frames.depth; i++) {
        const scfw_frame *shown = public_frame(callback, frames.frames[i]);
        if (!shown || !VEC_PUSH(&callback->chain, shown))
            return false;
    }
    scfw_named_sample handed = {.frames = callback->chain.at,
                                .depth = frames.depth,
                                .thread = string_at(callback->model, frames.owner.thread),
                                .cpu = frames.owner.cpu,
                                .in_interrupt = frames.owner.flags & STACK_INTERRUPT,
                                .is_truncated = frames.owner.flags & STACK_TRUNCATED,
                                .is_approximate = frames.owner.flags & STACK_APPROXIMATE,
                                .count = named->amount.count,
                                .weight = named->amount.weight,
                                .time_ns = named->time_ns,
                                .period_ns = named->period_ns};
    callback->handler(callback->context, &handed);
    return true;
}

static bool take_batch(void *self, sample_batch batch) {
    sample_callback *callback = self;
    for (size_t i = 0; callback->handler && i < batch.count; i++)
        if (!hand_out(callback, &batch.samples[i]))
            return false;
    return true;
}

sample_sink callback_sink(sample_callback *callback) {
    callback->frames = TABLE_OF(scfw_frame);
    return (sample_sink){.self = callback, .take = take_batch};
}

void callback_free(sample_callback *callback) {
    table_clear(&callback->frames);
    free(callback->chain.at);
}
