/* The doubts that only a whole profile or a whole view shows, and what --strict makes of all. */
#include "session/session.h"

#include "image/debug_info.h"
#include "profile/rates.h"

#include <inttypes.h>

/* A thread's root or a ROM routine leaves a few percent unknown in a healthy profile. */
enum { MANY_UNKNOWN_PERCENT = 10 };

double unknown_frame_percent(stack_quality quality) {
    return quality.frames ? 100.0 * (double)quality.unknown_frames / (double)quality.frames : 0;
}

static void warn_of_missing_sources(scfw_session *session) {
    const image_list *images = &session->symbols.given;
    if (!session->viewing.inlines && !session->viewing.lines)
        return;
    for (size_t i = 0; i < images->count; i++)
        if (!image_has_debug_info(images->at[i]))
            diag_warn(
                &session->log,
                "%s has no usable debug information (DWARF), so --inline and --lines add nothing "
                "for it; compile with -g, or give its debug file's folder with --debug-path",
                images->at[i]->path);
}

static bool doubt_unknown_frames(doubt_list *doubts, stack_quality quality) {
    if (!quality.unknown_samples)
        return true;
    double percent = unknown_frame_percent(quality);
    doubt found = {.kind = DOUBT_UNKNOWN_FRAMES,
                   .samples = quality.unknown_samples,
                   .remedy =
                       "check that the ELF is the one that was flashed and that the target keeps "
                       "frame pointers (CONFIG_FRAME_POINTER=y), or add the ELF of the other code",
                   .is_quiet = percent < MANY_UNKNOWN_PERCENT};
    if (percent < 1)
        return doubts_add(doubts, found,
                          "under 1%% of the frames are unknown: they lie in no function");
    return doubts_add(doubts, found, "%.0f%% of the frames are unknown: they lie in no function",
                      percent);
}

static bool doubt_stacks(doubt_list *doubts, doubt_kind kind, uint64_t samples, const char *fault) {
    if (!samples)
        return true;
    return doubts_add(doubts, (doubt){.kind = kind, .samples = samples},
                      "the stack%s of %" PRIu64 " sample%s %s %s", plural(samples), samples,
                      plural(samples), samples == 1 ? "is" : "are", fault);
}

static bool assess_profile(profile *model) {
    doubt_list *doubts = &model->doubts;
    stack_quality quality = profile_quality(model);
    if (!profile_weigh_by_time(model))
        return false;
    if (!doubt_unknown_frames(doubts, quality))
        return false;
    if (!doubt_stacks(doubts, DOUBT_TRUNCATED_STACKS, quality.truncated, "cut off before the root"))
        return false;
    return doubt_stacks(doubts, DOUBT_APPROXIMATE_STACKS, quality.approximate,
                        "approximate, from a scan or a guess");
}

bool session_assess(scfw_session *session) {
    warn_of_missing_sources(session);
    if (!assess_profile(&session->model))
        return false;
    return assess_profile(&session->baseline);
}

static const char *first_capture(const scfw_session *session) {
    return session->is_fed ? FED_NAME : session->inputs.at[0].path;
}

/* The input that the user has to replace. */
static const char *input_with(const scfw_session *session, const doubt *damage) {
    if (damage->saved_in)
        return damage->saved_in;
    return damage->file ? damage->file : first_capture(session);
}

bool session_apply_strict(scfw_session *session) {
    if (!session->reading.strict)
        return true;
    const doubt *damage = doubts_first_damage(&session->model.doubts);
    if (!damage)
        damage = doubts_first_damage(&session->baseline.doubts);
    if (damage)
        return diag_fail(&session->log, SCFW_BAD_INPUT,
                         "%s: samples are damaged or lost, which --strict refuses; capture "
                         "again, or leave out --strict to use what is whole",
                         input_with(session, damage));
    if (!session->model.total.count)
        return diag_fail(
            &session->log, SCFW_BAD_INPUT,
            "%s: no samples, which --strict refuses; record before printing the buffer",
            first_capture(session));
    return true;
}

static void put_patterns(text *out, const char *option, const pattern_list *patterns) {
    for (size_t i = 0; i < patterns->count; i++)
        text_format(out, "%s '%s' ", option, patterns->at[i]->source);
}

static bool doubt_left_out_samples(const view *shown, doubt_list *doubts) {
    const view_options *options = shown->options;
    uint64_t all = shown->model->total.count;
    doubt found = {.kind = DOUBT_FILTER, .samples = all - shown->total.count};
    if (!found.samples)
        return true;
    text filters = {0};
    put_patterns(&filters, "--focus", &options->focus);
    put_patterns(&filters, "--ignore", &options->ignore);
    put_patterns(&filters, "--thread", &options->threads);
    if (options->no_idle)
        text_put(&filters, "--no-idle ");
    bool ok = !filters.failed &&
              doubts_add(doubts, found, "%sleft out %" PRIu64 " of %" PRIu64 " samples",
                         text_string(&filters), found.samples, all);
    free(filters.at);
    return ok;
}

static bool count_shortened_samples(view *probe, uint64_t *samples) {
    for (id index = 0; index < table_count(&probe->model->stacks); index++) {
        stack frames = stack_at(probe->model, index);
        size_t depth;
        bool is_kept;
        if (!view_select(probe, &frames, &depth, &is_kept))
            return false;
        if (is_kept && depth < frames.depth)
            *samples += frames.total.count;
    }
    return true;
}

static bool doubt_shortened_stacks(const view *shown, doubt_list *doubts) {
    if (!shown->options->max_stack)
        return true;
    doubt found = {.kind = DOUBT_CUT_FRAMES};
    /* Selecting counts idle samples, so it gets a view of its own. */
    view probe = view_empty(shown->model, shown->options, 0);
    bool ok = count_shortened_samples(&probe, &found.samples);
    view_free(&probe);
    if (!ok || !found.samples)
        return ok;
    return doubts_add(doubts, found,
                      "--max-stack %" PRIu64 " cut the outer frames off %" PRIu64 " sample%s",
                      shown->options->max_stack, found.samples, plural(found.samples));
}

bool doubts_of_view(const view *shown, doubt_list *doubts) {
    if (!doubts_add_all(doubts, &shown->model->doubts))
        return false;
    if (!doubt_left_out_samples(shown, doubts) || !doubt_shortened_stacks(shown, doubts))
        return false;
    doubts_sort(doubts);
    return true;
}
