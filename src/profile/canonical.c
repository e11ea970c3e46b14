#include "profile/canonical.h"

#include "profile/recordings.h"

/* Strings are renumbered first, then functions by their new strings, and so on outwards. Until
 * then a map holds NO_ID for what is unused, and USED for the rest. */
enum { USED = 0 };

#define LEFT_OUT SIZE_MAX

typedef struct {
    const profile *from;
    profile *to;
    profile draft; /* holds the renumbered rows of a table until they are sorted */
    id *strings, *functions, *frames, *stacks; /* maps from the old ids to the new */
    size_t *kept_depths; /* by stack; LEFT_OUT for one that the filters drop */
    id_list chain;
    bool keeps_tasks;
} copier;

static void use_string(const copier *copy, id string) {
    if (string != NO_ID)
        copy->strings[string] = USED;
}

static id new_string(const copier *copy, id string) {
    return string == NO_ID ? NO_ID : copy->strings[string];
}

static void use_frame(const copier *copy, id index) {
    const frame *step = frame_at(copy->from, index);
    const function *owner = function_at(copy->from, step->function);
    const id strings[] = {step->source, owner->name, owner->symbol, owner->file, owner->image};
    copy->frames[index] = USED;
    copy->functions[step->function] = USED;
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        use_string(copy, strings[i]);
}

static void use_string_rows(const copier *copy, const table *rows) {
    for (id row = 0; row < table_count(rows); row++)
        for (size_t i = 0; i < table_key_size(rows, row) / sizeof(id); i++)
            use_string(copy, ((const id *)table_key(rows, row))[i]);
}

static void use_other_names(const copier *copy) {
    for (id row = 0; row < table_count(&copy->from->other_names); row++) {
        const other_name *other = other_name_at(copy->from, row);
        if (copy->functions[other->shown] != USED)
            continue;
        use_string(copy, other->name);
        use_string(copy, other->symbol);
    }
}

static void use_marks(const copier *copy) {
    const timeline *times = &copy->from->times;
    for (size_t i = 0; i < times->tracks.count; i++)
        for (size_t k = 0; k < times->tracks.at[i].events.count; k++)
            use_string(copy, times->tracks.at[i].events.at[k].mark);
}

static bool mark_used(const copier *copy, view *shown) {
    for (id index = 0; index < table_count(&copy->from->stacks); index++) {
        stack original = stack_at(copy->from, index);
        size_t depth;
        bool kept;
        if (!view_select(shown, &original, &depth, &kept))
            return false;
        copy->kept_depths[index] = LEFT_OUT;
        if (!kept || !original.total.count)
            continue;
        copy->kept_depths[index] = depth;
        use_string(copy, original.owner.thread);
        if (copy->keeps_tasks)
            use_string(copy, original.owner.task);
        for (size_t i = 0; i < depth; i++)
            use_frame(copy, original.frames[i]);
    }
    use_other_names(copy);
    use_marks(copy);
    use_string_rows(copy, &copy->from->firmwares);
    use_string_rows(copy, &copy->from->image_functions);
    return true;
}

/* Every key but a string is a run of 32-bit fields. */
typedef struct {
    const void *key;
    size_t size;
    id old;
} table_row;

typedef int row_order(const void *left, const void *right);

static int by_bytes(const void *left, const void *right) {
    const table_row *a = left;
    const table_row *b = right;
    int order = memcmp(a->key, b->key, MIN(a->size, b->size));
    return order ? order : ORDER(a->size, b->size);
}

static int by_fields(const void *left, const void *right) {
    const table_row *a = left;
    const table_row *b = right;
    for (size_t at = 0; at < MIN(a->size, b->size); at += sizeof(id)) {
        id x, y;
        memcpy(&x, (const char *)a->key + at, sizeof x);
        memcpy(&y, (const char *)b->key + at, sizeof y);
        if (x != y)
            return ORDER(x, y);
    }
    return ORDER(a->size, b->size);
}

static int by_frame(const void *left, const void *right) {
    const frame *a = ((const table_row *)left)->key;
    const frame *b = ((const table_row *)right)->key;
    if (a->address != b->address)
        return ORDER(a->address, b->address);
    if (a->offset != b->offset)
        return ORDER(a->offset, b->offset);
    return by_fields(left, right);
}

/* The caller frees the result, which is NULL when memory runs out. */
static table_row *sorted_rows(const table *unsorted, row_order *order) {
    id count = table_count(unsorted);
    table_row *rows = calloc((size_t)count + 1, sizeof *rows);
    if (!rows)
        return NULL;
    for (id i = 0; i < count; i++)
        rows[i] = (table_row){
            .key = table_key(unsorted, i), .size = table_key_size(unsorted, i), .old = i};
    qsort(rows, count, sizeof *rows, order);
    return rows;
}

static bool add_rows(table *sorted, const table *unsorted, const table_row *rows) {
    for (id i = 0; i < table_count(unsorted); i++) {
        void *value = table_put(sorted, rows[i].key, rows[i].size);
        if (!value)
            return false;
        memcpy(value, table_value(unsorted, rows[i].old), sorted->value_size);
    }
    return true;
}

/* Makes `map` point to each row's place among the sorted `rows`. */
static bool renumber(id *map, size_t map_size, const table_row *rows, id row_count) {
    if (!map_size)
        return true;
    id *places = calloc((size_t)row_count + 1, sizeof *places);
    if (!places)
        return false;
    for (id i = 0; i < row_count; i++)
        places[rows[i].old] = i;
    for (size_t i = 0; i < map_size; i++)
        if (map[i] != NO_ID)
            map[i] = places[map[i]];
    free(places);
    return true;
}

/* Moves the rows of `unsorted` into `sorted`, and updates `map`, which points into the former. */
static bool sort_into(table *sorted, table *unsorted, row_order *order, id *map, size_t map_size) {
    table_row *rows = sorted_rows(unsorted, order);
    if (!rows)
        return false;
    bool ok = add_rows(sorted, unsorted, rows);
    if (ok)
        ok = renumber(map, map_size, rows, table_count(unsorted));
    free(rows);
    table_clear(unsorted);
    return ok;
}

static bool copy_strings(copier *copy) {
    id count = table_count(&copy->from->strings);
    for (id i = 0; i < count; i++) {
        if (copy->strings[i] != USED)
            continue;
        copy->strings[i] = profile_string(&copy->draft, span_of(string_at(copy->from, i)));
        if (copy->strings[i] == NO_ID)
            return false;
    }
    return sort_into(&copy->to->strings, &copy->draft.strings, by_bytes, copy->strings, count);
}

static bool copy_functions(copier *copy) {
    id count = table_count(&copy->from->functions);
    for (id i = 0; i < count; i++) {
        if (copy->functions[i] != USED)
            continue;
        const function *old = function_at(copy->from, i);
        function renumbered = {.name = new_string(copy, old->name),
                               .symbol = new_string(copy, old->symbol),
                               .file = new_string(copy, old->file),
                               .image = new_string(copy, old->image),
                               .flags = old->flags};
        copy->functions[i] = profile_function(&copy->draft, renumbered);
        if (copy->functions[i] == NO_ID)
            return false;
    }
    return sort_into(&copy->to->functions, &copy->draft.functions, by_fields, copy->functions,
                     count);
}

static bool copy_other_names(copier *copy) {
    for (id row = 0; row < table_count(&copy->from->other_names); row++) {
        other_name renumbered = *other_name_at(copy->from, row);
        renumbered.shown = copy->functions[renumbered.shown];
        if (renumbered.shown == NO_ID)
            continue;
        renumbered.name = new_string(copy, renumbered.name);
        renumbered.symbol = new_string(copy, renumbered.symbol);
        if (!profile_add_other_name(&copy->draft, renumbered))
            return false;
    }
    return sort_into(&copy->to->other_names, &copy->draft.other_names, by_fields, NULL, 0);
}

static int by_fingerprint(const void *left, const void *right) {
    const uint64_t *a = ((const table_row *)left)->key;
    const uint64_t *b = ((const table_row *)right)->key;
    return ORDER(*a, *b);
}

/* The filters are taken to have kept the same part of each recording. */
static bool copy_recordings(const copier *copy) {
    const profile *from = copy->from;
    /* The first counts what a span of time has left out, too. */
    double recorded = MAX(from->repeats.all, (double)from->total.count);
    table_row *rows = sorted_rows(&from->recordings, by_fingerprint);
    bool ok = rows != NULL;
    for (id i = 0; ok && i < table_count(&from->recordings); i++) {
        recording_count kept =
            *(const recording_count *)table_value(&from->recordings, rows[i].old);
        if ((double)copy->to->total.count < recorded) {
            double product = (double)kept.counted * (double)copy->to->total.count;
            kept.counted = (uint64_t)(product / recorded);
        }
        ok = profile_add_recording(copy->to, *(const uint64_t *)rows[i].key, kept);
    }
    free(rows);
    return ok;
}

static bool copy_frames(copier *copy) {
    id count = table_count(&copy->from->frames);
    for (id i = 0; i < count; i++) {
        if (copy->frames[i] != USED)
            continue;
        frame renumbered = *frame_at(copy->from, i);
        renumbered.function = copy->functions[renumbered.function];
        renumbered.source = new_string(copy, renumbered.source);
        copy->frames[i] = profile_frame(&copy->draft, renumbered);
        if (copy->frames[i] == NO_ID)
            return false;
    }
    return sort_into(&copy->to->frames, &copy->draft.frames, by_frame, copy->frames, count);
}

static bool copy_stack(copier *copy, id index, size_t depth) {
    stack original = stack_at(copy->from, index);
    stack_owner owner = original.owner;
    owner.thread = new_string(copy, owner.thread);
    owner.task = copy->keeps_tasks ? new_string(copy, owner.task) : NO_ID;
    if (!VEC_RESERVE(&copy->chain, depth))
        return false;
    for (size_t i = 0; i < depth; i++)
        copy->chain.at[i] = copy->frames[original.frames[i]];
    id added = profile_stack(&copy->draft, owner, copy->chain.at, depth);
    copy->stacks[index] = added;
    if (!profile_count(&copy->draft, added, tally_of(original.total)))
        return false;
    return profile_set_periods(&copy->draft, added, original.total);
}

static bool copy_stacks(copier *copy) {
    for (id index = 0; index < table_count(&copy->from->stacks); index++) {
        size_t depth = copy->kept_depths[index];
        if (depth == LEFT_OUT)
            continue;
        if (!copy_stack(copy, index, depth))
            return false;
    }
    copy->to->total = copy->draft.total;
    return sort_into(&copy->to->stacks, &copy->draft.stacks, by_fields, copy->stacks,
                     table_count(&copy->from->stacks));
}

/* For a table whose keys are strings' ids, at most as many as a firmware has. */
static bool copy_string_rows(const copier *copy, const table *rows, table *draft, table *sorted) {
    for (id row = 0; row < table_count(rows); row++) {
        const id *old = table_key(rows, row);
        size_t size = table_key_size(rows, row);
        id strings[sizeof(firmware) / sizeof(id)];
        for (size_t i = 0; i < size / sizeof(id); i++)
            strings[i] = new_string(copy, old[i]);
        if (table_add(draft, strings, size) == NO_ID)
            return false;
    }
    return sort_into(sorted, draft, by_fields, NULL, 0);
}

static id *unused_map(const table *of) {
    size_t count = (size_t)table_count(of) + 1;
    id *map = malloc(count * sizeof *map);
    if (!map)
        return NULL;
    for (size_t i = 0; i < count; i++)
        map[i] = NO_ID;
    return map;
}

static bool copy_tables(copier *copy, view *shown) {
    if (!copy->strings || !copy->functions || !copy->frames || !copy->stacks || !copy->kept_depths)
        return false;
    if (!mark_used(copy, shown))
        return false;
    if (!copy_strings(copy))
        return false;
    if (!copy_functions(copy))
        return false;
    if (!copy_other_names(copy))
        return false;
    if (!copy_frames(copy))
        return false;
    if (!copy_stacks(copy))
        return false;
    if (!copy_recordings(copy))
        return false;
    const profile *from = copy->from;
    if (!timeline_copy(&from->times, copy->stacks, copy->strings, &copy->to->times))
        return false;
    if (!copy_string_rows(copy, &from->firmwares, &copy->draft.firmwares, &copy->to->firmwares))
        return false;
    return copy_string_rows(copy, &from->image_functions, &copy->draft.image_functions,
                            &copy->to->image_functions);
}

bool canonical_copy(view *shown, profile *to) {
    const profile *from = shown->model;
    copier copy = {
        .from = from,
        .to = to,
        .draft = profile_empty(from->log),
        .strings = unused_map(&from->strings),
        .functions = unused_map(&from->functions),
        .frames = unused_map(&from->frames),
        .stacks = unused_map(&from->stacks),
        .kept_depths = calloc((size_t)table_count(&from->stacks) + 1, sizeof(size_t)),
        .keeps_tasks = (shown->style & VIEW_SPLIT_TASKS) != 0,
    };
    bool ok = copy_tables(&copy, shown);
    to->heaviest = from->heaviest;
    to->longest_period = from->longest_period;
    to->dumps = from->dumps;
    to->lacks_other_names = from->lacks_other_names;
    to->has_untimed_samples = from->has_untimed_samples;
    to->timing = from->timing;
    to->rate_millihertz = profile_period_rate(from) > 0 ? from->rate_millihertz : 0;
    to->rated_samples = to->total.count;
    profile_free(&copy.draft);
    free(copy.strings);
    free(copy.functions);
    free(copy.frames);
    free(copy.stacks);
    free(copy.kept_depths);
    free(copy.chain.at);
    return ok;
}
