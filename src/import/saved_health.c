#include "import/saved_health.h"

#include "profile/rates.h"

#include <inttypes.h>

/* As for the samples of a profile. */
static const uint64_t count_limit = (uint64_t)1 << 48;

/* The sums that every saved profile has, with or without the doubts behind them. */
typedef struct {
    uint64_t dumps, overflowed_dumps, lost_samples, rate_millihertz;
    bool may_alias;
} saved_sums;

cbor_reader saved_value(cbor_reader map, const char *key) {
    cbor_list entries = cbor_open_map(&map);
    while (cbor_has_next(&map, &entries)) {
        span found;
        if (!cbor_take_string(&map, &found))
            cbor_skip(&map);
        else if (span_is(found, key))
            return map;
        cbor_skip(&map);
    }
    map.failed = true;
    return map;
}

id read_saved_index(cbor_reader *in, const id_list *known) {
    uint64_t index = cbor_read_uint(in, UINT32_MAX);
    if (index >= known->count)
        in->failed = true;
    return in->failed ? NO_ID : known->at[index];
}

static uint64_t count_at(cbor_reader *map, const char *key) {
    cbor_reader value = saved_value(*map, key);
    uint64_t count = cbor_read_uint(&value, count_limit);
    if (value.failed)
        map->failed = true;
    return count;
}

/* False if it is malformed. */
static bool read_sums(cbor_reader health, saved_sums *sums) {
    sums->dumps = count_at(&health, "dumps");
    sums->overflowed_dumps = count_at(&health, "overflowed_dumps");
    sums->lost_samples = count_at(&health, "lost_samples");
    sums->rate_millihertz = count_at(&health, "rate_millihertz");
    cbor_reader may_alias = saved_value(health, "may_alias");
    sums->may_alias = cbor_read_bool(&may_alias);
    return !may_alias.failed;
}

/* False if it is malformed. */
static bool read_unlike_rates(cbor_reader map, rate_group *samples) {
    bool is_absent = map.failed;
    if (is_absent)
        return true;
    samples->millihertz = count_at(&map, "rate_millihertz");
    samples->longest_period = count_at(&map, "longest_period");
    return !map.failed;
}

/* 0 if the map lacks the key. */
static uint64_t time_at(cbor_reader map, const char *key) {
    cbor_reader value = saved_value(map, key);
    return cbor_read_uint(&value, LONGEST_TIME_NS);
}

static sampler_timing read_timing(cbor_reader map) {
    return (sampler_timing){.recorded_ns = time_at(map, "recorded_ns"),
                            .overhead_ns = time_at(map, "overhead_ns"),
                            .longest_delay_ns = time_at(map, "longest_delay_ns")};
}

/* NULL if the map lacks the key. */
static const char *string_at_key(cbor_reader map, const char *key, char copy[DIAG_MESSAGE_SIZE]) {
    cbor_reader value = saved_value(map, key);
    span string = cbor_read_string(&value);
    if (value.failed)
        return NULL;
    size_t size = MIN(string.size, DIAG_MESSAGE_SIZE - 1);
    memcpy(copy, string.at, size);
    copy[size] = '\0';
    return copy;
}

static bool read_doubt(cbor_reader *in, doubt_list *doubts) {
    char kind[DIAG_MESSAGE_SIZE];
    char file[DIAG_MESSAGE_SIZE];
    char cause[DIAG_MESSAGE_SIZE];
    char remedy[DIAG_MESSAGE_SIZE];
    doubt found = {.file = string_at_key(*in, "file", file),
                   .cause = string_at_key(*in, "cause", cause),
                   .remedy = string_at_key(*in, "remedy", remedy)};
    found.line = count_at(in, "line");
    found.samples = count_at(in, "samples");
    found.occurrences = count_at(in, "occurrences");
    if (!found.cause || !string_at_key(*in, "kind", kind))
        in->failed = true;
    cbor_skip(in);
    if (in->failed)
        return false;
    found.kind = doubt_kind_named(span_of(kind));
    return doubts_add_entry(doubts, found);
}

static bool read_doubts(cbor_reader file, doubt_list *doubts, bool *is_malformed) {
    cbor_reader in = saved_value(file, "doubts");
    if (in.failed)
        return true;
    cbor_list entries = cbor_open_array(&in);
    while (cbor_has_next(&in, &entries)) {
        if (!read_doubt(&in, doubts)) {
            *is_malformed = in.failed;
            return false;
        }
    }
    *is_malformed = in.failed;
    return !in.failed;
}

/* The first release saved no doubts, and a later one may save kinds that this one does not know. */
static bool doubt_unexplained_sums(const saved_sums *sums, doubt_list *doubts) {
    uint64_t lost = doubts_lost_samples(doubts);
    if (sums->lost_samples > lost) {
        doubt found = {.kind = DOUBT_LOST_SAMPLES, .samples = sums->lost_samples - lost};
        if (!doubts_add(doubts, found, "its captures lost %" PRIu64 " sample%s", found.samples,
                        plural(found.samples)))
            return false;
    }
    uint64_t overflows = doubts_occurrences(doubts, DOUBT_OVERFLOW);
    if (sums->overflowed_dumps > overflows) {
        doubt found = {.kind = DOUBT_OVERFLOW, .occurrences = sums->overflowed_dumps - overflows};
        if (!doubts_add(
                doubts, found,
                "the target's buffer overflowed, so the samples cover only part of the run"))
            return false;
    }
    if (sums->may_alias && !doubts_have_effect(doubts, EFFECT_MAY_ALIAS))
        return doubts_add_fixed_period(doubts);
    return true;
}

/* The first release's sums hint at two faults that it gave no name. Only our own recordings have a
 * rate, and only they can be known not to alias. */
static bool doubt_old_profile(const saved_sums *sums, doubt_list *doubts) {
    doubt found = {.kind = DOUBT_OLD_PROFILE};
    if (sums->may_alias && sums->rate_millihertz)
        return doubts_add(doubts, found,
                          "release 0.1.0 saved it from a sampler on the kernel's tick or without "
                          "dither, and did not say which");
    if (!sums->may_alias && !sums->rate_millihertz && sums->dumps > 1)
        return doubts_add(doubts, found,
                          "release 0.1.0 saved it from recordings without a common rate, and did "
                          "not weigh them by time");
    return true;
}

static bool merge_doubts(const reader_input *input, const doubt_list *saved) {
    for (size_t i = 0; i < saved->entries.count; i++) {
        doubt entry = saved->entries.at[i];
        entry.saved_in = input->file;
        if (!doubts_add_entry(input->doubts, entry))
            return false;
    }
    return true;
}

static bool read_all_doubts(const reader_input *input, cbor_reader file, const saved_sums *sums,
                            doubt_list *saved, bool *is_malformed) {
    if (!read_doubts(file, saved, is_malformed))
        return false;
    if (!doubt_unexplained_sums(sums, saved))
        return false;
    bool is_of_first_release = saved_value(file, "doubts").failed;
    if (is_of_first_release && !doubt_old_profile(sums, saved))
        return false;
    return merge_doubts(input, saved);
}

bool read_saved_health(const reader_input *input, cbor_reader file, rate_group *samples,
                       bool *is_malformed) {
    saved_sums sums;
    *is_malformed = !read_sums(saved_value(file, "health"), &sums);
    if (*is_malformed)
        return false;
    input->model->dumps += sums.dumps;
    timing_add(&input->model->timing, read_timing(saved_value(file, "timing")));
    samples->millihertz = sums.rate_millihertz;
    *is_malformed = !read_unlike_rates(saved_value(file, "unlike_rates"), samples);
    if (*is_malformed)
        return false;
    if (!profile_add_rate_group(input->model, samples))
        return false;
    doubt_list saved = {0};
    bool ok = read_all_doubts(input, file, &sums, &saved, is_malformed);
    doubts_free(&saved);
    return ok;
}
