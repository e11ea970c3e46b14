/* What changed between two profiles, as a table and as difffolded.pl's two columns. */
#include "report/report.h"
#include "report/sorted_lines.h"

#include <inttypes.h>

typedef struct {
    comparison both;
    double critical; /* from critical_value */
} diff_table;

/* Whether sampling error cannot explain the change. */
static bool is_clear(const diff_table *diff, const compared_function *row, share_kind kind) {
    proportion before = compared_share(&diff->both, row, BEFORE, kind);
    proportion after = compared_share(&diff->both, row, AFTER, kind);
    return excludes_zero(change_interval(before, after, diff->critical));
}

static void put_change(text *out, const diff_table *diff, const compared_function *row,
                       share_kind kind) {
    double before = share_of(compared_share(&diff->both, row, BEFORE, kind));
    double after = share_of(compared_share(&diff->both, row, AFTER, kind));
    text_format(out, "%6.1f%% %6.1f%% %+7.1f%c  ", 100 * before, 100 * after,
                100 * (after - before), is_clear(diff, row, kind) ? ' ' : '~');
}

/* The total share decides, and the self share where the total's change is not clear. */
static const char *verdict_of(const diff_table *diff, const compared_function *row) {
    share_kind deciding = is_clear(diff, row, SHARE_TOTAL) ? SHARE_TOTAL : SHARE_SELF;
    if (!is_clear(diff, row, deciding))
        return "noise";
    if (!row->side[BEFORE].total.count)
        return "new";
    if (!row->side[AFTER].total.count)
        return "gone";
    return change_in_share(&diff->both, row, deciding) > 0 ? "grew" : "shrank";
}

static void put_slowing(text *out, const view *shown, const char *side) {
    if (is_slowed(shown->total))
        text_format(out, "The sampler slowed down %s, to %.0f effective samples.\n", side,
                    effective_samples(shown->total));
}

static void put_heading(const report *job, const comparison *both) {
    text *out = job->out;
    text_format(out,
                "%" PRIu64 " samples before, %" PRIu64
                " after. Changes are in points; ~ marks one that sampling "
                "error explains\n(%g%% confidence, corrected for %zu functions).\n",
                job->baseline->total.count, job->shown->total.count, 100 * job->gating->confidence,
                both->rows.count);
    put_slowing(out, job->baseline, "before");
    put_slowing(out, job->shown, "after");
    text_format(out, "\n%-26s%s\n", " self", " total");
    text_format(out, "%7s %7s %7s   %7s %7s %7s   %-7s  function\n", "before", "after", "change",
                "before", "after", "change", "verdict");
}

static void put_rows(const report *job, const diff_table *diff) {
    text *out = job->out;
    size_t count = diff->both.rows.count;
    size_t shown = job->tables->limit ? (size_t)MIN(job->tables->limit, count) : count;
    for (size_t i = 0; i < shown; i++) {
        const compared_function *row = &diff->both.rows.at[i];
        put_change(out, diff, row, SHARE_SELF);
        put_change(out, diff, row, SHARE_TOTAL);
        text_format(out, "%-7s  %s\n", verdict_of(diff, row), row->name);
    }
    if (shown < count)
        text_format(out, "... and %zu more; see --limit\n", count - shown);
}

bool write_diff(const report *job) {
    diff_table diff = {0};
    bool ok = compare_views(job->baseline, job->shown, &diff.both);
    if (ok) {
        diff.critical = critical_value(job->gating->confidence, TWO_SIDED * diff.both.comparisons);
        put_heading(job, &diff.both);
        put_rows(job, &diff);
    }
    free(diff.both.rows.at);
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

bool write_diff_folded(const report *job) {
    table weights = TABLE_OF(uint64_t[SIDES]);
    text lines = {0};
    bool ok = list_weights(job, &weights, &lines);
    table_clear(&weights);
    if (!ok)
        return false;
    return write_sorted_lines(&lines, job->out);
}
