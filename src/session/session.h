/* The state behind the public interface. */
#ifndef SCFW_SESSION_SESSION_H
#define SCFW_SESSION_SESSION_H

#include "profile/fingerprints.h"
#include "profile/history.h"
#include "report/report.h"
#include "session/callback.h"
#include "session/intake.h"

/* A file is closed while it waits, since there may be thousands. A pipe has to stay open. */
typedef struct {
    char *path;
    const input_format *format;
    source pipe; /* a file too, while it is read */
    bool is_open;
} waiting_input;

typedef VEC(waiting_input) input_list;

/* What messages call the bytes that come through scfw_feed. */
#define FED_NAME "the fed capture"

typedef enum { SESSION_PREPARING, SESSION_READING, SESSION_READ } session_phase;

struct scfw_session {
    diag log;
    session_phase phase;
    bool is_busy; /* in a call, so that a handler's own call is caught */

    read_options reading;
    bool wants_full_detail;
    time_selection wanted_time;
    bool has_chosen_basis; /* with --by */
    view_options viewing;
    table_options tables;
    gate_options gating;
    path_list source_rules;
    disassembler disassembly;

    catalog symbols;
    input_list inputs, baseline_inputs;
    bool reads_stdin;

    pipeline stages;            /* open in SESSION_READING */
    fingerprinter fingerprints; /* likewise */
    bool is_fed;
    text fed_head;
    intake fed; /* open once the head has shown the format */

    profile model, baseline;
    history past; /* filled in full detail only */
    sample_callback callback;

    scfw_verdict verdict;
    bool has_written;
    uint64_t distinct_stacks; /* in the last output */
    text summary;
};

/* Each public call that can fail runs between these two. If the first gives false, the call does
 * nothing but return session_status. */
bool session_enter(scfw_session *session);
scfw_status session_leave(scfw_session *session, bool ok);
scfw_status session_status(const scfw_session *session);
/* Fails, and says that `what` comes too late, if the reading has started. */
bool session_require_unread(scfw_session *session, const char *what);

/* inputs.c. Loads symbols at once, and adds any other input to `queue`. */
bool session_add_input(scfw_session *session, const char *path, input_list *queue);

/* input_parts.c. Reads the input `first`, and those after it that continue it, up to *end. The
 * caller closes their sources. */
bool session_read_parts(scfw_session *session, input_list *inputs, size_t first, size_t *end,
                        text *live_output);

/* reading.c. `detail` is what the output needs. Consumers can be added to the stages afterwards. */
bool session_start_reading(scfw_session *session, unsigned detail);
/* `live_output` may be NULL; it is as for intake_feed_source. */
bool session_finish_reading(scfw_session *session, text *live_output);
bool session_require_symbols(scfw_session *session, const input_format *format, const char *name);

/* feed.c */
bool session_end_feeding(scfw_session *session);

/* assessment.c. Adds the doubts that only the whole profile shows. */
bool session_assess(scfw_session *session);
bool session_apply_strict(scfw_session *session);
double unknown_frame_percent(stack_quality quality);

#endif
