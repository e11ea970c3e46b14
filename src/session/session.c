#include "session/session.h"

const char *scfw_version(void) {
    return SCFW_VERSION;
}

scfw_session *scfw_session_new(void) {
    scfw_session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->symbols.log = &session->log;
    session->model = profile_empty(&session->log);
    return session;
}

void scfw_session_free(scfw_session *session) {
    if (!session)
        return;
    for (size_t i = 0; i < session->inputs.count; i++) {
        source_close(&session->inputs.at[i].pipe);
        free(session->inputs.at[i].path);
    }
    free(session->inputs.at);
    patterns_free(&session->viewing.focus);
    patterns_free(&session->viewing.ignore);
    patterns_free(&session->viewing.threads);
    patterns_free(&session->viewing.idle);
    catalog_free(&session->symbols);
    profile_free(&session->model);
    free(session->summary.at);
    free(session);
}

void scfw_on_warning(scfw_session *session, scfw_warning_fn handler, void *context) {
    session->log.on_warning = handler;
    session->log.warning_context = context;
}

void scfw_on_progress(scfw_session *session, scfw_progress_fn handler, void *context) {
    session->log.on_progress = handler;
    session->log.progress_context = context;
}

const char *scfw_error(const scfw_session *session) {
    return session->log.error;
}

scfw_status session_status(scfw_session *session, bool ok) {
    if (!ok)
        diag_fail(&session->log, SCFW_NO_MEMORY, "out of memory; free some, or split the input");
    return session->log.status;
}

static bool read_for(scfw_session *session, const writer *format, report *job) {
    sample_observer *streaming =
        session->resolving.compat ? write_compat_sample : format->write_sample;
    unsigned detail =
        format->detail | (session->viewing.inlines || session->viewing.lines ? DETAIL_SOURCES : 0U);
    if (session->is_read)
        return (!streaming && !(detail & ~session->resolving.detail)) ||
               diag_fail(&session->log, SCFW_BAD_USAGE,
                         "the captures were read for another format, in less detail than this one "
                         "needs; write this format first, or use a new session");
    session->is_read = true;
    session->resolving.detail = detail;
    session->model.observer = streaming;
    session->model.observer_context = job;
    bool ok = session_read_inputs(session) && session_assess(session);
    session->model.observer = NULL;
    return ok;
}

static bool write_profile(scfw_session *session, const writer *format, report *job) {
    if (session->resolving.compat && format->format != SCFW_FORMAT_FOLDED)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "--compat prints what Zephyr's script prints, and no other format; leave "
                         "one of them out");
    if (!read_for(session, format, job) || !view_fill(job->shown))
        return false;
    session->distinct_stacks = table_count(&job->shown->paths);
    if (session->model.total.count && !job->shown->total.count)
        diag_warn(&session->log, "the filters leave no samples; check --focus, --ignore and "
                                 "--thread (Zephyr's own dumps name no threads)");
    return session->resolving.compat || !format->write || format->write(job);
}

static bool write_examination(scfw_session *session, const report *job) {
    if (session->inputs.count)
        return diag_fail(
            &session->log, SCFW_BAD_INPUT,
            "%s: not an ELF file; give the firmware's ELF, such as build/zephyr/zephyr.elf",
            session->inputs.at[0].path);
    return write_doctor(job);
}

scfw_status scfw_write(scfw_session *session, scfw_format format, scfw_write_fn write,
                       void *context) {
    const writer *chosen = writer_of(format);
    if (!chosen)
        diag_fail(&session->log, SCFW_BAD_USAGE, "there is no format number %d in libscfw %s",
                  (int)format, SCFW_VERSION);
    if (!chosen || session->log.status != SCFW_OK)
        return session->log.status;
    text out = {.sink = write, .sink_context = context};
    view shown = view_empty(&session->model, &session->viewing, chosen->style);
    report job = {.model = &session->model,
                  .shown = &shown,
                  .images = &session->symbols.given,
                  .out = &out,
                  .log = &session->log};
    bool ok = (format == SCFW_FORMAT_DOCTOR ? write_examination(session, &job)
                                            : write_profile(session, chosen, &job)) &&
              text_flush(&out);
    if (out.sink_refused)
        diag_fail(&session->log, SCFW_WRITE_FAILED, "the output could not be written");
    view_free(&shown);
    free(out.at);
    return session_status(session, ok);
}
