/* From a profile's stacks to a view's paths. labels.c names their frames. */
#include "profile/view.h"

#include "profile/labels.h"

#include <inttypes.h>
#include <stdio.h>

/* A path's key is its thread, its CPU, and then its labels from the root. */
enum { KEY_THREAD, KEY_CPU, KEY_LABELS };
/* Besides its frames, a path may have four roots: [truncated], [guessed], a thread and a CPU. */
enum { MOST_ADDED_TO_KEY = KEY_LABELS + 4 };

view view_empty(const profile *model, const view_options *options, unsigned style) {
    return (view){.model = model,
                  .options = options,
                  .style = style,
                  .labels = TABLE_OF(label),
                  .paths = TABLE_OF(sample_sum)};
}

void view_free(view *shown) {
    table_clear(&shown->labels);
    table_clear(&shown->paths);
    free(shown->frame_labels.at);
    free(shown->key.at);
    free(shown->scratch.at);
}

bool view_shows(const view *shown, id frame_id) {
    return shown->options->inlines || frame_at(shown->model, frame_id)->kind != FRAME_INLINED;
}

static id thread_of(stack_owner owner) {
    if (owner.thread == NO_ID && (owner.flags & STACK_INTERRUPT))
        return INTERRUPT_THREAD;
    return owner.thread;
}

static const char *name_of_thread(const profile *model, id thread) {
    return thread == INTERRUPT_THREAD ? "[interrupt]" : string_at(model, thread);
}

const char *thread_name(const profile *model, stack_owner owner) {
    return name_of_thread(model, thread_of(owner));
}

const char *thread_text(const view *shown, id thread) {
    return name_of_thread(shown->model, thread);
}

/* Adjacent frames of one function merge, also where only one of them is inlined. */
static bool merges_with(const view *shown, id outer, id inner) {
    if (shown->options->keep_recursion)
        return false;
    if (outer == inner)
        return true;
    if (!(shown->style & VIEW_SPLIT_INLINED))
        return false;
    return strcmp(label_text(shown, outer), label_text(shown, inner)) == 0;
}

/* 0 if there is none. */
static uint64_t depth_limit(const view *shown) {
    return (shown->style & VIEW_WHOLE_STACKS) ? 0 : shown->options->max_stack;
}

/* The key has room reserved. */
static void push_key(id_list *key, id item) {
    key->at[key->count] = item;
    key->count++;
}

/* Adds the next frame towards the root to shown->key. False if --max-stack leaves no room. */
static bool keep_frame(view *shown, id label_id) {
    id_list *key = &shown->key;
    uint64_t max_stack = depth_limit(shown);
    if (key->count && merges_with(shown, label_id, key->at[key->count - 1])) {
        key->at[key->count - 1] = label_id;
        return true;
    }
    if (max_stack && key->count == max_stack)
        return false;
    push_key(key, label_id);
    return true;
}

/* Whether any frame of a stack is of each kind, also beyond --max-stack. */
typedef struct {
    bool focused, ignored, idle;
} frames_met;

static bool passes_filters(const view *shown, const stack *sampled, frames_met met) {
    const view_options *options = shown->options;
    if (met.ignored)
        return false;
    if (options->focus.count && !met.focused)
        return false;
    if (options->cpus.count && !cpus_hold(&options->cpus, sampled->owner.cpu))
        return false;
    if (!options->threads.count)
        return true;
    const char *thread = thread_name(shown->model, sampled->owner);
    return thread && patterns_match(&options->threads, thread);
}

/* Leaves the kept labels in shown->key, leaf first. */
bool view_select(view *shown, const stack *sampled, size_t *depth, bool *kept) {
    frames_met met = {0};
    shown->key.count = 0;
    *depth = sampled->depth;
    if (!VEC_RESERVE(&shown->key, sampled->depth + MOST_ADDED_TO_KEY))
        return false;
    for (size_t i = 0; i < sampled->depth; i++) {
        if (!view_shows(shown, sampled->frames[i]))
            continue;
        id label_id = view_label_of_frame(shown, sampled->frames[i]);
        if (label_id == NO_ID)
            return false;
        const label *frame_label = label_at(shown, label_id);
        met.focused |= frame_label->is_focused;
        met.ignored |= frame_label->is_ignored;
        met.idle |= frame_label->is_idle;
        if (i >= *depth)
            continue;
        if (!keep_frame(shown, label_id))
            *depth = i;
    }
    *kept = passes_filters(shown, sampled, met);
    if (*kept && met.idle) {
        sum_add(&shown->idle, sampled->total);
        *kept = !shown->options->no_idle;
    }
    return true;
}

/* Adds a label that is no function's to shown->key. */
static bool push_root(view *shown, const char *name, label root) {
    shown->scratch.count = 0;
    text_put(&shown->scratch, name);
    id label_id = view_add_label(shown, root);
    if (label_id == NO_ID)
        return false;
    push_key(&shown->key, label_id);
    return true;
}

/* [truncated] stands for frames, so --max-stack cuts it like one. */
static bool shows_truncation(const view *shown, const stack *sampled, size_t kept_depth) {
    uint64_t max_stack = depth_limit(shown);
    if (!(sampled->owner.flags & STACK_TRUNCATED) || kept_depth < sampled->depth)
        return false;
    return !max_stack || shown->key.count < max_stack;
}

/* The thread's name if it is shown as the root, and otherwise NULL. */
static const char *root_thread(const view *shown, const stack *sampled) {
    bool shows_process = (sampled->owner.flags & STACK_PROCESS) && !shown->options->no_process;
    if (!shown->options->by_thread && !shows_process)
        return NULL;
    return thread_name(shown->model, sampled->owner);
}

static bool push_roots_within_cpu(view *shown, const stack *sampled, size_t kept_depth) {
    static const label unknown_label = {.function = NO_ID, .is_unknown = true};
    static const label thread_label = {.function = NO_ID};
    if (shows_truncation(shown, sampled, kept_depth)) {
        if (!push_root(shown, "[truncated]", unknown_label))
            return false;
    }
    if ((shown->style & VIEW_MARKS_GUESSES) && (sampled->owner.flags & STACK_APPROXIMATE)) {
        if (!push_root(shown, GUESSED_FRAME_NAME, (label){.function = NO_ID}))
            return false;
    }
    const char *thread = root_thread(shown, sampled);
    if (thread)
        return push_root(shown, thread, thread_label);
    if (!shown->key.count)
        return push_root(shown, "[unknown]", unknown_label);
    return true;
}

bool view_push_roots(view *shown, const stack *sampled, size_t kept_depth) {
    static const label cpu_label = {.function = NO_ID};
    if (!push_roots_within_cpu(shown, sampled, kept_depth))
        return false;
    if (!shown->options->by_cpu)
        return true;
    char name[sizeof "cpu4294967295"];
    snprintf(name, sizeof name, "cpu%" PRIu32, sampled->owner.cpu);
    return push_root(shown, name, cpu_label);
}

static id cpu_of_path(const view *shown, stack_owner owner) {
    if (shown->options->by_cpu)
        return owner.cpu;
    if (!shown->has_several_cpus)
        return NO_ID;
    if (shown->style & VIEW_SPLIT_CPUS)
        return owner.cpu;
    bool is_firmware = !(owner.flags & STACK_PROCESS);
    return (shown->style & VIEW_SPLIT_FIRMWARE_CPUS) && is_firmware ? owner.cpu : NO_ID;
}

static void reverse(id *items, size_t count) {
    for (size_t low = 0; low < count / 2; low++) {
        size_t high = count - 1 - low;
        id swapped = items[low];
        items[low] = items[high];
        items[high] = swapped;
    }
}

/* Leaves the key of the stack's path in shown->key, if it is kept. */
static bool make_path_key(view *shown, const stack *sampled, bool *kept) {
    size_t depth;
    if (!view_select(shown, sampled, &depth, kept))
        return false;
    if (!*kept)
        return true;
    if (!view_push_roots(shown, sampled, depth))
        return false;
    id_list *key = &shown->key;
    push_key(key, cpu_of_path(shown, sampled->owner));
    push_key(key, (shown->style & VIEW_SPLIT_THREADS) ? thread_of(sampled->owner) : NO_ID);
    reverse(key->at, key->count);
    return true;
}

bool view_find_path(view *shown, const stack *sampled, found_path *found) {
    sample_sum idle_before = shown->idle;
    bool kept;
    if (!make_path_key(shown, sampled, &kept))
        return false;
    *found = (found_path){.path = NO_ID, .is_idle = shown->idle.count != idle_before.count};
    /* view_fill has counted this stack already. */
    shown->idle = idle_before;
    if (kept)
        found->path = table_find(&shown->paths, shown->key.at, shown->key.count * sizeof(id));
    return true;
}

static bool add_path(view *shown, const stack *sampled) {
    bool kept;
    if (!make_path_key(shown, sampled, &kept))
        return false;
    if (!kept)
        return true;
    const id_list *key = &shown->key;
    sample_sum *sum = table_put(&shown->paths, key->at, key->count * sizeof(id));
    if (!sum)
        return false;
    sum_add(sum, sampled->total);
    sum_add(&shown->total, sampled->total);
    if (sampled->owner.flags & STACK_APPROXIMATE)
        sum_add(&shown->guessed, sampled->total);
    return true;
}

bool view_fill(view *shown) {
    shown->has_several_cpus = has_several_cpus(shown->model);
    for (id i = 0; i < table_count(&shown->model->stacks); i++) {
        stack sampled = stack_at(shown->model, i);
        if (!sampled.total.count)
            continue;
        if (!add_path(shown, &sampled))
            return false;
    }
    return true;
}

call_path path_at(const view *shown, id index) {
    const id *key = table_key(&shown->paths, index);
    size_t key_count = table_key_size(&shown->paths, index) / sizeof(id);
    const sample_sum *total = table_value(&shown->paths, index);
    return (call_path){.thread = key[KEY_THREAD],
                       .cpu = key[KEY_CPU],
                       .labels = key + KEY_LABELS,
                       .depth = key_count - KEY_LABELS,
                       .total = *total};
}
