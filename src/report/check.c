/* The result of `check`: as text, as JUnit XML and as Markdown. */
#include "report/check_words.h"
#include "report/escape.h"
#include "report/run_lengths.h"

static const char *const verdict_words[] = {[SCFW_VERDICT_PASS] = "PASS",
                                            [SCFW_VERDICT_FAIL] = "FAIL",
                                            [SCFW_VERDICT_UNDECIDED] = "UNDECIDED"};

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
        put_detail(&detail, found, job);
        put_finding(job->out, found->verdict, text_string(&subject), text_string(&detail));
    }
    free(subject.at);
    free(detail.at);
    return !subject.failed && !detail.failed;
}

/* Each markup has one. `heading` holds nothing that needs escaping. */
typedef void doubt_writer(text *out, const char *heading, const char *kind, const char *sentence);

static bool put_doubts_of(const report *job, const doubt_list *doubts, const char *heading,
                          doubt_writer *put_doubt) {
    text sentence = {0};
    for (size_t i = 0; i < doubts->entries.count; i++) {
        const doubt *entry = &doubts->entries.at[i];
        /* The conclusion always speaks of this one. */
        if (entry->kind == DOUBT_FIXED_PERIOD)
            continue;
        const char *kind = doubt_kind_of(entry->kind)->name;
        put_doubt(job->out, heading, kind, describe_doubt(entry, &sentence));
    }
    free(sentence.at);
    return !sentence.failed;
}

static bool put_doubts(const report *job, doubt_writer *put_doubt) {
    if (!put_doubts_of(job, job->doubts, "Doubt", put_doubt))
        return false;
    return put_doubts_of(job, job->baseline_doubts, "Doubt in the baseline", put_doubt);
}

static void put_text_doubt(text *out, const char *heading, const char *kind, const char *sentence) {
    text_format(out, "%s (%s): %s\n", heading, kind, sentence);
}

static void put_text_finding(text *out, scfw_verdict verdict, const char *subject,
                             const char *detail) {
    text_format(out, "%-9s  ", verdict_words[verdict]);
    text_put_printable(out, subject);
    text_put(out, ": ");
    text_put_printable(out, detail);
    text_char(out, '\n');
}

bool write_check(const report *job) {
    put_run_lengths(job, "\n\n");
    if (!put_findings(job, put_text_finding))
        return false;
    text_char(job->out, '\n');
    if (!put_doubts(job, put_text_doubt))
        return false;
    text_format(job->out, "Result: %s. ", verdict_words[job->checked->verdict]);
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

static void put_junit_doubt(text *out, const char *heading, const char *kind,
                            const char *sentence) {
    text_format(out, "%s (%s): ", heading, kind);
    put_xml(out, span_of(sentence));
    text_char(out, '\n');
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
    put_run_lengths(job, "\n");
    if (!put_doubts(job, put_junit_doubt))
        return false;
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

static void put_markdown_doubt(text *out, const char *heading, const char *kind,
                               const char *sentence) {
    text_format(out, "**%s** (%s): ", heading, kind);
    put_markdown(out, sentence);
    text_put(out, "\n\n");
}

bool write_check_markdown(const report *job) {
    text_format(job->out, "### Profile check: %s\n\n", verdict_words[job->checked->verdict]);
    put_run_lengths(job, "\n\n");
    text_put(job->out, "| Result | Check | Detail |\n|---|---|---|\n");
    if (!put_findings(job, put_markdown_finding))
        return false;
    text_put(job->out, "\n");
    if (!put_doubts(job, put_markdown_doubt))
        return false;
    put_conclusion(job);
    text_put(job->out, "\n");
    return true;
}
