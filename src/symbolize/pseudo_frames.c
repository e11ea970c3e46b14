#include "symbolize/pseudo_frames.h"

#include "image/names.h"
#include "unwind/other_world.h"

typedef struct {
    const char *function, *thread;
} idle_place;

/* Time that the application left unused goes under its kernel's own idle function, so that a budget
 * for that function holds it. The last row is for any other firmware. */
static const idle_place idle_places[] = {
    {.function = "idle", .thread = "idle"},        /* Zephyr */
    {.function = "prvIdleTask", .thread = "IDLE"}, /* FreeRTOS */
    {.function = IDLE_FRAME_NAME, .thread = IDLE_FRAME_NAME},
};

#define PROFILER_THREAD_NAME "scfw"

static bool add_named_frame(profile *model, const char *name, id_list *frames) {
    frame named = {.function = profile_named_function(model, span_of(name), 0), .source = NO_ID};
    id added = profile_frame(model, named);
    if (added == NO_ID)
        return false;
    return VEC_PUSH(frames, added);
}

bool add_masked_frame(profile *model, uint32_t sample_flags, id_list *frames) {
    if (!(sample_flags & SAMPLE_MASKED))
        return true;
    return add_named_frame(model, MASKED_FRAME_NAME, frames);
}

bool add_world_frame(profile *model, uint64_t pc, id_list *frames) {
    const char *name = pc == PC_IN_SECURE_WORLD ? "[secure world]" : "[non-secure world]";
    return add_named_frame(model, name, frames);
}

bool is_root_of_idle_time(const char *name) {
    for (size_t row = 0; row < COUNT_OF(idle_places); row++)
        if (strcmp(name, idle_places[row].function) == 0)
            return true;
    return false;
}

/* NULL on failure. */
static const idle_place *find_idle_place(const image_list *images) {
    size_t last = COUNT_OF(idle_places) - 1;
    for (size_t row = 0; row < last; row++) {
        for (size_t i = 0; i < images->count; i++) {
            bool is_present;
            if (!image_has_name(images->at[i], idle_places[row].function, &is_present))
                return NULL;
            if (is_present)
                return &idle_places[row];
        }
    }
    return &idle_places[last];
}

static id make_stack(profile *model, const image_list *images, const sample *raw, id_list *frames) {
    const char *thread = PROFILER_THREAD_NAME;
    if (!add_masked_frame(model, raw->flags, frames))
        return NO_ID;
    if (!add_named_frame(model, raw->flags & SAMPLE_ASLEEP ? "[asleep]" : "[profiler]", frames))
        return NO_ID;
    if (raw->flags & SAMPLE_IDLE) {
        const idle_place *idle = find_idle_place(images);
        if (!idle || !add_named_frame(model, idle->function, frames))
            return NO_ID;
        thread = idle->thread;
    }
    stack_owner owner = {
        .thread = profile_string(model, span_of(thread)), .cpu = raw->cpu, .task = NO_ID};
    if (owner.thread == NO_ID)
        return NO_ID;
    return profile_stack(model, owner, frames->at, frames->count);
}

id stack_without_code(profile *model, const image_list *images, const sample *raw) {
    id_list frames = {0};
    id found = make_stack(model, images, raw, &frames);
    free(frames.at);
    return found;
}
