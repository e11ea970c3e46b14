#include "record/reply.h"

#include "base/vec.h"

#include <scfw/scfw.h>

/* Zephyr's perf prints a word in hex, with its leading zeros. */
enum { DIGITS_OF_32_BITS = 8, DIGITS_OF_64_BITS = 16 };

static const struct {
    const char *phrase;
    reply_kind kind;
} phrases[] = {
    {.phrase = "scfw: ready", .kind = REPLY_READY},
    {.phrase = "scfw: busy", .kind = REPLY_BUSY},
    {.phrase = "scfw: recording", .kind = REPLY_STARTED},
    {.phrase = "scfw: done", .kind = REPLY_DONE},
    {.phrase = "scfw: dumped", .kind = REPLY_DUMPED},
    {.phrase = "scfw: error", .kind = REPLY_REFUSED},
    {.phrase = "scfw: command not found", .kind = REPLY_NO_SCFW},
    {.phrase = "perf: command not found", .kind = REPLY_NO_PERF},
    {.phrase = "Perf buf: ", .kind = REPLY_PERF_INFO},
    {.phrase = "Perf buf length ", .kind = REPLY_LENGTH},
    {.phrase = "Perf is running", .kind = REPLY_PERF_RUNNING},
    {.phrase = "Perf is already running", .kind = REPLY_PERF_RUNNING},
    {.phrase = "Perf buffer is full", .kind = REPLY_PERF_FULL},
    {.phrase = "Perf buf overflow", .kind = REPLY_OVERFLOW},
    {.phrase = "Perf done", .kind = REPLY_DONE},
    {.phrase = "Enabled perf", .kind = REPLY_STARTED},
    {.phrase = "Timer fires: ", .kind = REPLY_TIMER_FIRES},
    {.phrase = "record: wrong parameter count", .kind = REPLY_REFUSED},
    {.phrase = "stream: wrong parameter count", .kind = REPLY_REFUSED},
    /* An old perf has no `info`, and its shell answers with one of these. */
    {.phrase = "perf - ", .kind = REPLY_PERF_HELP},
    {.phrase = "perf: wrong parameter", .kind = REPLY_PERF_HELP},
    {.phrase = "perf: unknown parameter", .kind = REPLY_PERF_HELP},
    {.phrase = "Please specify a subcommand", .kind = REPLY_PERF_HELP},
    {.phrase = "info: command not found", .kind = REPLY_PERF_HELP},
    {.phrase = "*** Booting", .kind = REPLY_BOOT},
};

/* Eight hex digits are common in a log, so they count only alone on a line. Sixteen are rare, and
 * count also where other output has run into the line. */
static reply classify_word(span line) {
    span rest = span_trim(line);
    if (rest.size == DIGITS_OF_32_BITS && span_run(rest, is_hex) == rest.size)
        return (reply){.kind = REPLY_WORD, .number = hex_value(rest)};
    while (rest.size) {
        size_t digits = span_run(rest, is_hex);
        if (digits == DIGITS_OF_64_BITS)
            return (reply){.kind = REPLY_WORD, .number = hex_value(span_first(rest, digits))};
        rest = span_from(rest, MAX(digits, 1));
    }
    return (reply){.kind = REPLY_OTHER};
}

static reply classify_phrase(span line) {
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        span rest = line;
        if (!span_take_through(&rest, phrases[i].phrase))
            continue;
        reply answer = {.kind = phrases[i].kind};
        span_take_decimal(&rest, &answer.number);
        return answer;
    }
    return (reply){.kind = REPLY_OTHER};
}

reply classify_line(span line) {
    /* Phrases come first: a reboot may cut a line of the dump short. */
    reply answer = classify_phrase(line);
    if (answer.kind != REPLY_OTHER)
        return answer;
    scfw_line_kind kind = scfw_kind_of_line(line.at, line.size);
    if (kind == SCFW_LINE_OTHER)
        return classify_word(line);
    if (kind == SCFW_LINE_RECORDING_END)
        return (reply){.kind = REPLY_COMPACT_END};
    if (kind == SCFW_LINE_RECORDING_PART)
        return (reply){.kind = REPLY_COMPACT_PART};
    return (reply){.kind = REPLY_COMPACT};
}
