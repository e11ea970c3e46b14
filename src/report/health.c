#include "report/health.h"

#include "report/escape.h"

#include <inttypes.h>

static void put_count(text *out, const char *key, uint64_t count) {
    text_format(out, "\"%s\":%" PRIu64 ",", key, count);
}

/* null for 0, which there means that it is not known. */
static void put_known_count(text *out, const char *key, uint64_t count) {
    if (count)
        put_count(out, key, count);
    else
        text_format(out, "\"%s\":null,", key);
}

static void put_member(text *out, const char *key, const char *value, char after) {
    text_format(out, "\"%s\":", key);
    put_json_string(out, value);
    text_char(out, after);
}

void put_doubts_json(text *out, const doubt_list *doubts) {
    text_char(out, '[');
    for (size_t i = 0; i < doubts->entries.count; i++) {
        const doubt *entry = &doubts->entries.at[i];
        text_put(out, i ? ",{" : "{");
        put_member(out, "kind", doubt_kind_of(entry->kind)->name, ',');
        put_known_count(out, "samples", entry->samples);
        put_count(out, "occurrences", entry->occurrences);
        put_member(out, "file", entry->file, ',');
        put_known_count(out, "line", entry->line);
        put_member(out, "cause", entry->cause, ',');
        put_member(out, "remedy", doubt_remedy(entry), '}');
    }
    text_char(out, ']');
}

static void put_firmwares(text *out, const profile *model) {
    text_char(out, '[');
    for (id row = 0; row < table_count(&model->firmwares); row++) {
        const firmware *listed = table_key(&model->firmwares, row);
        text_put(out, row ? ",{" : "{");
        put_member(out, "name", string_at(model, listed->name), ',');
        put_member(out, "build_id", string_at(model, listed->build_id), ',');
        put_member(out, "checksum", string_at(model, listed->checksum), '}');
    }
    text_char(out, ']');
}

static void put_rate(text *out, const profile *model) {
    enum { MILLIHERTZ_PLACES = 3 };
    if (profile_rate(model) > 0)
        put_decimal(out, profile_rate(model), MILLIHERTZ_PLACES);
    else
        text_put(out, "null");
}

static void put_timing(text *out, sampler_timing timing) {
    if (!timing.recorded_ns)
        return;
    put_count(out, "recorded_ns", timing.recorded_ns);
    put_count(out, "overhead_ns", timing.overhead_ns);
    put_count(out, "longest_delay_ns", timing.longest_delay_ns);
}

void put_health_json(text *out, const report *job) {
    const profile *model = job->model;
    stack_quality quality = profile_quality(model);
    bool may_alias = doubts_have_effect(job->doubts, EFFECT_MAY_ALIAS);
    text_char(out, '{');
    put_count(out, "samples", model->total.count);
    put_count(out, "dumps", model->dumps);
    put_count(out, "overflowed_dumps", doubts_occurrences(job->doubts, DOUBT_OVERFLOW));
    put_count(out, "lost_samples", doubts_lost_samples(job->doubts));
    put_count(out, "unknown_samples", quality.unknown_samples);
    put_count(out, "truncated_samples", quality.truncated);
    put_count(out, "approximate_samples", quality.approximate);
    put_timing(out, model->timing);
    text_format(out, "\"may_alias\":%s,\"rate_hz\":", may_alias ? "true" : "false");
    put_rate(out, model);
    text_put(out, ",\"firmware\":");
    put_firmwares(out, model);
    text_put(out, ",\"doubts\":");
    put_doubts_json(out, job->doubts);
    text_char(out, '}');
}
