/* The result of `check`: as text, as JUnit XML and as Markdown. */
#include "report/escape.h"
#include "report/report.h"

#include <inttypes.h>

static const char *const verdict_words[] = {[SCFW_VERDICT_PASS] = "PASS",
                                            [SCFW_VERDICT_FAIL] = "FAIL",
                                            [SCFW_VERDICT_UNDECIDED] = "UNDECIDED"};

static void put_subject(text *out, const finding *found) {
    if (found->kind == FINDING_BUDGET)
        text_format(out, "%s %s=%g%%", found->rule->is_minimum ? "min" : "max", found->name,
                    100 * found->rule->limit);
    else
        text_format(out, "baseline%s%s", found->kind == FINDING_GROWTH ? ": " : "",
                    found->kind == FINDING_GROWTH ? found->name : "");
}

static void put_remedy(text *out, const finding *found) {
    if (!(found->seen.samples > 0))
        text_put(out, "; there are no samples");
    else if (found->kind == FINDING_BASELINE && !(found->before.samples > 0))
        text_put(out, "; the baseline has no samples");
    else if (found->needed > 0)
        text_format(out, "; about %.0f samples would decide%s", found->needed,
                    found->kind == FINDING_BUDGET ? ""
                                                  : ", with a baseline larger by the same factor");
    else
        text_put(out,
                 found->doubtful > 0
                     ? "; more samples will not decide while so many are lost or unknown"
                     : "; the share is too close to the limit for any number of samples to decide");
}

static void put_detail(text *out, const finding *found, const gate_options *options) {
    const char *measure = found->is_self ? "self" : "total";
    double share_now = 100 * share_of(found->seen), low = 100 * found->range.low,
           high = 100 * found->range.high;
    if (found->kind == FINDING_BUDGET)
        text_format(out, "%.1f%% (%.0f of %.0f samples), between %.1f%% and %.1f%%", share_now,
                    found->seen.hits, found->seen.samples, low, high);
    else if (found->kind == FINDING_GROWTH)
        text_format(
            out,
            "%s share grew from %.1f%% to %.1f%%, by at least %.1f points; the tolerance is %g",
            measure, 100 * share_of(found->before), share_now, low, 100 * options->tolerance);
    else if (found->verdict == SCFW_VERDICT_PASS)
        text_format(out,
                    "no function clearly grew by more than %g points, and none by more than %.1f",
                    100 * options->tolerance, high);
    else
        text_format(out,
                    "a growth of %g points could have been missed: the %s share of %s may have "
                    "grown by %.1f",
                    100 * options->detect, measure, found->name, high);
    if (found->doubtful > 0 && found->verdict != SCFW_VERDICT_FAIL)
        text_format(out, ", with %.0f lost or unknown samples counted against it", found->doubtful);
    if (found->verdict == SCFW_VERDICT_UNDECIDED)
        put_remedy(out, found);
}

static void put_conclusion(text *out, const report *job) {
    const gate_options *options = job->gating;
    text_format(out, "%" PRIu64 " samples, %g%% confidence, corrected for ",
                job->shown->total.count, 100 * options->confidence);
    if (options->budgets.count)
        text_format(out, "%zu budget%s%s", options->budgets.count, plural(options->budgets.count),
                    job->baseline ? " and for " : ".");
    if (job->baseline)
        text_format(out, "%zu functions compared with a baseline of %" PRIu64 " samples.",
                    job->checked->functions_compared, job->baseline->total.count);
    if (doubts_occurrences(job->doubts, DOUBT_OVERFLOW))
        text_put(
            out,
            " The target's buffer overflowed, so the samples cover only the start of the run.");
    text_put(out, " A sampler on the kernel's tick, as stock Zephyr's is, can alias with periodic "
                  "work, and no interval shows that");
    text_put(out, doubts_have_effect(job->doubts, EFFECT_MAY_ALIAS)
                      ? "."
                      : "; this capture's timer was dithered.");
}

/* The same sentences in each markup. */
typedef struct {
    text subject, detail;
} wording;

typedef void finding_writer(text *out, scfw_verdict verdict, const char *subject,
                            const char *detail);

static void put_findings(const report *job, finding_writer *put_finding, wording *words) {
    for (size_t i = 0; i < job->checked->findings.count; i++) {
        const finding *found = &job->checked->findings.at[i];
        words->subject.count = words->detail.count = 0;
        put_subject(&words->subject, found);
        put_detail(&words->detail, found, job->gating);
        put_finding(job->out, found->verdict, text_string(&words->subject),
                    text_string(&words->detail));
    }
    words->detail.count = 0;
    put_conclusion(&words->detail, job);
}

static bool finish(wording *words) {
    free(words->subject.at);
    free(words->detail.at);
    return !words->subject.failed && !words->detail.failed;
}

static void put_text_finding(text *out, scfw_verdict verdict, const char *subject,
                             const char *detail) {
    text_format(out, "%-9s  ", verdict_words[verdict]);
    text_put_printable(out, subject);
    text_format(out, ": %s\n", detail);
}

bool write_check(const report *job) {
    wording words = {0};
    put_findings(job, put_text_finding, &words);
    text_format(job->out, "\nResult: %s. %s\n", verdict_words[job->checked->verdict],
                text_string(&words.detail));
    return finish(&words);
}

static void put_junit_finding(text *out, scfw_verdict verdict, const char *subject,
                              const char *detail) {
    text_put(out, "<testcase classname=\"stackcollapse-fw\" name=\"");
    put_xml(out, span_of(subject));
    text_put(out, verdict == SCFW_VERDICT_PASS   ? "\"><system-out>"
                  : verdict == SCFW_VERDICT_FAIL ? "\"><failure message=\""
                                                 : "\"><error type=\"undecided\" message=\"");
    put_xml(out, span_of(detail));
    text_put(out,
             verdict == SCFW_VERDICT_PASS ? "</system-out></testcase>\n" : "\"/></testcase>\n");
}

bool write_check_junit(const report *job) {
    wording words = {0};
    size_t counts[COUNT_OF(verdict_words)] = {0};
    for (size_t i = 0; i < job->checked->findings.count; i++)
        counts[job->checked->findings.at[i].verdict]++;
    text_format(job->out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
                "name=\"stackcollapse-fw check\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                job->checked->findings.count, counts[SCFW_VERDICT_FAIL],
                counts[SCFW_VERDICT_UNDECIDED]);
    put_findings(job, put_junit_finding, &words);
    text_format(job->out, "<system-out>%s</system-out>\n</testsuite>\n</testsuites>\n",
                text_string(&words.detail));
    return finish(&words);
}

static void put_markdown_finding(text *out, scfw_verdict verdict, const char *subject,
                                 const char *detail) {
    text_format(out, verdict == SCFW_VERDICT_PASS ? "| %s | " : "| **%s** | ",
                verdict_words[verdict]);
    put_markdown(out, subject);
    text_put(out, " | ");
    put_markdown(out, detail);
    text_put(out, " |\n");
}

bool write_check_markdown(const report *job) {
    wording words = {0};
    text_format(job->out, "### Profile check: %s\n\n| Result | Check | Detail |\n|---|---|---|\n",
                verdict_words[job->checked->verdict]);
    put_findings(job, put_markdown_finding, &words);
    text_format(job->out, "\n%s\n", text_string(&words.detail));
    return finish(&words);
}
