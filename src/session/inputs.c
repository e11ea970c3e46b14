/* Queues the inputs, and hands each to its reader. */
#include "session/recognise.h"

#include "capture/log/log.h"
#include "capture/printbuf/buffer_image.h"
#include "import/folded.h"
#include "import/perf_text.h"
#include "import/saved.h"
#include "symbolize/perf_symbols.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool parse_offset(span chars, uint64_t *offset) {
    bool is_negative = span_take(&chars, "-");
    span_take(&chars, "+");
    bool is_hexadecimal = span_starts(chars, "0x") || span_starts(chars, "0X");
    if (!(is_hexadecimal ? span_take_hex(&chars, offset) : span_take_decimal(&chars, offset)) ||
        chars.size)
        return false;
    if (is_negative)
        *offset = -*offset;
    return true;
}

static bool enqueue(input_list *queue, source *in, const char *path, input_kind kind) {
    input waiting = {strdup(path), kind, {0}};
    if (!in->seekable || !strcmp(path, "-")) {
        waiting.pipe = *in;
        *in = (source){0};
    }
    if (waiting.path && VEC_PUSH(queue, waiting))
        return true;
    source_close(&waiting.pipe);
    free(waiting.path);
    return false;
}

static bool add_file(scfw_session *session, const char *path, const uint64_t *offset,
                     input_list *queue) {
    struct stat status;
    if (!strcmp(path, "-") && session->reads_stdin)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "standard input can be read only once; give - once");
    session->reads_stdin |= !strcmp(path, "-");
    if (!offset && strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return catalog_add_build_directory(&session->symbols, path);
    source in;
    input_kind kind;
    bool ok = source_open(&in, path, &session->log) && recognise_input(&in, &kind);
    if (ok && offset && kind != INPUT_ELF)
        ok = diag_fail(&session->log, SCFW_BAD_USAGE,
                       "%s: only an ELF file takes an @OFFSET; leave it out", path);
    ok = ok && (kind == INPUT_ELF ? catalog_add_elf(&session->symbols, &in, offset)
                                  : enqueue(queue, &in, path, kind));
    source_close(&in);
    return ok;
}

bool session_add_input(scfw_session *session, const char *path, input_list *queue) {
    const char *at = strrchr(path, '@');
    if (!at || access(path, F_OK) == 0)
        return add_file(session, path, NULL, queue);
    char *file = strndup(path, (size_t)(at - path));
    uint64_t offset;
    bool ok = file != NULL;
    if (ok && parse_offset(span_of(at + 1), &offset))
        ok = add_file(session, file, &offset, queue);
    else if (ok && access(file, F_OK) == 0)
        ok = diag_fail(&session->log, SCFW_BAD_USAGE,
                       "%s: \"%s\" is no offset; write it as in %s@0x8000", path, at + 1, file);
    else
        ok = ok && add_file(session, path, NULL, queue);
    free(file);
    return ok;
}

scfw_status scfw_add_input(scfw_session *session, const char *path) {
    if (session->is_read)
        diag_fail(&session->log, SCFW_BAD_USAGE,
                  "%s: the inputs have been read already; add it before scfw_write", path);
    return session_status(session, session->log.status == SCFW_OK &&
                                       session_add_input(session, path, &session->inputs));
}

static bool holds_dumps(input_kind kind) {
    return kind == INPUT_LOG || kind == INPUT_BUFFER_IMAGE;
}

static bool read_dumps(scfw_session *session, resolver *resolving, source *in, input_kind kind) {
    capture reading = {.file = in->name,
                       .log = &session->log,
                       .sink = &resolving->sink,
                       .wanted = session->wanted_dump};
    if (!(kind == INPUT_LOG ? read_log(in, &reading) : read_buffer_image(in, &reading)))
        return false;
    if (reading.wanted > reading.dump_count)
        return diag_fail(&session->log, SCFW_BAD_INPUT,
                         "%s: holds %" PRIu64 " dump%s, so there is no dump %" PRIu64
                         "; choose a lower number, or --dump last",
                         in->name, reading.dump_count, plural(reading.dump_count), reading.wanted);
    resolving->model->health.lost_samples += reading.stray_samples;
    return judge_end_file(&resolving->court, in->name);
}

static bool read_perf(scfw_session *session, line_reader *lines, profile *model) {
    perf_symbols names = perf_symbols_new(&session->symbols);
    perf_options options = {session->shows_pid, session->shows_tid,
                            (session->resolving.detail & DETAIL_ADDRESSES) != 0,
                            perf_symbols_rename, &names};
    bool ok = read_perf_text(lines, &options, model) &&
              perf_symbols_judge(&names, lines->in->name, session->resolving.force);
    perf_symbols_free(&names);
    return ok;
}

static bool read_source(scfw_session *session, resolver *resolving, source *in, input_kind kind) {
    if (holds_dumps(kind))
        return read_dumps(session, resolving, in, kind);
    if (kind == INPUT_SAVED)
        return read_saved_profile(in, resolving->model);
    source_forget(in);
    line_reader lines;
    bool ok =
        lines_open(&lines, in) && (kind == INPUT_PERF ? read_perf(session, &lines, resolving->model)
                                                      : read_folded(&lines, resolving->model));
    lines_close(&lines);
    return ok;
}

static bool read_input(scfw_session *session, resolver *resolving, input *waiting) {
    source *in = &waiting->pipe;
    bool ok = (in->name || source_open(in, waiting->path, &session->log)) &&
              read_source(session, resolving, in, waiting->kind);
    source_close(in);
    return ok;
}

/* This comes last: a file that was meant as the ELF has the more useful error. */
static bool require_symbols(scfw_session *session, const input_list *inputs) {
    for (size_t i = 0; catalog_is_empty(&session->symbols) && i < inputs->count; i++)
        if (holds_dumps(inputs->at[i].kind))
            return diag_fail(&session->log, SCFW_BAD_USAGE,
                             "%s: a dump holds only addresses; give the firmware's ELF file too, "
                             "or --kallsyms or --debug-path",
                             inputs->at[i].path);
    return true;
}

static bool read_all(scfw_session *session, input_list *inputs, profile *model) {
    resolver resolving;
    bool ok = resolver_init(&resolving, &session->symbols, model, session->resolving);
    for (size_t i = 0; ok && i < inputs->count; i++)
        ok = read_input(session, &resolving, &inputs->at[i]);
    session->met_damage |= resolving.met_damage;
    session->met_unchecked_image |= resolving.met_unchecked_image;
    resolver_free(&resolving);
    return ok && require_symbols(session, inputs);
}

bool session_read_inputs(scfw_session *session) {
    if (!session->inputs.count)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "no capture among the files; give the UART log or a saved profile too");
    return read_all(session, &session->inputs, &session->model) &&
           (!session->baseline_inputs.count ||
            read_all(session, &session->baseline_inputs, &session->baseline));
}
