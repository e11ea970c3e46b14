#include "profile/labels.h"

static bool is_number_char(char c) {
    return is_digit(c) || c == '.';
}

/* A ';' would split the frame, and flamegraph.pl would read a last " 123" as a second count. */
static void protect_folded_format(text *name) {
    for (char *at = strchr(name->at, ';'); at; at = strchr(at, ';'))
        *at = ':';
    size_t number_start = name->count - span_last_run(text_span(name), is_number_char);
    if (number_start && is_digit(name->at[number_start]) && name->at[number_start - 1] == ' ')
        name->at[number_start - 1] = '_';
}

id view_add_label(view *shown, label added) {
    text *name = &shown->scratch;
    if (!name->count)
        text_put(name, "[unknown]");
    if (name->failed)
        return NO_ID;
    make_printable(name->at);
    if (shown->style & VIEW_FOLDED_NAMES)
        protect_folded_format(name);
    if (!(shown->style & VIEW_SPLIT_INLINED))
        added.inlined = false;
    /* An inlined label's key takes in the NUL, so it differs and still reads as the same text. */
    size_t key_size = added.inlined ? name->count + 1 : name->count;
    id next_id = table_count(&shown->labels);
    id label_id = table_add(&shown->labels, name->at, key_size);
    if (label_id == next_id)
        *(label *)table_value(&shown->labels, label_id) = added;
    return label_id;
}

static bool is_idle_function(const view_options *options, const char *name) {
    static const char *const usual_names[] = {/* Zephyr */
                                              "idle", "arch_cpu_idle", "arch_cpu_atomic_idle",
                                              "k_cpu_idle",
                                              /* FreeRTOS */
                                              "prvIdleTask", "vApplicationIdleHook",
                                              /* Linux */
                                              "cpu_idle", "do_idle", "cpu_startup_entry"};
    if (strcmp(name, IDLE_FRAME_NAME) == 0)
        return true;
    if (options->idle.count)
        return patterns_match(&options->idle, name);
    /* The first letter saves most calls of strcmp. */
    for (size_t i = 0; i < COUNT_OF(usual_names); i++)
        if (name[0] == usual_names[i][0] && strcmp(name, usual_names[i]) == 0)
            return true;
    return false;
}

static bool matches_function(const pattern_list *patterns, const text *qualified_name,
                             const char *bare_name) {
    if (!patterns->count)
        return false;
    if (patterns_match(patterns, text_string(qualified_name)))
        return true;
    return patterns_match(patterns, bare_name);
}

static bool lists_name(const pattern_list *patterns, const text *name) {
    for (size_t i = 0; i < patterns->count; i++)
        if (strcmp(patterns->at[i]->source, text_string(name)) == 0)
            return true;
    return false;
}

/* The FUNCTION_SHOWS_ flags that hold in this view. */
static uint32_t qualifiers_of(const view *shown, const function *owner) {
    if (!shown->qualifiers)
        return owner->flags;
    const char *name = string_at(shown->model, owner->name);
    id entry = table_find(shown->qualifiers, name, strlen(name));
    if (entry == NO_ID)
        return owner->flags;
    return *(const uint32_t *)table_value(shown->qualifiers, entry);
}

/* What tells a function from its namesakes: " [file.c]" and " [image.elf]". */
static void put_qualifiers(text *name, const view *shown, const function *owner) {
    uint32_t qualifiers = qualifiers_of(shown, owner);
    if ((qualifiers & FUNCTION_SHOWS_FILE) && owner->file != NO_ID && !shown->options->raw_names)
        text_format(name, " [%s]", string_at(shown->model, owner->file));
    if ((qualifiers & FUNCTION_SHOWS_IMAGE) && owner->image != NO_ID)
        text_format(name, " [%s]", string_at(shown->model, owner->image));
}

const function *view_function_of(const view *shown, const frame *step) {
    const table *stand_ins = &shown->model->stand_ins;
    if (shown->qualifiers && step->kind != FRAME_INLINED) {
        id entry = table_find(stand_ins, &step->function, sizeof step->function);
        if (entry != NO_ID)
            return table_value(stand_ins, entry);
    }
    return function_at(shown->model, step->function);
}

static id make_frame_label(view *shown, const frame *step) {
    const profile *model = shown->model;
    const view_options *options = shown->options;
    const function *owner = view_function_of(shown, step);
    const char *bare_name = string_at(model, options->raw_names ? owner->symbol : owner->name);
    text *name = &shown->scratch;
    name->count = 0;
    text_put(name, bare_name);
    put_qualifiers(name, shown, owner);
    /* The filters see the name without the line and the kernel's mark, unless one spells out the
     * whole label. */
    label added = {.function = step->function,
                   .inlined = step->kind == FRAME_INLINED,
                   .is_focused = matches_function(&options->focus, name, bare_name),
                   .is_ignored = matches_function(&options->ignore, name, bare_name),
                   .is_idle = is_idle_function(options, bare_name),
                   .is_unknown = (owner->flags & FUNCTION_UNKNOWN) != 0};
    if (options->lines && step->source != NO_ID)
        text_format(name, " (%s:%u)", base_name(string_at(model, step->source)), step->line);
    if (options->mark_kernel && (owner->flags & FUNCTION_KERNEL))
        text_put(name, "_[k]");
    added.is_focused |= lists_name(&options->focus, name);
    added.is_ignored |= lists_name(&options->ignore, name);
    added.is_idle |= lists_name(&options->idle, name);
    return view_add_label(shown, added);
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

const char *label_function_name(const view *shown, id label_id) {
    id owner = label_at(shown, label_id)->function;
    if (owner == NO_ID)
        return NULL;
    return string_at(shown->model, function_at(shown->model, owner)->name);
}
