/* From a session to one output: reads the inputs if need be, builds the views, calls the writer. */
#include "session/session.h"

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

static bool fill_view(scfw_session *session, view *shown) {
    if (!view_fill(shown))
        return false;
    session->distinct_stacks = table_count(&shown->paths);
    if (session->model.total.count && !shown->total.count)
        diag_warn(&session->log, "the filters leave no samples; check --focus, --ignore and "
                                 "--thread (Zephyr's own dumps name no threads)");
    return true;
}

static bool write_comparison(scfw_session *session, const writer *format, report *job) {
    view baseline = view_empty(&session->baseline, &session->viewing, format->style);
    table qualifiers = {0};
    gate_result checked = {0};
    bool ok = true;
    if (session->baseline_inputs.count) {
        job->baseline = &baseline;
        baseline.qualifiers = job->shown->qualifiers = &qualifiers;
        ok = agree_on_labels(&session->baseline, &session->model, &qualifiers) &&
             view_fill(&baseline);
    }
    ok = ok && fill_view(session, job->shown);
    if (ok && format->role == ROLE_DIFF && !(baseline.total.count && job->shown->total.count))
        ok = diag_fail(
            &session->log, SCFW_BAD_INPUT,
            "the profile %s has no samples, so it has no shares to compare; record it again",
            baseline.total.count ? "after" : "before");
    if (ok && format->role == ROLE_CHECK) {
        job->checked = &checked;
        ok = run_gate(job->shown, job->baseline, &session->gating, &checked);
        session->verdict = ok ? checked.verdict : SCFW_VERDICT_UNDECIDED;
    }
    ok = ok && format->write(job);
    job->baseline = NULL;
    job->checked = NULL;
    job->shown->qualifiers = NULL;
    free(checked.findings.at);
    table_clear(&qualifiers);
    view_free(&baseline);
    return ok;
}

static bool write_profile(scfw_session *session, const writer *format, report *job) {
    if (session->resolving.compat && format->format != SCFW_FORMAT_FOLDED)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "--compat prints what Zephyr's script prints, and no other format; leave "
                         "one of them out");
    if (!read_for(session, format, job))
        return false;
    if (format->role != ROLE_PROFILE)
        return write_comparison(session, format, job);
    return fill_view(session, job->shown) &&
           (session->resolving.compat || !format->write || format->write(job));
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
                  .tables = &session->tables,
                  .gating = &session->gating,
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
