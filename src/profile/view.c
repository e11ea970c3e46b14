#include "profile/view.h"

view view_empty(const profile *model, const view_options *options, unsigned style) {
    return (view){.model = model,
                  .options = options,
                  .style = style,
                  .labels = TABLE_OF(label),
                  .paths = TABLE_OF(tally)};
}

void view_free(view *shown) {
    table_clear(&shown->labels);
    table_clear(&shown->paths);
    free(shown->frame_labels.at);
    free(shown->key.at);
    free(shown->scratch.at);
}

static bool is_number_char(char c) {
    return is_digit(c) || c == '.';
}

/* flamegraph.pl would read a name's last " 123" as a second count. */
static void protect_folded_format(text *name) {
    for (char *at = name->at; (at = strchr(at, ';'));)
        *at = ':';
    size_t number = name->count - span_last_run(text_span(name), is_number_char);
    if (number && is_digit(name->at[number]) && name->at[number - 1] == ' ')
        name->at[number - 1] = '_';
}

static id add_label(view *shown, label facts) {
    text *name = &shown->scratch;
    if (!name->count)
        text_put(name, "[unknown]");
    if (name->failed)
        return NO_ID;
    make_printable(name->at);
    if (shown->style & VIEW_FOLDED_NAMES)
        protect_folded_format(name);
    /* The key grows by the NUL, and still reads as the same text. */
    facts.inlined &= (shown->style & VIEW_SPLIT_INLINED) != 0;
    id before = table_count(&shown->labels),
       index = table_add(&shown->labels, name->at, name->count + facts.inlined);
    if (index == before)
        *(label *)table_value(&shown->labels, index) = facts;
    return index;
}

static bool is_idle_function(const view_options *options, const char *name) {
    static const char *const names[] = {"idle",       "arch_cpu_idle", "arch_cpu_atomic_idle",
                                        "k_cpu_idle", "prvIdleTask",   "vApplicationIdleHook",
                                        "cpu_idle",   "do_idle",       "cpu_startup_entry"};
    for (size_t i = 0; !options->idle.count && i < COUNT_OF(names); i++)
        if (*name == *names[i] && !strcmp(name, names[i]))
            return true;
    return patterns_match(&options->idle, name);
}

static bool matches_function(const pattern_list *patterns, const text *shown_name,
                             const char *name) {
    return patterns_match(patterns, text_string(shown_name)) || patterns_match(patterns, name);
}

static uint32_t qualifiers_of(const view *shown, const function *owner) {
    const char *name = string_at(shown->model, owner->name);
    id entry = shown->qualifiers ? table_find(shown->qualifiers, name, strlen(name)) : NO_ID;
    return entry == NO_ID ? owner->flags : *(uint32_t *)table_value(shown->qualifiers, entry);
}

static id make_frame_label(view *shown, const frame *step) {
    const profile *model = shown->model;
    const view_options *options = shown->options;
    const function *owner = function_at(model, step->function);
    const char *plain = string_at(model, options->raw_names ? owner->symbol : owner->name);
    text *name = &shown->scratch;
    name->count = 0;
    text_put(name, plain);
    uint32_t qualifiers = qualifiers_of(shown, owner);
    if (qualifiers & FUNCTION_SHOWS_FILE && owner->file != NO_ID && !options->raw_names)
        text_format(name, " [%s]", string_at(model, owner->file));
    if (qualifiers & FUNCTION_SHOWS_IMAGE && owner->image != NO_ID)
        text_format(name, " [%s]", string_at(model, owner->image));
    label facts = {step->function,
                   step->kind == FRAME_INLINED,
                   matches_function(&options->focus, name, plain),
                   matches_function(&options->ignore, name, plain),
                   is_idle_function(options, plain),
                   (owner->flags & FUNCTION_UNKNOWN) != 0};
    if (options->lines && step->source != NO_ID)
        text_format(name, " (%s:%u)", base_name(string_at(model, step->source)), step->line);
    if (options->mark_kernel && owner->flags & FUNCTION_KERNEL)
        text_put(name, "_[k]");
    return add_label(shown, facts);
}

id view_label_of_frame(view *shown, id frame_id) {
    id_list *known = &shown->frame_labels;
    while (known->count <= frame_id)
        if (!VEC_PUSH(known, NO_ID))
            return NO_ID;
    if (known->at[frame_id] == NO_ID)
        known->at[frame_id] = make_frame_label(shown, frame_at(shown->model, frame_id));
    return known->at[frame_id];
}

bool view_shows(const view *shown, id frame_id) {
    return shown->options->inlines || frame_at(shown->model, frame_id)->kind != FRAME_INLINED;
}

static id thread_of(stack_owner owner) {
    return owner.thread == NO_ID && owner.flags & STACK_INTERRUPT ? INTERRUPT_THREAD : owner.thread;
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

static bool merges_with(const view *shown, id outer, id inner) {
    return !shown->options->keep_recursion &&
           (outer == inner || (shown->style & VIEW_SPLIT_INLINED &&
                               !strcmp(label_text(shown, outer), label_text(shown, inner))));
}

/* Leaves the kept labels in shown->key, leaf first. */
bool view_select(view *shown, const stack *each, size_t *depth, bool *kept) {
    const view_options *options = shown->options;
    id_list *key = &shown->key;
    bool focused = !options->focus.count, ignored = false, idle = false;
    key->count = 0;
    *depth = each->depth;
    if (!VEC_RESERVE(key, each->depth + 3))
        return false;
    for (size_t i = 0; i < each->depth; i++) {
        if (!view_shows(shown, each->frames[i]))
            continue;
        id index = view_label_of_frame(shown, each->frames[i]);
        if (index == NO_ID)
            return false;
        const label *facts = label_at(shown, index);
        focused |= facts->is_focused;
        ignored |= facts->is_ignored;
        idle |= facts->is_idle;
        if (i >= *depth)
            continue;
        if (key->count && merges_with(shown, index, key->at[key->count - 1]))
            key->at[key->count - 1] = index;
        else if (options->max_stack && key->count == options->max_stack)
            *depth = i;
        else
            key->at[key->count++] = index;
    }
    const char *thread = thread_name(shown->model, each->owner);
    *kept = focused && !ignored &&
            (!options->threads.count || (thread && patterns_match(&options->threads, thread)));
    shown->idle_count += *kept && idle ? each->total.count : 0;
    *kept &= !(idle && options->no_idle);
    return true;
}

static bool push_plain_label(view *shown, const char *name, bool is_unknown) {
    shown->scratch.count = 0;
    text_put(&shown->scratch, name);
    id index = add_label(shown, (label){.function = NO_ID, .is_unknown = is_unknown});
    shown->key.at[shown->key.count++] = index;
    return index != NO_ID;
}

static bool push_roots(view *shown, const stack *each, bool is_whole) {
    const view_options *options = shown->options;
    const char *thread = thread_name(shown->model, each->owner);
    bool shows_thread =
        options->by_thread || (each->owner.flags & STACK_PROCESS && !options->no_process);
    bool has_room = is_whole && (!options->max_stack || shown->key.count < options->max_stack);
    if (each->owner.flags & STACK_TRUNCATED && has_room &&
        !push_plain_label(shown, "[truncated]", true))
        return false;
    if (thread && shows_thread && !push_plain_label(shown, thread, false))
        return false;
    return shown->key.count || push_plain_label(shown, "[unknown]", true);
}

static bool add_path(view *shown, const stack *each) {
    size_t depth;
    bool kept;
    if (!view_select(shown, each, &depth, &kept))
        return false;
    if (!kept)
        return true;
    if (!push_roots(shown, each, depth == each->depth))
        return false;
    id_list *key = &shown->key;
    key->at[key->count++] = shown->style & VIEW_SPLIT_THREADS ? thread_of(each->owner) : NO_ID;
    for (size_t low = 0, high = key->count - 1; low < high; low++, high--) {
        id swapped = key->at[low];
        key->at[low] = key->at[high];
        key->at[high] = swapped;
    }
    tally *sum = table_put(&shown->paths, key->at, key->count * sizeof(id));
    if (!sum)
        return false;
    tally_add(sum, each->total);
    tally_add(&shown->total, each->total);
    return true;
}

bool view_fill(view *shown) {
    for (id index = 0; index < table_count(&shown->model->stacks); index++) {
        stack each = stack_at(shown->model, index);
        if (each.total.count && !add_path(shown, &each))
            return false;
    }
    return true;
}

call_path path_at(const view *shown, id index) {
    const id *key = table_key(&shown->paths, index);
    return (call_path){key[0], key + 1, table_key_size(&shown->paths, index) / sizeof(id) - 1,
                       *(tally *)table_value(&shown->paths, index)};
}
