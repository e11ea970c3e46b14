#include "record/preview.h"

#include "output.h"

#include <stdio.h>

/* More than a target's buffer prints, and 24 minutes of a stream at 115200 baud. A stream has shown
 * its firmware and its rate long before. */
enum { MOST_PREVIEW_BYTES = 16 << 20 };

void preview_append(round_preview *preview, const char *bytes, size_t size) {
    if (preview->bytes.count >= MOST_PREVIEW_BYTES)
        preview->has_left_out = true;
    else
        text_append(&preview->bytes, bytes, size);
}

static bool can_be_read_twice(const char *path) {
    return !is_standard_stream(path) && os_path_info(path).kind != OS_FILE_SPECIAL;
}

/* A session keeps its first failure, and later calls do nothing. */
static void pass_on_option(scfw_session *session, const given_option *option) {
    switch (option->spec->id) {
    case SCFW_OPTION_KALLSYMS:
        if (can_be_read_twice(option->value))
            scfw_set(session, SCFW_OPTION_KALLSYMS, option->value);
        break;
    case SCFW_OPTION_RAW_NAMES:
    case SCFW_OPTION_DEBUG_PATH:
    case SCFW_OPTION_SYSROOT:
        scfw_set(session, (scfw_option)option->spec->id, option->value);
        break;
    case SCFW_OPTION_FORCE:
    case SCFW_OPTION_COMPAT: /* which refuses no ELF */
    case SCFW_OPTION_DUMP:   /* which may leave out the dump that does not fit */
        scfw_set(session, SCFW_OPTION_FORCE, NULL);
        break;
    default:
        break;
    }
}

scfw_session *open_preview_session(const arguments *given) {
    for (size_t i = 0; i < given->files.count; i++)
        if (!can_be_read_twice(given->files.at[i]))
            return NULL;
    scfw_session *session = scfw_session_new();
    for (size_t i = 0; i < given->options.count; i++)
        pass_on_option(session, &given->options.at[i]);
    for (size_t i = 0; i < given->files.count; i++)
        scfw_add_input(session, given->files.at[i]);
    return session;
}

static void close_session(round_preview *preview) {
    scfw_session_free(preview->session);
    preview->session = NULL;
    preview->fed_size = 0;
}

/* Any other failure is left to the reading of the saved log. */
static void note_refusal(round_preview *preview, scfw_status status) {
    if (status == SCFW_WRONG_IMAGE)
        snprintf(preview->refusal, sizeof preview->refusal, "%s", scfw_error(preview->session));
}

void preview_catch_up(round_preview *preview) {
    span unread = span_from(text_span(&preview->bytes), preview->fed_size);
    if (unread.size == 0)
        return;
    if (!preview->session)
        preview->session = open_preview_session(preview->given);
    if (!preview->session)
        return;
    preview->fed_size += unread.size;
    note_refusal(preview, scfw_feed(preview->session, unread.at, unread.size));
}

static bool has_doubt_of_end(const scfw_session *session) {
    if (scfw_doubt_count(session, "missing-cpu") > 0)
        return true;
    return scfw_doubt_count(session, "no-end") > 0 || scfw_doubt_count(session, "no-header") > 0;
}

static bool has_doubt_of_lost_lines(const scfw_session *session) {
    return has_doubt_of_end(session) || scfw_doubt_count(session, "missing-lines") > 0 ||
           scfw_doubt_count(session, "damaged-words") > 0;
}

round_summary preview_summarize(round_preview *preview) {
    preview_catch_up(preview);
    if (!preview->session)
        return (round_summary){0};
    scfw_status status = scfw_finish(preview->session);
    note_refusal(preview, status);
    round_summary summary = {.hz = scfw_sample_rate(preview->session)};
    bool has_no_whole_line = status == SCFW_BAD_INPUT;
    if (!preview->has_left_out) {
        summary.lacks_lines = has_no_whole_line || has_doubt_of_lost_lines(preview->session);
        summary.has_end = status == SCFW_OK && !has_doubt_of_end(preview->session);
    }
    /* A finished session takes no more, so the next one starts from the round's first byte. */
    close_session(preview);
    return summary;
}

void preview_clear(round_preview *preview) {
    close_session(preview);
    free(preview->bytes.at);
    preview->bytes = (text){0};
    preview->has_left_out = false;
}
