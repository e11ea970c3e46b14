#include "analysis/annotation.h"

#include "image/routine.h"

/* The frames that share one address in a stack. */
typedef struct {
    const id *frames; /* the inlined ones, innermost first, and then the function that holds them */
    size_t count;
    id stack;
    sample_sum samples;
    bool is_leaf;
    bool is_masked; /* it would be the leaf, but for [interrupts masked] */
} stack_level;

typedef bool level_visitor(annotation *counted, const stack_level *level);

static id holder_of(const stack_level *level) {
    return level->frames[level->count - 1];
}

/* The leaf is visited first, so a recursive sample that counts as self does not count again. */
static void add_samples(code_samples *sum, const stack_level *level) {
    if (sum->stacks_seen > level->stack)
        return;
    sum->stacks_seen = level->stack + 1;
    sum_add(level->is_leaf ? &sum->self : &sum->calls, level->samples);
}

/* Not so folded text's frames, unknown ones, and those such as [asleep]. */
static bool has_code(const profile *model, const frame *step) {
    const function *owner = function_at(model, step->function);
    return owner->image != NO_ID && !(owner->flags & FUNCTION_UNKNOWN);
}

static bool is_masked_frame(const profile *model, id frame_id) {
    const function *owner = function_at(model, frame_at(model, frame_id)->function);
    return strcmp(string_at(model, owner->name), MASKED_FRAME_NAME) == 0;
}

static bool visit_stack(annotation *counted, view *shown, id stack_id, level_visitor *visit) {
    stack sampled = stack_at(shown->model, stack_id);
    size_t depth;
    bool kept;
    if (!view_select(shown, &sampled, &depth, &kept))
        return false;
    if (!kept || !sampled.total.count)
        return true;
    size_t first = 0;
    for (size_t i = 0; i < sampled.depth; i++) {
        const frame *step = frame_at(shown->model, sampled.frames[i]);
        if (step->kind == FRAME_INLINED)
            continue;
        stack_level level = {.frames = sampled.frames + first,
                             .count = i + 1 - first,
                             .stack = stack_id,
                             .samples = sampled.total,
                             .is_leaf = first == 0,
                             .is_masked =
                                 first == 1 && is_masked_frame(shown->model, sampled.frames[0])};
        if (i >= depth && !level.is_leaf)
            break;
        if (has_code(shown->model, step) && !visit(counted, &level))
            return false;
        first = i + 1;
    }
    return true;
}

static bool visit_stacks(annotation *counted, view *shown, level_visitor *visit) {
    for (id i = 0; i < table_count(&shown->model->stacks); i++)
        if (!visit_stack(counted, shown, i, visit))
            return false;
    return true;
}

/* Adds it if need be. NULL on failure. */
static annotated_function *function_with_label(annotation *counted, id label_id) {
    id_list *indexes = &counted->function_of_label;
    while (indexes->count <= label_id)
        if (!VEC_PUSH(indexes, NO_ID))
            return NULL;
    if (indexes->at[label_id] == NO_ID) {
        annotated_function added = {.name = label_text(&counted->names, label_id),
                                    .label = label_id,
                                    .lines = TABLE_OF(counted_line),
                                    .instructions = TABLE_OF(counted_instruction)};
        indexes->at[label_id] = (id)counted->functions.count;
        if (!VEC_PUSH(&counted->functions, added))
            return NULL;
    }
    return &counted->functions.at[indexes->at[label_id]];
}

static bool count_function(annotation *counted, const stack_level *level) {
    id label_id = NO_ID;
    bool is_wanted = false;
    for (size_t i = 0; i < level->count; i++) {
        label_id = view_label_of_frame(&counted->names, level->frames[i]);
        if (label_id == NO_ID)
            return false;
        is_wanted |= label_at(&counted->names, label_id)->is_focused;
    }
    annotated_function *holder = function_with_label(counted, label_id);
    if (!holder)
        return false;
    holder->is_wanted |= is_wanted;
    add_samples(&holder->samples, level);
    if (level->is_masked)
        holder->masked += level->samples.count;
    return true;
}

static int by_heat(const void *left, const void *right) {
    const annotated_function *a = left;
    const annotated_function *b = right;
    if (a->samples.self.periods != b->samples.self.periods)
        return ORDER(b->samples.self.periods, a->samples.self.periods);
    if (a->samples.calls.periods != b->samples.calls.periods)
        return ORDER(b->samples.calls.periods, a->samples.calls.periods);
    return strcmp(a->name, b->name);
}

static void choose_functions(annotation *counted, const annotation_request *request) {
    VEC_SORT(&counted->functions, by_heat);
    size_t chosen = 0;
    for (size_t i = 0; i < counted->functions.count; i++) {
        annotated_function candidate = counted->functions.at[i];
        counted->function_of_label.at[candidate.label] = NO_ID;
        bool is_wanted =
            request->wanted->count ? candidate.is_wanted : candidate.samples.self.count > 0;
        if (!is_wanted)
            continue;
        if (request->limit && chosen == request->limit) {
            counted->functions_left_out++;
            continue;
        }
        counted->function_of_label.at[candidate.label] = (id)chosen;
        counted->functions.at[chosen] = candidate;
        chosen++;
    }
    counted->functions.count = chosen;
}

static bool find_images(annotation *counted, const catalog *symbols) {
    const profile *model = counted->names.model;
    for (id i = 0; i < table_count(&model->functions); i++) {
        id name = function_at(model, i)->image;
        if (name == NO_ID || table_find(&counted->images, &name, sizeof name) != NO_ID)
            continue;
        image **found = table_put(&counted->images, &name, sizeof name);
        if (!found || !find_fitting_image(symbols, model, name, found))
            return false;
    }
    return true;
}

image *annotated_image(const annotation *counted, id entry) {
    return *(image **)table_value(&counted->images, entry);
}

image *image_of_function(const annotation *counted, id function_id) {
    id name = function_at(counted->names.model, function_id)->image;
    id entry = table_find(&counted->images, &name, sizeof name);
    return annotated_image(counted, entry);
}

/* From the function's own line inwards. count_function has made the labels. */
static bool count_lines(annotation *counted, annotated_function *holder, const stack_level *level) {
    id inlined_at = NO_ID;
    for (size_t i = level->count; i > 0; i--) {
        id frame_id = level->frames[i - 1];
        const frame *step = frame_at(counted->names.model, frame_id);
        line_key key = {.inlined_at = inlined_at,
                        .label = view_label_of_frame(&counted->names, frame_id),
                        .source = step->source,
                        .number = step->line};
        id index = table_add(&holder->lines, &key, sizeof key);
        if (index == NO_ID)
            return false;
        counted_line *line = table_value(&holder->lines, index);
        line->key = key;
        line->index = index;
        line->frame = frame_id;
        add_samples(&line->samples, level);
        inlined_at = index;
    }
    return true;
}

/* A caller's frame has the address after its call. */
static bool step_back_to_call(image *program, instruction_key *key) {
    instruction call = {.flow = FLOW_INVALID};
    if (program && !call_before(program, key->address - program->offset, &call))
        return false;
    key->is_end_of_call = !is_call(call.flow);
    key->address -= key->is_end_of_call ? 1 : call.size;
    return true;
}

static bool count_instruction(annotation *counted, annotated_function *holder,
                              const stack_level *level) {
    const frame *step = frame_at(counted->names.model, holder_of(level));
    instruction_key key = {.start = step->address - step->offset,
                           .address = step->address,
                           .function = step->function};
    if (step->kind == FRAME_RETURN && step->offset) {
        if (!step_back_to_call(image_of_function(counted, step->function), &key))
            return false;
    }
    counted_instruction *row = table_put(&holder->instructions, &key, sizeof key);
    if (!row)
        return false;
    row->key = key;
    add_samples(&row->samples, level);
    return true;
}

static bool count_code(annotation *counted, const stack_level *level) {
    id label_id = view_label_of_frame(&counted->names, holder_of(level));
    id index = counted->function_of_label.at[label_id];
    if (index == NO_ID)
        return true;
    annotated_function *holder = &counted->functions.at[index];
    if (!count_lines(counted, holder, level))
        return false;
    return count_instruction(counted, holder, level);
}

bool annotate(annotation *counted, const annotation_request *request) {
    view *shown = request->shown;
    /* As a focus, the patterns mark the labels that they match, just as --focus does. */
    *counted =
        (annotation){.naming = {.raw_names = shown->options->raw_names, .focus = *request->wanted},
                     .images = TABLE_OF(image *)};
    counted->names = view_empty(shown->model, &counted->naming, 0);
    if (!visit_stacks(counted, shown, count_function))
        return false;
    choose_functions(counted, request);
    if (!find_images(counted, request->symbols))
        return false;
    return visit_stacks(counted, shown, count_code);
}

void annotation_free(annotation *counted) {
    for (size_t i = 0; i < counted->functions.count; i++) {
        table_clear(&counted->functions.at[i].lines);
        table_clear(&counted->functions.at[i].instructions);
    }
    free(counted->functions.at);
    free(counted->function_of_label.at);
    table_clear(&counted->images);
    view_free(&counted->names);
}
