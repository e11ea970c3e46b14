#include "record/reply.h"

#include "base/vec.h"

#include <scfw/scfw.h>

static const struct {
    const char *phrase;
    reply_kind kind;
} phrases[] = {
    {"scfw: ready", REPLY_READY},
    {"scfw: busy", REPLY_BUSY},
    {"scfw: recording", REPLY_STARTED},
    {"scfw: done", REPLY_DONE},
    {"scfw: dumped", REPLY_DUMPED},
    {"scfw: error", REPLY_REFUSED},
    {"scfw: command not found", REPLY_NO_SCFW},
    {"perf: command not found", REPLY_NO_PERF},
    {"Perf buf: ", REPLY_PERF_INFO},
    {"Perf buf length ", REPLY_LENGTH},
    {"Perf is running", REPLY_PERF_RUNNING},
    {"Perf is already running", REPLY_PERF_RUNNING},
    {"Perf buffer is full", REPLY_PERF_FULL},
    {"Perf buf overflow", REPLY_OVERFLOW},
    {"Perf done", REPLY_DONE},
    {"Enabled perf", REPLY_STARTED},
    {"record: wrong parameter count", REPLY_REFUSED},
    {"stream: wrong parameter count", REPLY_REFUSED},
    /* An old perf has no `info`, and its shell answers with one of these. */
    {"perf - ", REPLY_PERF_HELP},
    {"perf: wrong parameter", REPLY_PERF_HELP},
    {"perf: unknown parameter", REPLY_PERF_HELP},
    {"Please specify a subcommand", REPLY_PERF_HELP},
    {"info: command not found", REPLY_PERF_HELP},
    {"*** Booting", REPLY_BOOT},
};

static reply classify_word(span line) {
    line = span_trim(line);
    if (line.size == 8 && span_run(line, is_hex) == 8)
        return (reply){REPLY_WORD, hex_value(line)};
    for (size_t run; line.size; line = span_from(line, MAX(run, 1)))
        if ((run = span_run(line, is_hex)) == 16)
            return (reply){REPLY_WORD, hex_value(span_first(line, run))};
    return (reply){REPLY_OTHER, 0};
}

reply classify_line(span line) {
    const char *found;
    /* These come first: a reboot may cut a line of the dump short. */
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (!(found = span_find(line, phrases[i].phrase)))
            continue;
        reply answer = {phrases[i].kind, 0};
        span rest = span_from(line, (size_t)(found - line.at) + strlen(phrases[i].phrase));
        span_take_decimal(&rest, &answer.number);
        return answer;
    }
    scfw_line_kind kind = scfw_kind_of_line(line.at, line.size);
    if (kind == SCFW_LINE_OTHER)
        return classify_word(line);
    return (reply){kind == SCFW_LINE_RECORDING_END ? REPLY_COMPACT_END : REPLY_COMPACT, 0};
}
