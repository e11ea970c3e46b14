#include "profile/time_filter.h"

#include "base/duration.h"
#include "profile/filter_doubts.h"

#include <inttypes.h>

/* Before its first mark a recording is in no phase. After a gap, any may have begun. */
typedef enum { PHASE_OTHER, PHASE_WANTED, PHASE_UNKNOWN } phase;

typedef struct {
    phase current;
    bool has_iterations;
    uint64_t cpu_bit; /* 0 until a sample is kept */
} recording_note;

/* A set of CPUs is a word. Those beyond its bits share them, which at worst raises a doubt. */
static uint64_t bit_of_cpu(uint32_t cpu) {
    enum { BITS = 64 };
    return (uint64_t)1 << (cpu % BITS);
}

typedef struct {
    bool starts_wanted_phase, starts_iteration;
} mark_meaning;

static const char *first_option_of(const time_selection *wanted) {
    if (wanted->has_from)
        return "--from";
    if (wanted->has_to)
        return "--to";
    return wanted->phases.count ? "--phase" : "--per";
}

bool refuse_time_selection(const time_selection *wanted, diag *log, const char *file,
                           const char *reason) {
    return diag_fail(log, SCFW_BAD_USAGE, "%s: %s cannot apply, since %s", file,
                     first_option_of(wanted), reason);
}

static bool is_in_span(const time_selection *wanted, uint64_t time_ns) {
    return time_ns >= wanted->from_ns && (!wanted->has_to || time_ns < wanted->to_ns);
}

/* NULL when memory runs out. */
static const mark_meaning *meaning_of(time_filter *filter, const char *name) {
    id known_marks = table_count(&filter->marks);
    mark_meaning *meaning = table_put(&filter->marks, name, strlen(name));
    if (meaning && table_count(&filter->marks) > known_marks) {
        meaning->starts_wanted_phase = patterns_match(&filter->wanted->phases, name);
        meaning->starts_iteration = patterns_match(&filter->wanted->per, name);
    }
    return meaning;
}

static bool pass_mark(time_filter *filter, const stream_event *mark, recording_note *note) {
    const mark_meaning *meaning = meaning_of(filter, mark->mark);
    if (!meaning)
        return false;
    note->current = meaning->starts_wanted_phase ? PHASE_WANTED : PHASE_OTHER;
    if (meaning->starts_wanted_phase)
        filter->has_met_phase = true;
    if (meaning->starts_iteration && is_in_span(filter->wanted, mark->time_ns)) {
        filter->iterations += 1 + mark->repeats;
        note->has_iterations = true;
    }
    return true;
}

/* `next_sample` is its place among the samples that are kept. */
static bool pass_event(time_filter *filter, stream_event passed, size_t next_sample,
                       recording_note *note) {
    const time_selection *wanted = filter->wanted;
    if (passed.mark && !pass_mark(filter, &passed, note))
        return false;
    if (!passed.mark)
        note->current = PHASE_UNKNOWN;
    bool covers_start =
        passed.time_ns < wanted->from_ns && wanted->from_ns - passed.time_ns < passed.length_ns;
    if (!is_in_span(wanted, passed.time_ns) && !covers_start)
        return true;
    if (!passed.mark)
        filter->lost_marks++;
    passed.next_sample = next_sample;
    return VEC_PUSH(&filter->kept_events, passed);
}

/* Of `count` instants, `step` apart and ending at `last`, how many come at `limit` or later. */
static uint64_t instants_from(uint64_t limit, uint64_t last, uint64_t step, uint64_t count) {
    return last < limit ? 0 : MIN((last - limit) / step + 1, count);
}

/* A long sleep is one entry for many samples, and may lie across either end of the span. */
static void cut_to_span(const time_selection *wanted, uint64_t time_ns, sample *named) {
    uint64_t count = named->amount.count;
    uint64_t step = count > 1 ? named->period_ns / count : 0;
    if (!step) {
        if (!is_in_span(wanted, time_ns))
            named->amount.count = 0;
        return;
    }
    uint64_t too_late = wanted->has_to ? instants_from(wanted->to_ns, time_ns, step, count) : 0;
    uint64_t kept = instants_from(wanted->from_ns, time_ns, step, count) - too_late;
    named->amount = (tally){.count = kept, .weight = named->amount.weight / count * kept};
    named->period_ns = step * kept;
    named->time_ns -= step * too_late;
}

/* Sets the sample's count to 0 if it is left out. */
static bool judge_sample(time_filter *filter, sample_batch batch, sample *named, phase current) {
    const time_selection *wanted = filter->wanted;
    if (named->time_ns == NO_TIME)
        return refuse_time_selection(wanted, filter->model->log, filter->file,
                                     "its samples have no times; compact recordings with a clock "
                                     "rate have them, and so has perf text with the field time");
    uint64_t time_ns = time_since_start(batch, named);
    filter->latest_ns = MAX(filter->latest_ns, time_ns);
    filter->samples_seen += named->amount.count;
    cut_to_span(wanted, time_ns, named);
    if (wanted->phases.count && current != PHASE_WANTED) {
        if (current == PHASE_UNKNOWN)
            filter->samples_of_unknown_phase += named->amount.count;
        named->amount.count = 0;
    }
    filter->samples_kept += named->amount.count;
    return true;
}

/* How far a batch has been worked through. */
typedef struct {
    size_t events_passed;
    size_t samples_kept;
} batch_progress;

static bool pass_events_before(time_filter *filter, sample_batch batch, size_t sample_index,
                               batch_progress *done, recording_note *note) {
    while (done->events_passed < batch.event_count) {
        stream_event next = batch.events[done->events_passed];
        if (next.next_sample > sample_index)
            return true;
        if (!pass_event(filter, next, done->samples_kept, note))
            return false;
        done->events_passed++;
    }
    return true;
}

static bool take_batch(void *self, sample_batch batch) {
    time_filter *filter = self;
    recording_note *note = dump_note_get(&filter->recordings, batch.dump, sizeof *note);
    if (!note)
        return false;
    filter->kept_events.count = 0;
    batch_progress done = {0};
    for (size_t i = 0; i < batch.count; i++) {
        if (!pass_events_before(filter, batch, i, &done, note))
            return false;
        if (!judge_sample(filter, batch, &batch.samples[i], note->current))
            return false;
        if (!batch.samples[i].amount.count)
            continue;
        batch.samples[done.samples_kept] = batch.samples[i];
        done.samples_kept++;
    }
    /* Those after the last sample. */
    if (!pass_events_before(filter, batch, SIZE_MAX, &done, note))
        return false;
    if (done.samples_kept)
        note->cpu_bit = bit_of_cpu(batch.samples->cpu);
    batch.count = done.samples_kept;
    batch.events = filter->kept_events.at;
    batch.event_count = filter->kept_events.count;
    return sink_take(&filter->next, batch);
}

static bool begin_dump(void *self, dump_info *dump) {
    const time_filter *filter = self;
    return sink_begin_dump(&filter->next, dump);
}

static bool end_dump(void *self, const dump_info *dump) {
    time_filter *filter = self;
    if (dump->has_estimated_times)
        filter->has_estimates = true;
    const recording_note *note = dump_note_find(&filter->recordings, dump);
    if (note && note->has_iterations)
        filter->cpus_with_iterations |= note->cpu_bit;
    else if (note)
        filter->cpus_without_iterations |= note->cpu_bit;
    dump_note_remove(&filter->recordings, dump);
    return sink_end_dump(&filter->next, dump);
}

sample_sink time_filter_sink(time_filter *filter) {
    filter->marks = TABLE_OF(mark_meaning);
    return (sample_sink){
        .self = filter, .begin_dump = begin_dump, .take = take_batch, .end_dump = end_dump};
}

static bool refuse_without_mark(const time_filter *filter, const char *option) {
    enum { LISTED_MARKS = 8 };
    diag *log = filter->model->log;
    id count = table_count(&filter->marks);
    if (!count)
        return diag_fail(log, SCFW_BAD_USAGE,
                         "%s: %s needs marks, and there are none; call scfw_mark in the firmware "
                         "while it records",
                         filter->file, option);
    text names = {0};
    for (id i = 0; i < MIN(count, LISTED_MARKS); i++)
        text_format(&names, "%s%s", i ? ", " : "", (const char *)table_key(&filter->marks, i));
    diag_fail(log, SCFW_BAD_USAGE,
              "%s: %s matches no mark in the time that is kept; the marks are %s%s", filter->file,
              option, text_string(&names), count > LISTED_MARKS ? " and more" : "");
    free(names.at);
    return false;
}

static void put_instant(text *out, const char *option, uint64_t time_ns) {
    duration time = readable_duration((double)time_ns / NANOSECONDS_IN_A_SECOND);
    text_format(out, "%s %.9g%s ", option, time.number, time.unit->name);
}

static bool note_options(const time_filter *filter) {
    const time_selection *wanted = filter->wanted;
    text *options = &filter->model->time_options;
    if (wanted->has_from)
        put_instant(options, "--from", wanted->from_ns);
    if (wanted->has_to)
        put_instant(options, "--to", wanted->to_ns);
    patterns_describe(options, "--phase", &wanted->phases);
    return !options->failed;
}

/* Quiet, since the user has just asked for it. */
static bool doubt_left_out_time(const time_filter *filter) {
    doubt found = {.kind = DOUBT_TIME_SPAN,
                   .samples = filter->samples_seen - filter->samples_kept,
                   .is_quiet = true};
    if (!note_options(filter))
        return false;
    return doubt_left_out(&filter->model->doubts, found, &filter->model->time_options,
                          filter->samples_seen);
}

static bool doubt_marks(const time_filter *filter) {
    doubt_list *doubts = &filter->model->doubts;
    doubt unplaced = {.kind = DOUBT_UNKNOWN_PHASE, .samples = filter->samples_of_unknown_phase};
    if (unplaced.samples &&
        !doubts_add(doubts, unplaced,
                    "marks may have been lost, so the phase of %" PRIu64 " sample%s is not known",
                    unplaced.samples, plural(unplaced.samples)))
        return false;
    if (filter->cpus_with_iterations & filter->cpus_without_iterations)
        return doubts_add(doubts,
                          (doubt){.kind = DOUBT_LOST_MARKS, .remedy = "leave that recording out"},
                          "a recording has no mark for --per, so its time is charged to the "
                          "iterations of the others");
    if (!filter->wanted->per.count || !filter->lost_marks)
        return true;
    return doubts_add(doubts, (doubt){.kind = DOUBT_LOST_MARKS},
                      "marks may have been lost, so there may be more iterations than the %" PRIu64
                      " that --per divides by",
                      filter->iterations);
}

static bool doubt_estimates(const time_filter *filter) {
    if (!filter->has_estimates)
        return true;
    return doubts_add(&filter->model->doubts, (doubt){.kind = DOUBT_ESTIMATED_TIMES},
                      "a recording of version 1 has no times, so they are estimated from the "
                      "samples' order and rate");
}

bool time_filter_finish(time_filter *filter) {
    const time_selection *wanted = filter->wanted;
    if (wanted->phases.count && !filter->has_met_phase)
        return refuse_without_mark(filter, "--phase");
    if (wanted->per.count && !filter->iterations)
        return refuse_without_mark(filter, "--per");
    filter->model->iterations = filter->iterations;
    filter->model->iterates_on_several_cpus =
        __builtin_popcountll(filter->cpus_with_iterations) > 1;
    if (filter->samples_seen && !filter->samples_kept)
        diag_warn(filter->model->log,
                  "no sample lies in the span or the phase; the input's last one came %.3f s "
                  "after its recording's start",
                  (double)filter->latest_ns / NANOSECONDS_IN_A_SECOND);
    if (!doubt_left_out_time(filter) || !doubt_marks(filter))
        return false;
    return doubt_estimates(filter);
}

void time_filter_free(time_filter *filter) {
    dump_notes_free(&filter->recordings);
    table_clear(&filter->marks);
    free(filter->kept_events.at);
}
