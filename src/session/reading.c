/* Reads the queued inputs: the captures into the profile, and then the baseline. */
#include "session/session.h"

bool session_start_reading(scfw_session *session, unsigned detail) {
    if (session->wants_full_detail)
        detail = EVERY_DETAIL;
    if (session->callback.handler)
        detail |= DETAIL_ADDRESSES | DETAIL_SOURCES;
    session->reading.readers.detail = detail;
    session->phase = SESSION_READING;

    pipeline *stages = &session->stages;
    if (!pipeline_open(stages, &session->symbols, &session->model, session->reading))
        return false;
    if (session->wants_full_detail && !pipeline_add_consumer(stages, history_sink(&session->past)))
        return false;
    if (session->callback.handler)
        return pipeline_add_consumer(stages, callback_sink(&session->callback));
    return true;
}

bool session_require_symbols(scfw_session *session, const input_format *format, const char *name) {
    if (!format->holds_addresses || !catalog_is_empty(&session->symbols))
        return true;
    return diag_fail(&session->log, SCFW_BAD_USAGE,
                     "%s: a dump holds only addresses; give the firmware's ELF file too, "
                     "or --kallsyms or --debug-path",
                     name);
}

static bool read_input(scfw_session *session, waiting_input *waiting, text *live_output) {
    source *in = &waiting->pipe;
    bool is_open = in->name || source_open(in, waiting->path, &session->log);
    bool ok = is_open && intake_read_source(&session->stages, waiting->format, in, live_output);
    source_close(in);
    return ok;
}

static bool read_inputs(scfw_session *session, input_list *inputs, text *live_output) {
    for (size_t i = 0; i < inputs->count; i++)
        if (!read_input(session, &inputs->at[i], live_output))
            return false;
    /* This comes last: a file that was meant as the ELF has the more useful error. */
    for (size_t i = 0; i < inputs->count; i++)
        if (!session_require_symbols(session, inputs->at[i].format, inputs->at[i].path))
            return false;
    return true;
}

static bool read_baseline(scfw_session *session) {
    if (!session->baseline_inputs.count)
        return true;
    pipeline_close(&session->stages);
    if (!pipeline_open(&session->stages, &session->symbols, &session->baseline, session->reading))
        return false;
    return read_inputs(session, &session->baseline_inputs, NULL);
}

static bool read_everything(scfw_session *session, text *live_output) {
    if (!session->inputs.count && !session->is_fed)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "no capture among the files; give the UART log or a saved profile too");
    if (!session_end_feeding(session))
        return false;
    if (!read_inputs(session, &session->inputs, live_output))
        return false;
    if (!read_baseline(session))
        return false;
    return session_assess(session);
}

bool session_finish_reading(scfw_session *session, text *live_output) {
    bool ok = read_everything(session, live_output);
    intake_close(&session->fed);
    pipeline_close(&session->stages);
    session->phase = SESSION_READ;
    return ok;
}

static bool finish(scfw_session *session) {
    if (session->phase == SESSION_PREPARING) {
        session->wants_full_detail = true;
        if (!session_start_reading(session, EVERY_DETAIL))
            return false;
    }
    if (session->phase == SESSION_READING && !session_finish_reading(session, NULL))
        return false;
    return session_apply_strict(session);
}

scfw_status scfw_finish(scfw_session *session) {
    if (!session_enter(session))
        return session_status(session);
    return session_leave(session, finish(session));
}
