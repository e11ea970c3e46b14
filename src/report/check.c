/* The result of `check`: as text, as JUnit XML and as Markdown. */
#include "report/escape.h"
#include "report/report.h"

#include <inttypes.h>

static const char *const verdict_words[] = {[SCFW_VERDICT_PASS] = "PASS",
                                            [SCFW_VERDICT_FAIL] = "FAIL",
                                            [SCFW_VERDICT_UNDECIDED] = "UNDECIDED"};

static void put_subject(text *out, const finding *found) {
    switch (found->kind) {
    case FINDING_BUDGET:
        text_format(out, "%s %s=%g%%", found->rule->is_minimum ? "min" : "max", found->name,
                    100 * found->rule->limit);
        break;
    case FINDING_GROWTH:
        text_format(out, "baseline: %s", found->name);
        break;
    case FINDING_BASELINE:
        text_put(out, "baseline");
        break;
    }
}

/* What would decide an undecided finding. */
static void put_remedy(text *out, const finding *found) {
    bool has_baseline = found->kind != FINDING_BUDGET;
    if (found->seen.all.count <= 0)
        text_put(out, "; there are no samples");
    else if (has_baseline && found->before.all.count <= 0)
        text_put(out, "; the baseline has no samples");
    else if (found->needed > 0)
        text_format(out, "; about %.0f samples would decide%s", found->needed,
                    has_baseline ? ", with a baseline larger by the same factor" : "");
    else if (found->doubtful.count > 0)
        text_put(out, "; more samples will not decide while so many are lost or unknown");
    else
        text_put(out, "; the share is too close to the limit for any number of samples to decide");
}

static void put_measurement(text *out, const finding *found, const gate_options *options) {
    const char *measure = found->measure == SHARE_SELF ? "self" : "total";
    double percent = 100 * share_of(found->seen);
    bool is_of_time = found->seen.all.periods != found->seen.all.count;
    double low = 100 * found->range.low;
    double high = 100 * found->range.high;
    if (found->kind == FINDING_BUDGET)
        text_format(out, "%.1f%%%s (%.0f of %.0f samples), between %.1f%% and %.1f%%", percent,
                    is_of_time ? " of the time" : "", found->seen.hits.count, found->seen.all.count,
                    low, high);
    else if (found->kind == FINDING_GROWTH)
        text_format(
            out,
            "%s share grew from %.1f%% to %.1f%%, by at least %.1f points; the tolerance is %g",
            measure, 100 * share_of(found->before), percent, low, 100 * options->tolerance);
    else if (found->verdict == SCFW_VERDICT_PASS)
        text_format(out,
                    "no function clearly grew by more than %g points, and none by more than %.1f",
                    100 * options->tolerance, high);
    else
        text_format(out,
                    "a growth of %g points could have been missed: the %s share of %s may have "
                    "grown by %.1f",
                    100 * options->detect, measure, found->name, high);
}

static void put_detail(text *out, const finding *found, const gate_options *options) {
    put_measurement(out, found, options);
    if (found->doubtful.count > 0 && found->verdict != SCFW_VERDICT_FAIL)
        text_format(out, ", with %.0f lost or unknown samples counted against it",
                    found->doubtful.count);
    if (found->verdict == SCFW_VERDICT_UNDECIDED)
        put_remedy(out, found);
}

/* What the intervals cannot show. */
static void put_caveats(const report *job) {
    text *out = job->out;
    bool has_overflowed = doubts_occurrences(job->doubts, DOUBT_OVERFLOW) > 0;
    bool may_alias = doubts_have_effect(job->doubts, EFFECT_MAY_ALIAS);
    if (has_overflowed)
        text_put(
            out,
            " The target's buffer overflowed, so the samples cover only the start of the run.");
    text_put(out, " A sampler on the kernel's tick, as stock Zephyr's is, can alias with periodic "
                  "work, and no interval shows that");
    text_put(out, may_alias ? "." : "; this capture's timer was dithered.");
}

static void put_slowing(text *out, const char *subject, const view *shown) {
    if (is_slowed(shown->total))
        text_format(out, "%s slowed down, to %.0f effective samples.", subject,
                    effective_samples(shown->total));
}

/* It holds no name from the profile, so it needs no escaping in any markup. */
static void put_conclusion(const report *job) {
    text *out = job->out;
    size_t budgets = job->gating->budgets.count;
    text_format(out, "%" PRIu64 " samples, %g%% confidence, corrected for ",
                job->shown->total.count, 100 * job->gating->confidence);
    if (budgets)
        text_format(out, "%zu budget%s%s", budgets, plural(budgets),
                    job->baseline ? " and for " : ".");
    if (job->baseline)
        text_format(out, "%zu functions compared with a baseline of %" PRIu64 " samples.",
                    job->checked->functions_compared, job->baseline->total.count);
    put_slowing(out, " The sampler", job->shown);
    if (job->baseline)
        put_slowing(out, " The baseline's sampler", job->baseline);
    put_caveats(job);
}

/* Each markup has one, and is given the same sentences. */
typedef void finding_writer(text *out, scfw_verdict verdict, const char *subject,
                            const char *detail);

static bool put_findings(const report *job, finding_writer *put_finding) {
    text subject = {0};
    text detail = {0};
    for (size_t i = 0; i < job->checked->findings.count; i++) {
        const finding *found = &job->checked->findings.at[i];
        subject.count = 0;
        detail.count = 0;
        put_subject(&subject, found);
        put_detail(&detail, found, job->gating);
        put_finding(job->out, found->verdict, text_string(&subject), text_string(&detail));
    }
    free(subject.at);
    free(detail.at);
    return !subject.failed && !detail.failed;
}

static void put_text_finding(text *out, scfw_verdict verdict, const char *subject,
                             const char *detail) {
    text_format(out, "%-9s  ", verdict_words[verdict]);
    text_put_printable(out, subject);
    text_format(out, ": %s\n", detail);
}

bool write_check(const report *job) {
    if (!put_findings(job, put_text_finding))
        return false;
    text_format(job->out, "\nResult: %s. ", verdict_words[job->checked->verdict]);
    put_conclusion(job);
    text_put(job->out, "\n");
    return true;
}

static void put_junit_finding(text *out, scfw_verdict verdict, const char *subject,
                              const char *detail) {
    static const struct {
        const char *opening, *closing;
    } elements[] = {
        [SCFW_VERDICT_PASS] = {.opening = "<system-out>", .closing = "</system-out>"},
        [SCFW_VERDICT_FAIL] = {.opening = "<failure message=\"", .closing = "\"/>"},
        [SCFW_VERDICT_UNDECIDED] = {.opening = "<error type=\"undecided\" message=\"",
                                    .closing = "\"/>"},
    };
    text_put(out, "<testcase classname=\"stackcollapse-fw\" name=\"");
    put_xml(out, span_of(subject));
    text_put(out, "\">");
    text_put(out, elements[verdict].opening);
    put_xml(out, span_of(detail));
    text_put(out, elements[verdict].closing);
    text_put(out, "</testcase>\n");
}

static size_t count_findings(const gate_result *checked, scfw_verdict verdict) {
    size_t count = 0;
    for (size_t i = 0; i < checked->findings.count; i++)
        if (checked->findings.at[i].verdict == verdict)
            count++;
    return count;
}

bool write_check_junit(const report *job) {
    const gate_result *checked = job->checked;
    text_put(job->out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    text_format(job->out,
                "<testsuite name=\"stackcollapse-fw check\" tests=\"%zu\" failures=\"%zu\" "
                "errors=\"%zu\">\n",
                checked->findings.count, count_findings(checked, SCFW_VERDICT_FAIL),
                count_findings(checked, SCFW_VERDICT_UNDECIDED));
    if (!put_findings(job, put_junit_finding))
        return false;
    text_put(job->out, "<system-out>");
    put_conclusion(job);
    text_put(job->out, "</system-out>\n</testsuite>\n</testsuites>\n");
    return true;
}

static void put_markdown_finding(text *out, scfw_verdict verdict, const char *subject,
                                 const char *detail) {
    const char *emphasis = verdict == SCFW_VERDICT_PASS ? "" : "**";
    text_format(out, "| %s%s%s | ", emphasis, verdict_words[verdict], emphasis);
    put_markdown(out, subject);
    text_put(out, " | ");
    put_markdown(out, detail);
    text_put(out, " |\n");
}

bool write_check_markdown(const report *job) {
    text_format(job->out, "### Profile check: %s\n\n", verdict_words[job->checked->verdict]);
    text_put(job->out, "| Result | Check | Detail |\n|---|---|---|\n");
    if (!put_findings(job, put_markdown_finding))
        return false;
    text_put(job->out, "\n");
    put_conclusion(job);
    text_put(job->out, "\n");
    return true;
}
