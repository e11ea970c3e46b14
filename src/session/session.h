/* The state behind the public interface. */
#ifndef SCFW_SESSION_SESSION_H
#define SCFW_SESSION_SESSION_H

#include "image/catalog.h"
#include "report/report.h"
#include "symbolize/resolver.h"

typedef enum {
    INPUT_ELF,
    INPUT_LOG,
    INPUT_BUFFER_IMAGE,
    INPUT_FOLDED,
    INPUT_PERF,
    INPUT_SAVED
} input_kind;

/* A file is closed while it waits, since there may be thousands. A pipe has to stay open. */
typedef struct {
    char *path;
    input_kind kind;
    source pipe;
} input;

typedef VEC(input) input_list;

struct scfw_session {
    diag log;
    view_options viewing;
    resolve_options resolving;
    table_options tables;
    gate_options gating;
    bool shows_pid, shows_tid;
    uint64_t wanted_dump;
    catalog symbols;
    input_list inputs, baseline_inputs;
    bool reads_stdin;
    profile model, baseline;
    scfw_verdict verdict;
    bool is_read, met_damage, met_unchecked_image;
    uint64_t distinct_stacks;
    text summary;
};

/* Turns an internal result into the public status. */
scfw_status session_status(scfw_session *session, bool ok);
/* Loads symbols at once, and adds any other input to `queue`. */
bool session_add_input(scfw_session *session, const char *path, input_list *queue);
bool session_read_inputs(scfw_session *session);
/* Warns of what is wrong with the profile as a whole, and applies --strict. */
bool session_assess(scfw_session *session);

#endif
