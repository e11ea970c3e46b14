#include "profile/canonical.h"

/* Strings are renumbered first, then functions by their new strings, and so on outwards. Until
 * then a map holds NO_ID for what is unused, and USED for the rest. */
enum { USED = 0 };

typedef struct {
    const profile *from;
    profile *to;
    id *strings, *functions, *frames;
    bool keeps_tasks;
    size_t *depths; /* of the kept stacks, plus one */
} copying;

static void use_string(const copying *state, id string) {
    if (string != NO_ID)
        state->strings[string] = USED;
}

static id new_string(const copying *state, id string) {
    return string == NO_ID ? NO_ID : state->strings[string];
}

static void use_frame(const copying *state, id index) {
    const frame *step = frame_at(state->from, index);
    const function *owner = function_at(state->from, step->function);
    const id strings[] = {step->source, owner->name, owner->symbol, owner->file, owner->image};
    state->frames[index] = state->functions[step->function] = USED;
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        use_string(state, strings[i]);
}

static void use_string_rows(const copying *state, const table *rows) {
    for (id row = 0; row < table_count(rows); row++)
        for (size_t i = 0; i < table_key_size(rows, row) / sizeof(id); i++)
            use_string(state, ((const id *)table_key(rows, row))[i]);
}

static bool mark_used(const copying *state, view *shown) {
    for (id index = 0; index < table_count(&state->from->stacks); index++) {
        stack each = stack_at(state->from, index);
        size_t depth;
        bool kept;
        if (!view_select(shown, &each, &depth, &kept))
            return false;
        if (!kept || !each.total.count)
            continue;
        state->depths[index] = depth + 1;
        use_string(state, each.owner.thread);
        if (state->keeps_tasks)
            use_string(state, each.owner.task);
        for (size_t i = 0; i < depth; i++)
            use_frame(state, each.frames[i]);
    }
    use_string_rows(state, &state->from->firmwares);
    use_string_rows(state, &state->from->image_functions);
    return true;
}

/* Every key but a string is a run of 32-bit fields. */
typedef struct {
    const void *key;
    size_t size;
    id old;
} record;

static int by_bytes(const void *left, const void *right) {
    const record *a = left, *b = right;
    int order = memcmp(a->key, b->key, MIN(a->size, b->size));
    return order ? order : ORDER(a->size, b->size);
}

static int by_fields(const void *left, const void *right) {
    const record *a = left, *b = right;
    for (size_t at = 0; at < MIN(a->size, b->size); at += sizeof(id)) {
        id x, y;
        memcpy(&x, (const char *)a->key + at, sizeof x);
        memcpy(&y, (const char *)b->key + at, sizeof y);
        if (x != y)
            return ORDER(x, y);
    }
    return ORDER(a->size, b->size);
}

/* Moves the rows of `unsorted` into `sorted`, and updates `map`, which points into the former. */
static bool sort_into(table *sorted, table *unsorted, int (*order)(const void *, const void *),
                      id *map, size_t map_size) {
    id count = table_count(unsorted), *renumbered = calloc((size_t)count + 1, sizeof(id));
    record *records = calloc((size_t)count + 1, sizeof *records);
    bool ok = records && renumbered;
    for (id i = 0; ok && i < count; i++)
        records[i] = (record){table_key(unsorted, i), table_key_size(unsorted, i), i};
    if (ok)
        qsort(records, count, sizeof *records, order);
    for (id i = 0; ok && i < count; i++) {
        ok = (renumbered[records[i].old] = table_add(sorted, records[i].key, records[i].size)) !=
             NO_ID;
        if (ok)
            memcpy(table_value(sorted, i), table_value(unsorted, records[i].old),
                   sorted->value_size);
    }
    for (size_t i = 0; ok && i < map_size; i++)
        if (map[i] != NO_ID)
            map[i] = renumbered[map[i]];
    free(records);
    free(renumbered);
    table_clear(unsorted);
    return ok;
}

static bool copy_strings(const copying *state, profile *draft) {
    const table *strings = &state->from->strings;
    for (id i = 0; i < table_count(strings); i++)
        if (state->strings[i] == USED &&
            (state->strings[i] = profile_string(draft, span_of(table_key(strings, i)))) == NO_ID)
            return false;
    return sort_into(&state->to->strings, &draft->strings, by_bytes, state->strings,
                     table_count(strings));
}

static bool copy_functions(const copying *state, profile *draft) {
    for (id i = 0; i < table_count(&state->from->functions); i++) {
        const function *old = function_at(state->from, i);
        function renamed = {new_string(state, old->name), new_string(state, old->symbol),
                            new_string(state, old->file), new_string(state, old->image),
                            old->flags};
        if (state->functions[i] == USED &&
            (state->functions[i] = profile_function(draft, renamed)) == NO_ID)
            return false;
    }
    return sort_into(&state->to->functions, &draft->functions, by_fields, state->functions,
                     table_count(&state->from->functions));
}

static int by_frame(const void *left, const void *right) {
    const frame *a = ((const record *)left)->key, *b = ((const record *)right)->key;
    if (a->address != b->address)
        return ORDER(a->address, b->address);
    return a->offset != b->offset ? ORDER(a->offset, b->offset) : by_fields(left, right);
}

static bool copy_frames(const copying *state, profile *draft) {
    for (id i = 0; i < table_count(&state->from->frames); i++) {
        frame renamed = *frame_at(state->from, i);
        renamed.function = state->functions[renamed.function];
        renamed.source = new_string(state, renamed.source);
        if (state->frames[i] == USED && (state->frames[i] = profile_frame(draft, renamed)) == NO_ID)
            return false;
    }
    return sort_into(&state->to->frames, &draft->frames, by_frame, state->frames,
                     table_count(&state->from->frames));
}

static bool copy_stacks(const copying *state, profile *draft) {
    id_list chain = {0};
    bool ok = true;
    for (id index = 0; ok && index < table_count(&state->from->stacks); index++) {
        if (!state->depths[index])
            continue;
        stack each = stack_at(state->from, index);
        each.owner.thread = new_string(state, each.owner.thread);
        each.owner.task = state->keeps_tasks ? new_string(state, each.owner.task) : NO_ID;
        for (chain.count = 0; ok && chain.count + 1 < state->depths[index];) {
            id renamed = state->frames[each.frames[chain.count]];
            ok = VEC_PUSH(&chain, renamed);
        }
        ok = ok && profile_count(draft, profile_stack(draft, each.owner, chain.at, chain.count),
                                 each.total);
    }
    free(chain.at);
    state->to->total = draft->total;
    return ok && sort_into(&state->to->stacks, &draft->stacks, by_fields, NULL, 0);
}

static bool copy_string_rows(const copying *state, const table *rows, table *draft, table *sorted) {
    for (id row = 0; row < table_count(rows); row++) {
        id strings[sizeof(firmware) / sizeof(id)];
        size_t size = table_key_size(rows, row);
        for (size_t i = 0; i < size / sizeof(id); i++)
            strings[i] = new_string(state, ((const id *)table_key(rows, row))[i]);
        if (table_add(draft, strings, size) == NO_ID)
            return false;
    }
    return sort_into(sorted, draft, by_fields, NULL, 0);
}

static id *unused_map(const table *of) {
    size_t size = ((size_t)table_count(of) + 1) * sizeof(id);
    id *map = malloc(size);
    return map ? memset(map, 0xff, size) : NULL;
}

bool canonical_copy(view *shown, profile *copy) {
    const profile *from = shown->model;
    copying state = {from,
                     copy,
                     unused_map(&from->strings),
                     unused_map(&from->functions),
                     unused_map(&from->frames),
                     (shown->style & VIEW_SPLIT_TASKS) != 0,
                     calloc((size_t)table_count(&from->stacks) + 1, sizeof(size_t))};
    profile draft = profile_empty(from->log);
    bool ok = state.strings && state.functions && state.frames && state.depths &&
              mark_used(&state, shown) && copy_strings(&state, &draft) &&
              copy_functions(&state, &draft) && copy_frames(&state, &draft) &&
              copy_stacks(&state, &draft) &&
              copy_string_rows(&state, &from->firmwares, &draft.firmwares, &copy->firmwares) &&
              copy_string_rows(&state, &from->image_functions, &draft.image_functions,
                               &copy->image_functions);
    copy->dumps = from->dumps;
    copy->rate_millihertz = profile_rate(from) > 0 ? from->rate_millihertz : 0;
    copy->rated_samples = copy->total.count;
    profile_free(&draft);
    free(state.strings);
    free(state.functions);
    free(state.frames);
    free(state.depths);
    return ok;
}
