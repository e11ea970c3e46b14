#include "import/folded_head.h"

#include "base/splitter.h"
#include "capture/compact/line.h"
#include "import/folded_line.h"

/* A log's line may end in a number too, but seldom holds a semicolon, and often holds spaces. So
 * text is folded if it has one nested stack for fewer than this many lines with spaces. */
enum { SPACED_LINES_PER_NESTED = 2 };

typedef struct {
    size_t stacks; /* lines that end in a count */
    size_t others;
    size_t nested; /* stacks with a semicolon */
    size_t spaced; /* stacks with a space that no "f [file.c]" or "f(int, int)" explains */
} line_counts;

static bool has_unexplained_space(span names) {
    return span_find(names, " ") && !span_ends(names, "]") && !span_ends(names, ")");
}

static void count_line(span line, line_counts *counts) {
    folded_line parsed = parse_folded_line(line);
    bool is_spaced = has_unexplained_space(parsed.names);
    /* Many a log's line ends in a measured value. Its semicolon would have a space after it. */
    bool has_callers = span_find(line, ";") && !span_find(line, "; ");
    bool is_measurement = parsed.form != COUNT_DIGITS && is_spaced && !has_callers;
    if (parsed.form == COUNT_ABSENT || is_measurement) {
        counts->others++;
        return;
    }
    counts->stacks++;
    if (span_find(line, ";"))
        counts->nested++;
    if (is_spaced)
        counts->spaced++;
}

static bool is_console_text(span start) {
    return span_find(start, "Perf buf") || span_find(start, COMPACT_MARKER) ||
           span_find(start, "\x1b[");
}

bool looks_folded(const input_head *head) {
    span rest = head->text;
    if (is_console_text(rest))
        return false;
    line_counts counts = {0};
    span line;
    while (take_line(&rest, head->is_all, &line)) {
        line = span_trim(line);
        if (!is_folded_comment(line))
            count_line(line, &counts);
    }
    /* One line of a very deep stack may be all that fits. */
    if (!counts.stacks && !counts.others)
        return !head->is_all && span_find(rest, ";") && !memchr(rest.at, 0, rest.size);
    /* Some bad lines pass, so that the reader can point at the first. */
    if (counts.nested * SPACED_LINES_PER_NESTED > counts.spaced)
        return counts.others <= counts.stacks;
    /* Stacks of one frame prove little, so every line has to fit. */
    if (counts.others || counts.spaced)
        return false;
    return head->is_all || counts.stacks > 1;
}
