#include "profile/profile.h"

#include "profile/recordings.h"

/* A stack's key is its owner, followed by its frames. */
enum { OWNER_IDS = sizeof(stack_owner) / sizeof(id) };

/* Sums stay exact in a double, as JSON and the statistics need. */
static const uint64_t count_limit = (uint64_t)1 << 48;
/* pprof's values are signed. */
static const uint64_t weight_limit = INT64_MAX;
/* It leaves room for profile_count, which adds at most count_limit without looking. */
static const uint64_t squares_limit = INT64_MAX;

profile profile_empty(diag *log) {
    return (profile){.log = log,
                     .stacks = TABLE_OF(sample_sum),
                     .stand_ins = TABLE_OF(function),
                     .recordings = TABLE_OF(recording_count),
                     .heaviest = 1,
                     .longest_period = 1,
                     .doubts.log = log};
}

void profile_forget_rate_groups(profile *model) {
    for (size_t i = 0; i < model->rates.count; i++)
        table_clear(&model->rates.at[i].stacks);
    model->rates.count = 0;
}

void profile_free(profile *model) {
    table *tables[] = {&model->strings,     &model->functions, &model->frames,
                       &model->stacks,      &model->firmwares, &model->image_functions,
                       &model->other_names, &model->stand_ins, &model->recordings};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        table_clear(tables[i]);
    profile_forget_rate_groups(model);
    free(model->rates.at);
    free(model->time_options.at);
    timeline_free(&model->times);
    doubts_free(&model->doubts);
    free(model->scratch.at);
}

id profile_string(profile *model, span string) {
    if (string.size <= NAME_LIMIT)
        return table_add(&model->strings, string.at, string.size);
    diag_fail(model->log, SCFW_BAD_INPUT,
              "the name \"%.40s...\" is longer than the limit of %d bytes; check that the input is "
              "not damaged",
              string.at, NAME_LIMIT);
    return NO_ID;
}

bool profile_optional_string(profile *model, const char *chars, id *string) {
    *string = NO_ID;
    if (!chars)
        return true;
    *string = profile_string(model, span_of(chars));
    return *string != NO_ID;
}

id profile_function(profile *model, function added) {
    if (added.name == NO_ID || added.symbol == NO_ID)
        return NO_ID;
    return table_add(&model->functions, &added, sizeof added);
}

id profile_named_function(profile *model, span name, uint32_t flags) {
    id string = profile_string(model, name);
    function named = {
        .name = string, .symbol = string, .file = NO_ID, .image = NO_ID, .flags = flags};
    return profile_function(model, named);
}

id profile_frame(profile *model, frame added) {
    if (added.function == NO_ID)
        return NO_ID;
    return table_add(&model->frames, &added, sizeof added);
}

id profile_stack(profile *model, stack_owner owner, const id *frames, size_t depth) {
    if (owner.cpu)
        model->has_further_cpus = true;
    id_list *key = &model->scratch;
    if (!VEC_RESERVE(key, OWNER_IDS + depth))
        return NO_ID;
    memcpy(key->at, &owner, sizeof owner);
    if (depth)
        memcpy(key->at + OWNER_IDS, frames, depth * sizeof *frames);
    id added = table_add(&model->stacks, key->at, (OWNER_IDS + depth) * sizeof(id));
    if (added == NO_ID || added < DISTINCT_STACK_LIMIT)
        return added;
    diag_fail(model->log, SCFW_BAD_INPUT,
              "more than %d distinct stacks, which is the limit; split the input, or choose a dump "
              "with --dump",
              DISTINCT_STACK_LIMIT);
    return NO_ID;
}

stack stack_at(const profile *model, id index) {
    const id *key = table_key(&model->stacks, index);
    stack found = {.frames = key + OWNER_IDS,
                   .depth = table_key_size(&model->stacks, index) / sizeof(id) - OWNER_IDS,
                   .total = *(sample_sum *)table_value(&model->stacks, index)};
    memcpy(&found.owner, key, sizeof found.owner);
    return found;
}

bool profile_count(profile *model, id stack_id, tally added) {
    if (stack_id == NO_ID)
        return false;
    if (added.count > count_limit - model->total.count ||
        added.weight > weight_limit - model->total.weight)
        return diag_fail(model->log, SCFW_BAD_INPUT,
                         "the inputs add up to more than 2^48 samples or a weight of 2^63, which "
                         "is the limit; check their counts");
    sample_sum sum = sum_of_single_periods(added);
    sum_add(table_value(&model->stacks, stack_id), sum);
    sum_add(&model->total, sum);
    return true;
}

static void replace_periods(sample_sum *sum, sample_sum old, sample_sum replacement) {
    sum->periods = sum->periods - old.periods + replacement.periods;
    sum->squares = sum->squares - old.squares + replacement.squares;
}

static bool sum_exceeds(uint64_t first, uint64_t second, uint64_t limit) {
    return first > limit || second > limit - first;
}

bool profile_replace_periods(profile *model, id stack_id, sample_sum old, sample_sum replacement) {
    if (sum_exceeds(model->total.periods, replacement.periods, count_limit) ||
        sum_exceeds(model->total.squares, replacement.squares, squares_limit))
        return diag_fail(model->log, SCFW_BAD_INPUT,
                         "the samples stand for more than 2^48 periods, or their squares for more "
                         "than 2^63, which is the limit; check that the input is not damaged");
    replace_periods(table_value(&model->stacks, stack_id), old, replacement);
    replace_periods(&model->total, old, replacement);
    return true;
}

bool profile_set_periods(profile *model, id stack_id, sample_sum counted) {
    if (!is_slowed(counted))
        return true;
    sample_sum old = sum_of_single_periods(tally_of(counted));
    return profile_replace_periods(model, stack_id, old, counted);
}

/* Keys cannot change, so the table is built anew. It has a row for each ELF, and no more. */
static bool replace_firmware(profile *model, id replaced, const firmware *replacement) {
    table old = model->firmwares;
    model->firmwares = (table){0};
    bool ok = true;
    for (id row = 0; ok && row < table_count(&old); row++) {
        const firmware *kept = row == replaced ? replacement : table_key(&old, row);
        ok = table_add(&model->firmwares, kept, sizeof *kept) != NO_ID;
    }
    table_clear(&old);
    return ok;
}

static bool list_firmware(profile *model, const firmware *added) {
    /* Only a forged file has more, and searching them all each time would take quadratic time. */
    enum { SEARCHED_FIRMWARES = 256 };
    for (id row = 0; row < MIN(table_count(&model->firmwares), SEARCHED_FIRMWARES); row++) {
        const firmware *known = table_key(&model->firmwares, row);
        if (known->name != added->name || known->build_id != added->build_id)
            continue;
        if (added->checksum == NO_ID)
            return true;
        if (known->checksum == NO_ID)
            return replace_firmware(model, row, added);
    }
    return table_add(&model->firmwares, added, sizeof *added) != NO_ID;
}

bool profile_add_firmware(profile *model, const char *name, const char *build_id,
                          const char *checksum) {
    firmware added = {.name = profile_string(model, span_of(name))};
    if (added.name == NO_ID)
        return false;
    if (build_id && !*build_id)
        build_id = NULL;
    if (!profile_optional_string(model, build_id, &added.build_id))
        return false;
    if (!profile_optional_string(model, checksum, &added.checksum))
        return false;
    return list_firmware(model, &added);
}

bool profile_add_image_function(profile *model, span name) {
    id string = profile_string(model, name);
    if (string == NO_ID)
        return false;
    return table_add(&model->image_functions, &string, sizeof string) != NO_ID;
}

bool profile_add_other_name(profile *model, other_name added) {
    if (added.shown == NO_ID || added.name == NO_ID || added.symbol == NO_ID)
        return false;
    return table_add(&model->other_names, &added, sizeof added) != NO_ID;
}

double profile_period_rate(const profile *model) {
    if (model->rated_samples != model->total.count)
        return 0;
    return (double)model->rate_millihertz / MILLIHERTZ_IN_A_HERTZ;
}

double profile_rate(const profile *model) {
    return has_unlike_rates(model) ? 0 : profile_period_rate(model);
}

/* In folded text the mark may stand under a thread's name, and then it is kept as a frame. */
static bool marks_truncation(const profile *model, const function *owner) {
    if (!(owner->flags & FUNCTION_UNKNOWN))
        return false;
    return strcmp(string_at(model, owner->name), TRUNCATED_FRAME_NAME) == 0;
}

static void add_to_quality(const profile *model, stack counted, stack_quality *quality) {
    uint64_t called_frames = 0;
    uint64_t unknown_frames = 0;
    bool is_truncated = (counted.owner.flags & STACK_TRUNCATED) != 0;
    for (size_t i = 0; i < counted.depth; i++) {
        const frame *step = frame_at(model, counted.frames[i]);
        const function *owner = function_at(model, step->function);
        if (marks_truncation(model, owner)) {
            is_truncated = true;
            continue;
        }
        if (step->kind != FRAME_INLINED)
            called_frames++;
        if (owner->flags & FUNCTION_UNKNOWN)
            unknown_frames++;
    }
    uint64_t samples = counted.total.count;
    quality->frames += called_frames * samples;
    quality->unknown_frames += unknown_frames * samples;
    if (unknown_frames)
        quality->unknown_samples += samples;
    if (is_truncated) {
        truncation cause = (counted.owner.flags >> STACK_TRUNCATION_SHIFT) & TRUNCATION_MASK;
        quality->truncated += samples;
        quality->truncated_by[cause] += samples;
    }
    if (counted.owner.flags & STACK_APPROXIMATE)
        quality->approximate += samples;
}

stack_quality profile_quality(const profile *model) {
    stack_quality quality = {0};
    for (id index = 0; index < table_count(&model->stacks); index++)
        add_to_quality(model, stack_at(model, index), &quality);
    return quality;
}
