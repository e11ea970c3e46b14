/* The capture that the library's user feeds from memory. */
#include "session/session.h"

#include "session/readers.h"

/* Opens the intake, if the head shows the format by now. */
static bool try_head(scfw_session *session, head_extent extent) {
    span head = text_span(&session->fed_head);
    const input_format *format;
    if (!recognise_input(head, extent, FED_NAME, &session->log, &format))
        return false;
    if (!format)
        return true;
    if (format == &elf_format)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "an ELF file was fed as the capture; give its path to scfw_add_input");
    if (!session_require_symbols(session, format, FED_NAME))
        return false;
    if (!intake_open(&session->fed, &session->stages, format, FED_NAME, head))
        return false;
    return intake_feed(&session->fed, head);
}

static bool has_line_end(span bytes) {
    return memchr(bytes.at, '\n', bytes.size) || memchr(bytes.at, '\r', bytes.size);
}

/* Takes from `bytes` what belongs to the head. */
static bool grow_head(scfw_session *session, span *bytes) {
    text *head = &session->fed_head;
    span added = span_first(*bytes, MIN(bytes->size, SOURCE_HEAD_SIZE - head->count));
    *bytes = span_from(*bytes, added.size);
    text_append(head, added.at, added.size);
    if (head->failed)
        return false;
    if (head->count == SOURCE_HEAD_SIZE)
        return try_head(session, HEAD_IS_FULL);
    return has_line_end(added) ? try_head(session, HEAD_IS_PARTIAL) : true;
}

static bool start_feeding(scfw_session *session) {
    if (session->phase == SESSION_READING)
        return true;
    if (!session_require_unread(session, "a further capture"))
        return false;
    /* No format is known yet that could ask for less. */
    session->wants_full_detail = true;
    session->is_fed = true;
    return session_start_reading(session, EVERY_DETAIL);
}

static bool feed(scfw_session *session, span bytes) {
    if (bytes.size && !bytes.at)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "scfw_feed was given a size but no bytes; give it their address");
    if (!start_feeding(session))
        return false;
    if (bytes.size && !session->fed.format && !grow_head(session, &bytes))
        return false;
    /* In pieces, since a reader's buffers grow with what it gets at once. */
    while (bytes.size) {
        span piece = span_first(bytes, MIN(bytes.size, SOURCE_READ_SIZE));
        if (!intake_feed(&session->fed, piece))
            return false;
        bytes = span_from(bytes, piece.size);
    }
    /* A stream may run for hours, so a wrong ELF does not wait for its end. */
    if (matcher_has_refused(&session->stages.matching))
        return matcher_end_file(&session->stages.matching, FED_NAME);
    return true;
}

scfw_status scfw_feed(scfw_session *session, const void *bytes, size_t size) {
    if (!session_enter(session))
        return session_status(session);
    return session_leave(session, feed(session, (span){bytes, size}));
}

bool session_end_feeding(scfw_session *session) {
    if (!session->is_fed)
        return true;
    if (!session->fed.format && !try_head(session, HEAD_IS_ALL))
        return false;
    return intake_finish(&session->fed);
}
