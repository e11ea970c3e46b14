#include "session/session.h"

const char *scfw_version(void) {
    return SCFW_VERSION;
}

scfw_session *scfw_session_new(void) {
    scfw_session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->symbols.log = &session->log;
    session->model = session->baseline = profile_empty(&session->log);
    session->gating = (gate_options){.confidence = 0.95, .tolerance = 0.02, .detect = 0.10};
    return session;
}

static void free_inputs(input_list *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        source_close(&inputs->at[i].pipe);
        free(inputs->at[i].path);
    }
    free(inputs->at);
}

void scfw_session_free(scfw_session *session) {
    if (!session)
        return;
    view_options *viewing = &session->viewing;
    pattern_list *patterns[] = {&viewing->focus,          &viewing->ignore,
                                &viewing->threads,        &viewing->idle,
                                &session->tables.callers, &session->tables.callees};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        patterns_free(patterns[i]);
    free_inputs(&session->inputs);
    free_inputs(&session->baseline_inputs);
    budgets_free(&session->gating.budgets);
    profile_free(&session->baseline);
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

scfw_verdict scfw_last_verdict(const scfw_session *session) {
    return session->verdict;
}
