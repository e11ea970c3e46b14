/* What the user is told about the profile as a whole. */
#include "session/session.h"

#include <inttypes.h>

double scfw_sample_rate(const scfw_session *session) {
    return session ? profile_rate(&session->model) : 0;
}

uint64_t scfw_doubt_count(const scfw_session *session, const char *kind) {
    if (!session || !kind)
        return 0;
    doubt_kind found = doubt_kind_named(span_of(kind));
    if (strcmp(doubt_kind_of(found)->name, kind) != 0)
        return 0;
    return doubts_occurrences(&session->model.doubts, found);
}

/* As in the last output, or as in folded text if there has been none. */
static uint64_t count_distinct_stacks(const scfw_session *session) {
    if (session->has_written)
        return session->distinct_stacks;
    view shown = view_empty(&session->model, &session->viewing, VIEW_FOLDED_NAMES);
    uint64_t count = view_fill(&shown) ? table_count(&shown.paths) : 0;
    view_free(&shown);
    return count;
}

static void put_timing(text *out, sampler_timing timing, size_t cpus) {
    const double nanoseconds_in_a_microsecond = 1000;
    if (!timing.recorded_ns)
        return;
    text_format(out, ", %.1f%% overhead", overhead_percent(timing));
    if (cpus > 1)
        text_put(out, " (the mean of the CPUs)");
    if (timing.longest_delay_ns)
        text_format(out, ", interrupts masked for up to %.0f us",
                    (double)timing.longest_delay_ns / nanoseconds_in_a_microsecond);
}

static void put_doubts(text *out, const doubt_list *doubts, stack_quality quality) {
    uint64_t lost = doubts_lost_samples(doubts);
    if (lost)
        text_format(out, ", %" PRIu64 " sample%s lost", lost, plural(lost));
    else if (doubts_first_damage(doubts))
        text_put(out, ", damaged");
    if (quality.truncated)
        text_format(out, ", %" PRIu64 " truncated", quality.truncated);
    if (quality.approximate)
        text_format(out, ", %" PRIu64 " approximate", quality.approximate);
    if (doubts_occurrences(doubts, DOUBT_UNCHECKED_ELF))
        text_put(out, "; no code to decode, so the ELF could not be checked");
}

/* Each CPU of a flight recording keeps a time of its own. Many would make the line too long. */
static void put_kept_times(text *out, const doubt_list *doubts) {
    enum { MOST_LISTED = 4 };
    if (doubts_occurrences(doubts, DOUBT_FLIGHT_RECORDING) > MOST_LISTED)
        return;
    for (size_t i = 0; i < doubts->entries.count; i++)
        if (doubts->entries.at[i].kind == DOUBT_FLIGHT_RECORDING)
            text_format(out, "; %s", doubts->entries.at[i].cause);
}

const char *scfw_summary(scfw_session *session) {
    if (!session)
        return "";
    const profile *model = &session->model;
    stack_quality quality = profile_quality(model);
    uint64_t stacks = count_distinct_stacks(session);
    text *out = &session->summary;
    out->count = 0;
    text_format(out, "%" PRIu64 " sample%s", model->total.count, plural(model->total.count));
    if (model->dumps > 1)
        text_format(out, " in %" PRIu64 " dumps", model->dumps);
    size_t cpus = count_timed_cpus(model, &(cpu_list){0});
    if (cpus > 1)
        text_format(out, " on %zu CPUs", cpus);
    if (profile_rate(model) > 0)
        text_format(out, " at %.1f Hz", profile_rate(model));
    if (has_unlike_rates(model))
        text_put(out, " at unlike rates");
    text_format(out, ", %" PRIu64 " distinct stack%s, %.1f%% unknown frames", stacks,
                plural(stacks), unknown_frame_percent(quality));
    put_timing(out, model->timing, cpus);
    put_doubts(out, &model->doubts, quality);
    put_kept_times(out, &model->doubts);
    return text_string(out);
}
