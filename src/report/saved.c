/* Our own saved profile, in CBOR. */
#include "report/report.h"

#include "base/cbor_writer.h"
#include "profile/canonical.h"
#include "profile/recordings.h"
#include "profile/saved_checksum.h"
#include "profile/saved_format.h"
#include "report/saved_timeline.h"

/* How many keys or fields each has in docs/saved-profile.cddl. */
enum {
    PROFILE_KEYS = 13, /* without the checksum */
    TIMING_KEYS = 3,
    SLOWING_KEYS = 2,  /* more, if the sampler slowed down */
    TIMELINE_KEYS = 2, /* more, if some samples have times */
    UNLIKE_RATES_KEYS = 2,
    HEALTH_KEYS = 5,
    DOUBT_KEYS = 7,
    FUNCTION_FIELDS = 5,
    FRAME_FIELDS = 6,
    STACK_FIELDS = 6,
    PERIODS_FIELDS = 2,
    OTHER_NAME_FIELDS = 6,
    RECORDING_FIELDS = 3,
};

static void put_indexes(text *out, const id *indexes, size_t count) {
    put_array(out, count);
    for (size_t i = 0; i < count; i++)
        put_index(out, indexes[i]);
}

static void put_count(text *out, const char *key, uint64_t count) {
    put_string(out, key);
    put_uint(out, count);
}

static void start_section(text *out, const char *key, const table *rows) {
    put_string(out, key);
    put_array(out, table_count(rows));
}

static void put_timing(text *out, sampler_timing timing) {
    put_string(out, "timing");
    put_map(out, TIMING_KEYS);
    put_count(out, "recorded_ns", timing.recorded_ns);
    put_count(out, "overhead_ns", timing.overhead_ns);
    put_count(out, "longest_delay_ns", timing.longest_delay_ns);
}

/* The sums are what the first release reads, which knows no doubts. */
static void put_health(text *out, const profile *model, const doubt_list *doubts) {
    put_string(out, "health");
    put_map(out, HEALTH_KEYS);
    put_count(out, "dumps", model->dumps);
    put_count(out, "overflowed_dumps", doubts_occurrences(doubts, DOUBT_OVERFLOW));
    put_count(out, "lost_samples", doubts_lost_samples(doubts));
    put_count(out, "rate_millihertz", has_unlike_rates(model) ? 0 : model->rate_millihertz);
    put_string(out, "may_alias");
    put_bool(out, doubts_have_effect(doubts, EFFECT_MAY_ALIAS));
}

static void put_optional_text(text *out, const char *key, const char *string) {
    put_string(out, key);
    if (string)
        put_string(out, string);
    else
        put_null(out);
}

static bool is_saved(const doubt *entry) {
    return !(doubt_kind_of(entry->kind)->effects & EFFECT_DERIVED);
}

static void put_doubt(text *out, const doubt *entry) {
    put_map(out, DOUBT_KEYS);
    put_optional_text(out, "kind", doubt_kind_of(entry->kind)->name);
    put_count(out, "samples", entry->samples);
    put_count(out, "occurrences", entry->occurrences);
    put_optional_text(out, "file", entry->file);
    put_count(out, "line", entry->line);
    put_optional_text(out, "cause", entry->cause);
    put_optional_text(out, "remedy", entry->remedy);
}

static void put_doubts(text *out, const doubt_list *doubts) {
    size_t count = 0;
    for (size_t i = 0; i < doubts->entries.count; i++)
        if (is_saved(&doubts->entries.at[i]))
            count++;
    put_string(out, "doubts");
    put_array(out, count);
    for (size_t i = 0; i < doubts->entries.count; i++)
        if (is_saved(&doubts->entries.at[i]))
            put_doubt(out, &doubts->entries.at[i]);
}

/* Only perf text has any, so the list ends after the last one. */
static void put_tasks(text *out, const profile *model) {
    id count = table_count(&model->stacks);
    while (count && stack_at(model, count - 1).owner.task == NO_ID)
        count--;
    put_string(out, "tasks");
    put_array(out, count);
    for (id i = 0; i < count; i++)
        put_index(out, stack_at(model, i).owner.task);
}

static void put_slowing(text *out, const profile *model) {
    put_count(out, "heaviest", model->heaviest);
    start_section(out, "periods", &model->stacks);
    for (id i = 0; i < table_count(&model->stacks); i++) {
        sample_sum total = stack_at(model, i).total;
        put_array(out, PERIODS_FIELDS);
        put_uint(out, total.periods);
        put_uint(out, total.squares);
    }
}

static void put_unlike_rates(text *out, const profile *model) {
    put_string(out, "unlike_rates");
    put_map(out, UNLIKE_RATES_KEYS);
    put_count(out, "rate_millihertz", model->rate_millihertz);
    put_count(out, "longest_period", model->longest_period);
}

static void put_function(text *out, const function *named) {
    put_array(out, FUNCTION_FIELDS);
    put_index(out, named->name);
    put_index(out, named->symbol);
    put_index(out, named->file);
    put_index(out, named->image);
    put_uint(out, named->flags);
}

static void put_frame(text *out, const frame *step) {
    put_array(out, FRAME_FIELDS);
    put_uint(out, step->function);
    put_uint(out, step->kind);
    put_uint(out, step->address);
    put_uint(out, step->offset);
    put_index(out, step->source);
    put_uint(out, step->line);
}

static void put_stack(text *out, stack counted) {
    put_array(out, STACK_FIELDS);
    put_index(out, counted.owner.thread);
    put_uint(out, counted.owner.cpu);
    put_uint(out, counted.owner.flags);
    put_uint(out, counted.total.count);
    put_uint(out, counted.total.weight);
    put_indexes(out, counted.frames, counted.depth);
}

static void put_tables(text *out, const profile *model) {
    start_section(out, "strings", &model->strings);
    for (id i = 0; i < table_count(&model->strings); i++)
        put_string(out, string_at(model, i));

    start_section(out, "firmware", &model->firmwares);
    for (id i = 0; i < table_count(&model->firmwares); i++)
        put_indexes(out, table_key(&model->firmwares, i), sizeof(firmware) / sizeof(id));

    start_section(out, "image_functions", &model->image_functions);
    for (id i = 0; i < table_count(&model->image_functions); i++)
        put_index(out, *(const id *)table_key(&model->image_functions, i));

    start_section(out, "functions", &model->functions);
    for (id i = 0; i < table_count(&model->functions); i++)
        put_function(out, function_at(model, i));

    start_section(out, "frames", &model->frames);
    for (id i = 0; i < table_count(&model->frames); i++)
        put_frame(out, frame_at(model, i));

    start_section(out, "stacks", &model->stacks);
    for (id i = 0; i < table_count(&model->stacks); i++)
        put_stack(out, stack_at(model, i));
}

static void put_other_names(text *out, const profile *model) {
    start_section(out, "other_names", &model->other_names);
    for (id i = 0; i < table_count(&model->other_names); i++) {
        const other_name *other = other_name_at(model, i);
        put_array(out, OTHER_NAME_FIELDS);
        put_uint(out, other->shown);
        put_uint(out, other->name);
        put_uint(out, other->symbol);
        put_uint(out, other->relation);
        put_uint(out, other->start);
        put_uint(out, other->end);
    }
}

static void put_recordings(text *out, const profile *model) {
    start_section(out, "recordings", &model->recordings);
    for (id i = 0; i < table_count(&model->recordings); i++) {
        const uint64_t *fingerprint = table_key(&model->recordings, i);
        const recording_count *recording = table_value(&model->recordings, i);
        put_array(out, RECORDING_FIELDS);
        put_uint(out, *fingerprint);
        put_uint(out, recording->samples);
        put_uint(out, recording->counted);
    }
}

static void put_times(text *out, const profile *model) {
    put_string(out, "timeline");
    put_saved_timeline(out, &model->times);
    put_string(out, "has_untimed_samples");
    put_bool(out, model->has_untimed_samples);
}

static bool has_slowed(const profile *model) {
    return model->heaviest > 1 || is_slowed(model->total);
}

static uint8_t count_keys(const profile *model) {
    uint8_t keys = PROFILE_KEYS;
    if (has_slowed(model))
        keys += SLOWING_KEYS;
    if (has_unlike_rates(model))
        keys++;
    if (!model->lacks_other_names)
        keys++;
    if (model->times.tracks.count)
        keys += TIMELINE_KEYS;
    return keys;
}

static void put_keys(text *out, const profile *model, const doubt_list *doubts) {
    put_string(out, "format");
    put_string(out, SAVED_FORMAT_NAME);
    put_count(out, "version", SAVED_FORMAT_VERSION);
    put_health(out, model, doubts);
    put_timing(out, model->timing);
    put_doubts(out, doubts);
    put_tables(out, model);
    put_tasks(out, model);
    if (!model->lacks_other_names)
        put_other_names(out, model);
    put_recordings(out, model);
    if (has_slowed(model))
        put_slowing(out, model);
    if (has_unlike_rates(model))
        put_unlike_rates(out, model);
    if (model->times.tracks.count)
        put_times(out, model);
}

static bool put_profile(text *out, const profile *model, const doubt_list *doubts) {
    checksummed_output output;
    checksummed_start(&output, out, count_keys(model));
    put_keys(&output.content, model, doubts);
    return checksummed_finish(&output);
}

bool write_saved(const report *job) {
    profile copy = profile_empty(job->log);
    bool ok = canonical_copy(job->shown, &copy);
    if (ok)
        ok = put_profile(job->out, &copy, job->doubts);
    profile_free(&copy);
    return ok;
}
