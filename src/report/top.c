/* The table of the hottest functions. */
#include "report/report.h"

#include <inttypes.h>

typedef struct {
    const report *job;
    double critical, rate;
    uint64_t samples, busy_samples;
    bool shows_busy;
} table_layout;

static void put_heading(const table_layout *layout, const char *title) {
    text_format(layout->job->out, "%7s %6s %8s", title, "+/-", "samples");
    if (layout->rate > 0)
        text_format(layout->job->out, " %10s", "time");
    text_put(layout->job->out, layout->shows_busy ? " no idle  " : "  ");
}

static void put_share(const table_layout *layout, uint64_t count, uint64_t busy_count) {
    text *out = layout->job->out;
    proportion seen = {(double)count, (double)layout->samples};
    text_format(out, "%6.1f%% %6.1f %8" PRIu64, 100 * share_of(seen),
                100 * margin_of_error(seen, layout->critical), count);
    if (layout->rate > 0)
        text_format(out, " %7.1f ms", 1000 * seen.hits / layout->rate);
    if (layout->shows_busy)
        text_format(out, " %6.1f%%",
                    100 * share_of((proportion){(double)busy_count, (double)layout->busy_samples}));
    text_put(out, "  ");
}

static void put_rows(const table_layout *layout, share_list *rows, bool with_self) {
    const table_options *options = layout->job->tables;
    text *out = layout->job->out;
    size_t shown = options->limit ? (size_t)MIN(options->limit, rows->count) : rows->count;
    sort_shares(rows, options->by_total);
    if (with_self)
        put_heading(layout, "self");
    put_heading(layout, with_self ? "total" : "share");
    text_put(out, "function\n");
    for (size_t i = 0; i < shown; i++) {
        if (with_self)
            put_share(layout, rows->at[i].self, rows->at[i].busy_self);
        put_share(layout, rows->at[i].total, rows->at[i].busy_total);
        text_format(out, "%s\n", rows->at[i].name);
    }
    if (shown < rows->count)
        text_format(out, "... and %zu more; see --limit\n", rows->count - shown);
}

static bool put_neighbours(table_layout layout, const pattern *chosen, bool callers,
                           share_list *rows) {
    text *out = layout.job->out;
    uint64_t samples;
    if (!neighbour_shares(layout.job->shown, chosen, callers, rows, &samples))
        return false;
    if (!samples)
        return diag_fail(layout.job->log, SCFW_BAD_USAGE,
                         "\"%s\" matches no sampled function; plain top lists them",
                         chosen->source);
    text_put(out, callers ? "\nCallers of " : "\nCallees of ");
    text_put_printable(out, chosen->source);
    text_format(out, ", as shares of its %" PRIu64 " samples:\n", samples);
    layout.samples = samples;
    layout.shows_busy = false;
    put_rows(&layout, rows, false);
    return true;
}

static bool put_functions(const table_layout *layout, id thread, share_list *rows) {
    if (!function_shares(layout->job->shown, thread, rows))
        return false;
    put_rows(layout, rows, true);
    return true;
}

static bool put_threads(const table_layout *layout, share_list *rows) {
    const view *shown = layout->job->shown;
    text *out = layout->job->out;
    thread_list threads = {0};
    bool ok = thread_shares(shown, &threads);
    for (size_t i = 0; ok && i < threads.count; i++) {
        const thread_share *each = &threads.at[i];
        text_put(out, "\nThread ");
        text_put_printable(out, each->thread == NO_ID ? "[no thread]"
                                                      : thread_text(shown, each->thread));
        text_format(out, ": %" PRIu64 " samples, %.1f%% of all\n", each->samples,
                    100.0 * (double)each->samples / (double)shown->total.count);
        ok = put_functions(layout, each->thread, rows);
    }
    free(threads.at);
    return ok;
}

static void put_overview(const table_layout *layout) {
    const view *shown = layout->job->shown;
    text *out = layout->job->out;
    bool drops_idle = shown->options->no_idle;
    text_format(out, "%" PRIu64 " samples", layout->samples);
    if (layout->rate > 0)
        text_format(out, " at %.1f Hz (%.3f s)", layout->rate,
                    (double)layout->samples / layout->rate);
    if (shown->idle_count)
        text_format(out, drops_idle ? ", without %.1f%% idle time" : ", %.1f%% idle",
                    100.0 * (double)shown->idle_count /
                        (double)(layout->samples + (drops_idle ? shown->idle_count : 0)));
    text_format(out, "; margins of error (+/-) in points, at %g%% confidence\n",
                100 * layout->job->gating->confidence);
}

bool write_top(const report *job) {
    const view *shown = job->shown;
    const table_options *options = job->tables;
    bool shows_busy = shown->idle_count && !shown->options->no_idle;
    table_layout layout = {job,
                           critical_value(job->gating->confidence, 2),
                           profile_rate(job->model),
                           shown->total.count,
                           shown->total.count - (shows_busy ? shown->idle_count : 0),
                           shows_busy};
    share_list rows = {0};
    bool ok = true;
    put_overview(&layout);
    for (size_t i = 0; ok && i < options->callers.count; i++)
        ok = put_neighbours(layout, options->callers.at[i], true, &rows);
    for (size_t i = 0; ok && i < options->callees.count; i++)
        ok = put_neighbours(layout, options->callees.at[i], false, &rows);
    if (!options->callers.count && !options->callees.count) {
        text_put(job->out, shown->options->by_thread ? "" : "\n");
        ok = shown->options->by_thread ? put_threads(&layout, &rows)
                                       : put_functions(&layout, EVERY_THREAD, &rows);
    }
    free(rows.at);
    return ok;
}
