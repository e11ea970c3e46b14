/* What the rows of lines and of instructions have in common. */
#include "report/annotate/tables.h"

#include <inttypes.h>

/* As in a terminal, and in Zephyr's sources. */
enum { TAB_WIDTH = 8 };

void put_count_headings(text *out) {
    text_format(out, "%8s %8s %7s  ", "self", "calls", "share");
}

double percent_of_shown(const report *job, sample_sum part) {
    return fraction(100 * (double)part.periods, (double)job->shown->total.periods);
}

static void put_count(text *out, uint64_t count) {
    if (count)
        text_format(out, "%8" PRIu64 " ", count);
    else
        text_format(out, "%8s ", "");
}

void put_counts(const report *job, const code_samples *samples) {
    sample_sum both = samples->self;
    sum_add(&both, samples->calls);
    put_count(job->out, samples->self.count);
    put_count(job->out, samples->calls.count);
    if (both.count)
        text_format(job->out, "%6.1f%%  ", percent_of_shown(job, both));
    else
        text_format(job->out, "%7s  ", "");
}

void put_ellipsis(const report *job) {
    put_counts(job, &(code_samples){0});
    text_put(job->out, "   ...\n");
}

size_t put_without_tabs(text *out, span chars) {
    text row = {0};
    size_t columns = 0;
    for (size_t i = 0; i < chars.size; i++) {
        if (chars.at[i] == '\t') {
            size_t blanks = TAB_WIDTH - columns % TAB_WIDTH;
            text_format(&row, "%*s", (int)blanks, "");
            columns += blanks;
            continue;
        }
        text_char(&row, chars.at[i]);
        if (!is_utf8_continuation(chars.at[i]))
            columns++;
    }
    text_put_printable(out, text_string(&row));
    if (row.failed)
        out->failed = true;
    free(row.at);
    return columns;
}
