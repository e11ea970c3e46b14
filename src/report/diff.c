/* What changed between two profiles, as a table and as difffolded.pl's two columns. */
#include "profile/rates.h"
#include "report/run_lengths.h"
#include "report/sorted_lines.h"

#include <inttypes.h>

/* The widths of the columns before, after and change. */
enum { SHARE_WIDTH = 7, TIME_WIDTH = 10 };

static int column_width(const comparison *both) {
    return both->basis == BY_TIME ? TIME_WIDTH : SHARE_WIDTH;
}

static void put_change(text *out, const comparison *both, const compared_function *row,
                       share_kind kind) {
    double before = value_of(compared_amount(both, row, BEFORE, kind));
    double after = value_of(compared_amount(both, row, AFTER, kind));
    if (both->basis == BY_TIME) {
        int places = millisecond_places(both->views[AFTER]->model);
        double milliseconds = 1000 * both->seconds[BEFORE];
        text_format(out, "%10.*f %10.*f %+10.*f", places, milliseconds * before, places,
                    milliseconds * after, places, milliseconds * (after - before));
    } else {
        text_format(out, "%6.1f%% %6.1f%% %+7.1f", 100 * before, 100 * after,
                    100 * (after - before));
    }
    text_put(out, is_clear_change(both, row, kind) ? "   " : "~  ");
}

static const char *verdict_of(const comparison *both, const compared_function *row) {
    share_kind deciding = deciding_measure(both, row);
    if (!is_clear_change(both, row, deciding))
        return "noise";
    if (!row->side[BEFORE].total.count)
        return "new";
    if (!row->side[AFTER].total.count)
        return "gone";
    return change_in(both, row, deciding) > 0 ? "grew" : "shrank";
}

static void put_weighing(text *out, const view *shown, const char *side) {
    if (is_slowed(shown->total))
        text_format(out, "%s, %s, to %.0f effective samples.\n", side,
                    cause_of_weights(shown->model), effective_samples(shown->total));
}

static void put_column_names(text *out, const comparison *both) {
    /* Three columns, a space between each two, and three characters after them. */
    int width = column_width(both);
    int group_width = 3 * width + 2 + 3;
    text_format(out, "\n%-*s%s\n", group_width, " self", " total");
    for (share_kind kind = SHARE_SELF; kind <= SHARE_TOTAL; kind++)
        text_format(out, "%*s %*s %*s   ", width, "before", width, "after", width, "change");
    text_put(out, "verdict  function\n");
}

static void put_heading(const report *job, const comparison *both) {
    text *out = job->out;
    bool is_by_time = both->basis == BY_TIME;
    if (is_by_time)
        put_run_lengths(job, "\n");
    text_format(out,
                "%" PRIu64 " samples before, %" PRIu64 " after. %s; ~ marks %s that sampling "
                "error explains\n(%g%% confidence, corrected for %zu functions).\n",
                job->baseline->total.count, job->shown->total.count,
                is_by_time ? "Times are in ms" : "Changes are in points",
                is_by_time ? "a change" : "one", 100 * job->gating->confidence, both->rows.count);
    if (!is_by_time)
        put_run_lengths(job, "\n");
    put_weighing(out, job->baseline, "Before");
    put_weighing(out, job->shown, "After");
    put_column_names(out, both);
}

static void put_rows(const report *job, const comparison *both) {
    text *out = job->out;
    size_t count = both->rows.count;
    size_t shown = job->tables->limit ? (size_t)MIN(job->tables->limit, count) : count;
    for (size_t i = 0; i < shown; i++) {
        const compared_function *row = &both->rows.at[i];
        put_change(out, both, row, SHARE_SELF);
        put_change(out, both, row, SHARE_TOTAL);
        text_format(out, "%-7s  %s\n", verdict_of(both, row), row->name);
    }
    if (shown < count)
        text_format(out, "... and %zu more; see --limit\n", count - shown);
}

bool write_diff(const report *job) {
    const gate_options *options = job->gating;
    comparison both = {0};
    bool ok = compare_views(job->baseline, job->shown, options->basis, options->confidence, &both);
    if (ok) {
        put_heading(job, &both);
        put_rows(job, &both);
    }
    free(both.rows.at);
    return ok;
}

/* `weights` holds, for each folded stack, its weight on both sides. */
static bool add_weight(table *weights, const text *folded, int side, uint64_t weight) {
    if (folded->failed)
        return false;
    uint64_t *sums = table_put(weights, folded->at, folded->count);
    if (!sums)
        return false;
    sums[side] += weight;
    return true;
}

static bool add_side(table *weights, const view *shown, int side) {
    text folded = {0};
    bool ok = true;
    for (id i = 0; ok && i < table_count(&shown->paths); i++) {
        call_path path = path_at(shown, i);
        folded.count = 0;
        put_folded_path(&folded, shown, &path);
        ok = add_weight(weights, &folded, side, path.total.weight);
    }
    free(folded.at);
    return ok;
}

static bool list_weights(const report *job, table *weights, text *lines) {
    if (!add_side(weights, job->baseline, BEFORE))
        return false;
    if (!add_side(weights, job->shown, AFTER))
        return false;
    for (id i = 0; i < table_count(weights); i++) {
        const char *folded = table_key(weights, i);
        const uint64_t *sums = table_value(weights, i);
        text_format(lines, "%s %" PRIu64 " %" PRIu64 "%c", folded, sums[BEFORE], sums[AFTER], '\0');
    }
    return true;
}

static bool warn_of_unlike_columns(const report *job) {
    double old_rate = profile_rate(job->baseline->model);
    double new_rate = profile_rate(job->model);
    bool is_by_time = job->gating->basis == BY_TIME;
    if (is_by_time && !require_both_times(job->baseline, job->shown))
        return false;
    if (old_rate > 0 && new_rate > 0 && !are_like_rates(old_rate, new_rate))
        diag_warn(job->log,
                  "folded counts are samples, and these are at %.1f Hz before and %.1f Hz after; "
                  "to compare time, use --by time with the table or an svg",
                  old_rate, new_rate);
    return true;
}

bool write_diff_folded(const report *job) {
    if (!warn_of_unlike_columns(job))
        return false;
    table weights = TABLE_OF(uint64_t[SIDES]);
    text lines = {0};
    bool ok = list_weights(job, &weights, &lines);
    table_clear(&weights);
    if (!ok)
        return false;
    return write_sorted_lines(&lines, job->out);
}
