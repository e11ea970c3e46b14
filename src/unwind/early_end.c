#include "unwind/early_end.h"

#include "image/routine.h"

/* The default of CONFIG_ARCH_STACKWALK_MAX_FRAMES. */
enum { ZEPHYR_WALK_DEPTH = 8 };

/* As library code without frame pointers does, which breaks the chain of frames. */
static bool keeps_data_in_frame_pointer(const routine *function) {
    return !function->sets_frame && (function->saves_frame || function->saver);
}

static bool may_have_lost_frame_pointer(const chain *frames, bool *answer) {
    *answer = false;
    for (size_t i = 0; i < frames->count && !*answer; i++) {
        const place *at = &frames->at[i];
        if (!at->symbol || !at->program->rules->records_link)
            continue;
        const routine *function = routine_of(at->program, at->symbol);
        if (!function)
            return false;
        *answer = keeps_data_in_frame_pointer(function);
    }
    return true;
}

/* A kernel may start its threads by a call to a function that never returns. */
static bool may_be_root(const place *last, const routine *function) {
    if (last->symbol->start == last->program->entry || function->returns_from_trap)
        return true;
    return !function->returns && !function->jumps_anywhere && !function->jumps_to.count;
}

/* A function that nothing calls directly is a handler, a thread, or called through a pointer. In
 * two places the last is far likelier: in a library, and at the depth limit. */
static bool is_unlikely_root(const chain *frames, const routine *last) {
    if (last->index_entry == INDEX_CANNOT_UNWIND)
        return frames->count == 1;
    return last->index_entry == INDEX_HAS_RULE && frames->count == ZEPHYR_WALK_DEPTH;
}

bool walk_ended_early(const chain *frames, bool *ended_early) {
    *ended_early = false;
    const place *last = &frames->at[frames->count - 1];
    bool is_thread_entry = frames->count > 1 && !last->is_return;
    if (frames->flags & SAMPLE_TRUNCATED || !last->symbol || is_thread_entry)
        return true;
    const routine *function = routine_of(last->program, last->symbol);
    if (!function)
        return false;
    if (may_be_root(last, function))
        return true;
    if (is_unlikely_root(frames, function)) {
        *ended_early = true;
        return true;
    }
    /* A walk by the table ends in a function without a rule, or at its depth limit. */
    bool may_have_failed = function->index_entry != INDEX_UNUSED;
    if (!may_have_failed && !may_have_lost_frame_pointer(frames, &may_have_failed))
        return false;
    if (!may_have_failed)
        return true;
    if (!is_called_directly(last->program, last->symbol, ended_early))
        return false;
    if (function->index_entry == INDEX_CANNOT_UNWIND && function->is_in_literal_pool)
        *ended_early = true;
    return true;
}
