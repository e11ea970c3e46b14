/* What changed between two profiles, as a table and as difffolded.pl's two columns. */
#include "report/report.h"
#include "report/sorted_lines.h"

#include <inttypes.h>

static bool put_change(text *out, const comparison *both, const compared_function *row, bool self,
                       double critical) {
    proportion before = compared_share(both, row, BEFORE, self),
               after = compared_share(both, row, AFTER, self);
    interval bounds = change_interval(before, after, critical);
    bool is_clear = bounds.low > 0 || bounds.high < 0;
    text_format(out, "%6.1f%% %6.1f%% %+7.1f%c  ", 100 * share_of(before), 100 * share_of(after),
                100 * (share_of(after) - share_of(before)), is_clear ? ' ' : '~');
    return is_clear;
}

bool write_diff(const report *job) {
    comparison both = {0};
    text *out = job->out;
    bool ok = compare_views(job->baseline, job->shown, &both);
    double critical = critical_value(job->gating->confidence, 2 * both.comparisons);
    size_t shown =
        job->tables->limit ? (size_t)MIN(job->tables->limit, both.rows.count) : both.rows.count;
    text_format(out,
                "%.0f samples before, %.0f after. Changes are in points; ~ marks one that sampling "
                "error explains\n(%g%% confidence, corrected for %zu functions).\n\n",
                both.samples[BEFORE], both.samples[AFTER], 100 * job->gating->confidence,
                both.rows.count);
    text_format(out, "%-26s%s\n", " self", " total");
    text_format(out, "%7s %7s %7s   %7s %7s %7s   %-7s  function\n", "before", "after", "change",
                "before", "after", "change", "verdict");
    for (size_t i = 0; i < shown; i++) {
        const compared_function *row = &both.rows.at[i];
        bool self_is_clear = put_change(out, &both, row, true, critical),
             total_is_clear = put_change(out, &both, row, false, critical);
        bool grew = share_of(compared_share(&both, row, AFTER, !total_is_clear)) >
                    share_of(compared_share(&both, row, BEFORE, !total_is_clear));
        const char *verdict = !row->side[BEFORE].total  ? "new"
                              : !row->side[AFTER].total ? "gone"
                              : grew                    ? "grew"
                                                        : "shrank";
        text_format(out, "%-7s  %s\n", self_is_clear || total_is_clear ? verdict : "noise",
                    row->name);
    }
    if (shown < both.rows.count)
        text_format(out, "... and %zu more; see --limit\n", both.rows.count - shown);
    free(both.rows.at);
    return ok;
}

static bool add_weights(const view *shown, int side, table *weights, text *name) {
    for (id index = 0; index < table_count(&shown->paths); index++) {
        call_path each = path_at(shown, index);
        name->count = 0;
        put_folded_path(name, shown, &each);
        uint64_t *sums = name->failed ? NULL : table_put(weights, name->at, name->count);
        if (!sums)
            return false;
        sums[side] += each.total.weight;
    }
    return true;
}

bool write_diff_folded(const report *job) {
    table weights = TABLE_OF(uint64_t[SIDES]);
    text name = {0}, lines = {0};
    lines.failed = !add_weights(job->baseline, BEFORE, &weights, &name) ||
                   !add_weights(job->shown, AFTER, &weights, &name);
    for (id i = 0; i < table_count(&weights); i++) {
        const uint64_t *sums = table_value(&weights, i);
        text_format(&lines, "%s %" PRIu64 " %" PRIu64 "%c", (const char *)table_key(&weights, i),
                    sums[BEFORE], sums[AFTER], '\0');
    }
    free(name.at);
    table_clear(&weights);
    return write_sorted_lines(&lines, job->out);
}
