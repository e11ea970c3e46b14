/* From a session to one output: reads the inputs if need be, builds the views, calls the writer. */
#include "session/session.h"

#include "profile/filter_doubts.h"

/* An output with an entry for each sample, as a consumer of the stream. */
typedef struct {
    sample_writer *write;
    const report *job;
    joined_clock clock;
} sample_output;

static bool write_batch(void *self, sample_batch batch) {
    sample_output *output = self;
    for (size_t i = 0; i < batch.count; i++) {
        sample named = batch.samples[i];
        if (!joined_clock_apply(&output->clock, batch, &named))
            return false;
        if (!output->write(output->job, &named))
            return false;
    }
    return true;
}

static bool end_dump(void *self, const dump_info *dump) {
    sample_output *output = self;
    joined_clock_end_dump(&output->clock, dump);
    return true;
}

/* Each sample is written as it is read, so such an output needs no memory for them. */
static bool read_while_writing(scfw_session *session, unsigned detail, const sample_sink *output,
                               text *out) {
    session->reading.readers.wants_single_samples = output && !session->wants_full_detail;
    if (!session_start_reading(session, detail))
        return false;
    if (output && !pipeline_add_consumer(&session->stages, *output))
        return false;
    if (!session_finish_reading(session, output ? out : NULL))
        return false;
    return session_apply_strict(session);
}

/* Replays the samples into `output`, if there is one. */
static bool use_what_was_read(scfw_session *session, unsigned detail, const sample_sink *output) {
    if (session->phase == SESSION_READING && !session_finish_reading(session, NULL))
        return false;
    bool lacks_detail = (detail & ~(session->reading.readers.detail | DETAIL_TIMES)) != 0;
    if (lacks_detail || (output && !session->wants_full_detail))
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "the captures were read for another format, in less detail than this one "
                         "needs; set SCFW_OPTION_FULL_DETAIL first, or use a new session");
    if (!session_apply_strict(session))
        return false;
    return output ? history_replay(&session->past, output) : true;
}

/* Leaves the profile read. An output of single samples is then written already. */
static bool read_for(scfw_session *session, const writer *format, const report *job) {
    sample_output samples = {.write = session->reading.compat ? write_compat_sample
                                                              : format->write_sample,
                             .job = job,
                             .clock = joined_clock_new()};
    sample_sink sink = {.self = &samples, .take = write_batch, .end_dump = end_dump};
    const sample_sink *output = samples.write ? &sink : NULL;
    unsigned detail = format->detail;
    if (session->viewing.inlines || session->viewing.lines)
        detail |= DETAIL_SOURCES;
    /* An address leads to the folder that the compiler ran in. */
    if (session->tables.shows_source && format->format == SCFW_FORMAT_HTML)
        detail |= DETAIL_SOURCES | DETAIL_ADDRESSES;
    bool ok = session->phase == SESSION_PREPARING
                  ? read_while_writing(session, detail | format->optional_detail, output, job->out)
                  : use_what_was_read(session, detail, output);
    joined_clock_free(&samples.clock);
    return ok;
}

/* All that one output is made from, and that has to be freed afterwards. */
typedef struct {
    text out;
    view shown, baseline;
    table qualifiers;
    doubt_list doubts, baseline_doubts;
    gate_result checked;
    source_finder sources;
    script_progress script;
    report job;
} output_parts;

static bool require_chosen_cpus(const view *shown, const char *whose) {
    const view_options *options = shown->options;
    if (shown->model->iterates_on_several_cpus && (options->cpus.count || options->by_cpu))
        return diag_fail(
            shown->model->log, SCFW_BAD_USAGE,
            "in %s, --per matches marks of several CPUs, which one CPU's time cannot be "
            "divided by; give each CPU's marks a name of their own",
            whose);
    if (options->cpus.count)
        return require_cpus(shown->model, &options->cpus, "--cpu", whose);
    if (options->by_cpu)
        return require_cpus(shown->model, &options->cpus, "--by-cpu", whose);
    return true;
}

static bool fill_shown_view(scfw_session *session, output_parts *parts) {
    if (!require_chosen_cpus(&parts->shown, "the input"))
        return false;
    if (!view_fill(&parts->shown))
        return false;
    session->has_written = true;
    session->distinct_stacks = table_count(&parts->shown.paths);
    if (session->model.total.count && !parts->shown.total.count)
        diag_warn(&session->log, "the filters leave no samples; check --focus, --ignore and "
                                 "--thread (Zephyr's own dumps name no threads)");
    return doubts_of_view(&parts->shown, &parts->doubts);
}

static bool fill_baseline_view(scfw_session *session, output_parts *parts) {
    if (!session->baseline_inputs.count)
        return true;
    if (!require_chosen_cpus(&parts->baseline, "the baseline"))
        return false;
    parts->job.baseline = &parts->baseline;
    parts->baseline.qualifiers = &parts->qualifiers;
    parts->shown.qualifiers = &parts->qualifiers;
    if (!agree_on_labels(&session->baseline, &session->model, &parts->qualifiers))
        return false;
    if (!view_fill(&parts->baseline))
        return false;
    return doubts_of_view(&parts->baseline, &parts->baseline_doubts);
}

static bool require_both_sides(scfw_session *session, const output_parts *parts) {
    if (parts->baseline.total.count && parts->shown.total.count)
        return true;
    return diag_fail(
        &session->log, SCFW_BAD_INPUT,
        "the profile %s has no samples, so it has no shares to compare; record it again",
        parts->baseline.total.count ? "after" : "before");
}

static bool run_check(scfw_session *session, output_parts *parts) {
    session->gating.accepts_forced_elf = session->reading.readers.force;
    if (!run_gate(&parts->shown, parts->job.baseline, &session->gating, &parts->checked))
        return false;
    parts->job.checked = &parts->checked;
    session->verdict = parts->checked.verdict;
    return true;
}

/* Unlike rates have a warning of their own. */
static bool has_slowed_down(const view *shown) {
    return is_slowed(shown->total) && !has_unlike_rates(shown->model);
}

static bool write_profile(scfw_session *session, const writer *format, output_parts *parts) {
    if (session->reading.compat && format->format != SCFW_FORMAT_FOLDED)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "--compat prints what Zephyr's script prints, and no other format; leave "
                         "one of them out");
    if (!read_for(session, format, &parts->job))
        return false;
    if (format->role != ROLE_PROFILE && !fill_baseline_view(session, parts))
        return false;
    if (!fill_shown_view(session, parts))
        return false;
    if (format->role == ROLE_DIFF && !require_both_sides(session, parts))
        return false;
    if (format->role == ROLE_CHECK && !run_check(session, parts))
        return false;
    if (format->format == SCFW_FORMAT_SCRIPT && has_slowed_down(&parts->shown))
        diag_warn(
            &session->log,
            "the sampler slowed down, so other tools will count more samples in this text than "
            "were taken, or show wrong shares where it has no times; a .cbor file keeps both");
    bool was_written_while_reading = session->reading.compat || format->write_sample;
    return was_written_while_reading ? true : format->write(&parts->job);
}

static bool write_examination(scfw_session *session, const report *job) {
    if (session->inputs.count)
        return diag_fail(
            &session->log, SCFW_BAD_INPUT,
            "%s: not an ELF file; give the firmware's ELF, such as build/zephyr/zephyr.elf",
            session->inputs.at[0].path);
    return write_doctor(job);
}

static void init_parts(output_parts *parts, scfw_session *session, unsigned style) {
    *parts = (output_parts){.shown = view_empty(&session->model, &session->viewing, style),
                            .baseline = view_empty(&session->baseline, &session->viewing, style)};
    parts->sources = source_finder_new(&session->model, &session->symbols, &session->source_rules);
    parts->job = (report){.model = &session->model,
                          .shown = &parts->shown,
                          .doubts = &parts->doubts,
                          .baseline_doubts = &parts->baseline_doubts,
                          .images = &session->symbols.given,
                          .sources = &parts->sources,
                          .script = &parts->script,
                          .disassembly = &session->disassembly,
                          .is_forced = session->reading.readers.force,
                          .tables = &session->tables,
                          .gating = &session->gating,
                          .out = &parts->out,
                          .log = &session->log};
}

static void free_parts(output_parts *parts) {
    free(parts->checked.findings.at);
    table_clear(&parts->script.threads);
    source_finder_free(&parts->sources);
    doubts_free(&parts->doubts);
    doubts_free(&parts->baseline_doubts);
    table_clear(&parts->qualifiers);
    view_free(&parts->baseline);
    view_free(&parts->shown);
    free(parts->out.at);
}

static bool write_output(scfw_session *session, scfw_format format, scfw_write_fn write,
                         void *context) {
    const writer *chosen = writer_of(format);
    if (!chosen)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "there is no format number %d in libscfw %s", (int)format, SCFW_VERSION);
    if (!write)
        return diag_fail(&session->log, SCFW_BAD_USAGE,
                         "scfw_write was given no write function; give one, or call scfw_finish to "
                         "read without an output");
    output_parts parts;
    init_parts(&parts, session, chosen->style);
    parts.out = (text){.sink = write, .sink_context = context};
    bool ok = format == SCFW_FORMAT_DOCTOR ? write_examination(session, &parts.job)
                                           : write_profile(session, chosen, &parts);
    if (ok)
        ok = text_flush(&parts.out);
    if (parts.out.sink_refused)
        diag_fail(&session->log, SCFW_WRITE_FAILED, "the output could not be written");
    free_parts(&parts);
    return ok;
}

scfw_status scfw_write(scfw_session *session, scfw_format format, scfw_write_fn write,
                       void *context) {
    if (!session_enter(session))
        return session_status(session);
    return session_leave(session, write_output(session, format, write, context));
}
