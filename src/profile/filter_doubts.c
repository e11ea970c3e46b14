#include "profile/filter_doubts.h"

#include <inttypes.h>

/* A filter's cause is its options, then these words, then numbers. */
#define LEFT_OUT "left out "

static void put_filters(text *out, const view_options *options) {
    /* It comes first, where cpus.c looks for it. */
    if (options->cpus.count) {
        text_put(out, "--cpu ");
        put_cpus(out, &options->cpus);
        text_char(out, ' ');
    }
    patterns_describe(out, "--focus", &options->focus);
    patterns_describe(out, "--ignore", &options->ignore);
    patterns_describe(out, "--thread", &options->threads);
    if (options->no_idle)
        text_put(out, "--no-idle ");
}

bool doubt_left_out(doubt_list *doubts, doubt found, const text *options, uint64_t all_samples) {
    if (!found.samples)
        return true;
    return doubts_add(doubts, found, "%s" LEFT_OUT "%" PRIu64 " of %" PRIu64 " samples",
                      text_string(options), found.samples, all_samples);
}

static bool doubt_left_out_samples(const view *shown, doubt_list *doubts) {
    uint64_t all = shown->model->total.count;
    doubt found = {.kind = DOUBT_FILTER, .samples = all - shown->total.count};
    text filters = {0};
    put_filters(&filters, shown->options);
    bool ok = !filters.failed && doubt_left_out(doubts, found, &filters, all);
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
    if (!shown->options->max_stack || (shown->style & VIEW_WHOLE_STACKS))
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

/* Empty for the entry that sums up further doubts. */
static span filters_in(const doubt *entry) {
    span cause = span_of(entry->cause);
    const char *end = span_find(cause, LEFT_OUT);
    return span_first(cause, end ? (size_t)(end - cause.at) : 0);
}

static bool are_same_filters(span first, span second) {
    return first.size && first.size == second.size && !memcmp(first.at, second.at, first.size);
}

/* The span that is given now is the same for every input, and leaves its doubt as they are read. */
static bool is_earlier_filter(const doubt *entry) {
    return entry->kind == DOUBT_FILTER || (entry->kind == DOUBT_TIME_SPAN && entry->saved_in);
}

static uint64_t samples_of_other_filters(const doubt_list *doubts, doubt_kind kind,
                                         const text *given) {
    uint64_t samples = 0;
    for (size_t i = 0; i < doubts->entries.count; i++) {
        const doubt *entry = &doubts->entries.at[i];
        bool is_given = are_same_filters(filters_in(entry), text_span(given));
        if (entry->kind == kind && is_earlier_filter(entry) && !is_given)
            samples += entry->samples;
    }
    return samples;
}

left_out_samples samples_left_out_earlier(const view *shown) {
    const profile *model = shown->model;
    text filters = {0};
    put_filters(&filters, shown->options);
    left_out_samples left_out = {
        .as_a_part = samples_of_other_filters(&model->doubts, DOUBT_FILTER, &filters)};
    free(filters.at);
    uint64_t of_other_times =
        samples_of_other_filters(&model->doubts, DOUBT_TIME_SPAN, &model->time_options);
    if (model->time_options.count)
        left_out.maybe_wanted = of_other_times;
    else
        left_out.as_a_part += of_other_times;
    return left_out;
}

/* Whether each filter that took samples from the first took some from the second too. */
static bool has_filters_of(const doubt_list *first, const doubt_list *second) {
    for (size_t i = 0; i < first->entries.count; i++) {
        const doubt *wanted = &first->entries.at[i];
        bool is_found = !is_earlier_filter(wanted);
        for (size_t k = 0; !is_found && k < second->entries.count; k++)
            is_found = are_same_filters(filters_in(wanted), filters_in(&second->entries.at[k]));
        if (!is_found)
            return false;
    }
    return true;
}

bool were_filtered_alike(const profile *first, const profile *second) {
    return has_filters_of(&first->doubts, &second->doubts) &&
           has_filters_of(&second->doubts, &first->doubts);
}
