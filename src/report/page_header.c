#include "report/page_header.h"

#include "report/escape.h"
#include "report/notes.h"

#include <inttypes.h>

static const firmware *firmware_at(const profile *model, id row) {
    return table_key(&model->firmwares, row);
}

static void put_string(text *out, const profile *model, id string) {
    put_xml(out, span_of(string_at(model, string)));
}

static bool has_earlier_namesake(const profile *model, id row) {
    for (id earlier = 0; earlier < row; earlier++)
        if (firmware_at(model, earlier)->name == firmware_at(model, row)->name)
            return true;
    return false;
}

void put_page_title(text *out, const profile *model) {
    text_put(out, "Profile");
    for (id row = 0; row < table_count(&model->firmwares); row++) {
        if (has_earlier_namesake(model, row))
            continue;
        text_put(out, row ? ", " : " of ");
        put_string(out, model, firmware_at(model, row)->name);
    }
}

typedef enum { FIGURE_PLAIN, FIGURE_ALERT } figure_look;

/* The value comes next, and then end_figure. */
static void start_figure(text *out, const char *term, figure_look look) {
    text_format(out, "<div><dt>%s</dt><dd%s>", term,
                look == FIGURE_ALERT ? " class=\"alert\"" : "");
}

static void end_figure(text *out) {
    text_put(out, "</dd></div>\n");
}

static void put_words(text *out, const char *term, const char *words, figure_look look) {
    start_figure(out, term, look);
    text_put(out, words);
    end_figure(out);
}

static void put_count(text *out, const char *term, uint64_t count, figure_look look) {
    start_figure(out, term, look);
    text_number(out, count);
    end_figure(out);
}

static void put_fault_count(text *out, const char *term, uint64_t count) {
    put_count(out, term, count, count ? FIGURE_ALERT : FIGURE_PLAIN);
}

static void put_rate(text *out, const profile *model) {
    if (profile_rate(model) <= 0) {
        put_words(out, "Rate", has_unlike_rates(model) ? "several" : "not recorded", FIGURE_PLAIN);
        return;
    }
    start_figure(out, "Rate", FIGURE_PLAIN);
    put_decimal(out, profile_rate(model), 1);
    text_put(out, " Hz");
    end_figure(out);
}

static void put_weighing(text *out, const flame_tree *tree) {
    if (flame_has_periods(tree))
        put_words(out, "Shares", "weighed by time", FIGURE_PLAIN);
    else if (flame_has_weights(tree))
        put_words(out, "Shares", "weighed by period", FIGURE_PLAIN);
}

static void put_loss(text *out, sample_loss loss) {
    if (!loss.has_uncounted) {
        put_fault_count(out, "Lost", loss.counted);
        return;
    }
    start_figure(out, "Lost", FIGURE_ALERT);
    if (loss.counted)
        text_format(out, "at least %" PRIu64, loss.counted);
    else
        text_put(out, "unknown");
    end_figure(out);
}

/* Whether a path has frames of each kind. */
typedef struct {
    bool is_unknown, is_truncated;
} path_faults;

static path_faults faults_of(const view *shown, const call_path *path) {
    path_faults faults = {0};
    for (size_t i = 0; i < path->depth; i++) {
        if (!label_at(shown, path->labels[i])->is_unknown)
            continue;
        if (strcmp(label_text(shown, path->labels[i]), TRUNCATED_FRAME_NAME) == 0)
            faults.is_truncated = true;
        else
            faults.is_unknown = true;
    }
    return faults;
}

/* Like the count of samples, these are of what the filters keep. */
static void put_stack_faults(text *out, const view *shown) {
    uint64_t unknown = 0;
    uint64_t truncated = 0;
    for (id i = 0; i < table_count(&shown->paths); i++) {
        call_path path = path_at(shown, i);
        path_faults faults = faults_of(shown, &path);
        if (faults.is_unknown)
            unknown += path.total.count;
        if (faults.is_truncated)
            truncated += path.total.count;
    }
    put_fault_count(out, "Unknown", unknown);
    put_fault_count(out, "Truncated", truncated);
}

/* Only recordings with time have these figures. */
static void put_timing(text *out, sampler_timing timing) {
    const double nanoseconds_in_a_microsecond = 1000;
    if (!timing.recorded_ns)
        return;
    start_figure(out, "Profiler's overhead", FIGURE_PLAIN);
    put_decimal(out, overhead_percent(timing), 1);
    text_char(out, '%');
    end_figure(out);
    if (!timing.longest_delay_ns)
        return;
    start_figure(out, "Interrupts masked", FIGURE_PLAIN);
    text_format(out, "for up to %.0f us",
                (double)timing.longest_delay_ns / nanoseconds_in_a_microsecond);
    end_figure(out);
}

static void put_identity(text *out, const profile *model, const firmware *listed) {
    bool has_build_id = listed->build_id != NO_ID;
    text_format(out, "<div><dt>%s of ", has_build_id ? "Build id" : "Code checksum");
    put_string(out, model, listed->name);
    text_put(out, "</dt><dd class=\"identity\">");
    put_string(out, model, has_build_id ? listed->build_id : listed->checksum);
    end_figure(out);
}

static void put_identities(text *out, const report *job) {
    const profile *model = job->model;
    if (doubts_occurrences(job->doubts, DOUBT_FORCED_ELF))
        put_words(out, "ELF", "does not match", FIGURE_ALERT);
    else if (doubts_occurrences(job->doubts, DOUBT_DOUBTFUL_ELF))
        put_words(out, "ELF", "may not match", FIGURE_ALERT);
    bool is_identified = false;
    for (id row = 0; row < table_count(&model->firmwares); row++) {
        const firmware *listed = firmware_at(model, row);
        if (listed->build_id == NO_ID && listed->checksum == NO_ID)
            continue;
        put_identity(out, model, listed);
        is_identified = true;
    }
    if (!is_identified)
        put_words(out, "Firmware identity", "not recorded", FIGURE_PLAIN);
}

void put_page_figures(text *out, const report *job, const flame_tree *tree) {
    put_count(out, "Samples", job->shown->total.count, FIGURE_PLAIN);
    put_rate(out, job->model);
    put_weighing(out, tree);
    put_loss(out, loss_of(job->shown));
    put_stack_faults(out, job->shown);
    put_timing(out, job->model->timing);
    put_identities(out, job);
}

static void put_note(text *out, const note *shown) {
    text_format(out, "<li class=\"%s\"><strong>%s:</strong> ", note_class(shown->level),
                note_heading(shown->level));
    put_xml(out, text_span(&shown->cause));
    text_put(out, ". <span class=\"remedy\">Remedy: ");
    put_xml(out, span_of(shown->remedy));
    text_put(out, ".</span></li>\n");
}

bool put_page_notes(text *out, const report *job) {
    note_list notes = {0};
    bool ok = collect_notes(job, &notes);
    for (size_t i = 0; i < notes.count; i++)
        put_note(out, &notes.at[i]);
    free_notes(&notes);
    return ok;
}
