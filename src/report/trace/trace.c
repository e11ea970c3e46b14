/* Chrome's trace events: a process for each CPU, with a lane for its marks and one for each thread.
 * Perfetto and the Firefox Profiler draw different kinds of events, so a lane has both. */
#include "report/trace/events.h"

#include "profile/shares.h"
#include "report/escape.h"
#include "report/health.h"

#include <inttypes.h>
#include <stdio.h>

/* Process 0 is the idle task to Perfetto, so ours count from 1. Threads count on from the last
 * process, since a thread with a process's id is taken for its main thread. */
typedef struct {
    trace_writer trace;
    lane_set set;
    table cpus; /* their numbers, in the order of their process ids */
    uint64_t last_tid;
} trace_layout;

static bool require_times(const report *job) {
    const profile *model = job->model;
    if (model->has_untimed_samples)
        return diag_fail(job->log, SCFW_BAD_USAGE,
                         "a trace needs the time of each sample, and %s none; compact recordings "
                         "and perf text have times, as have profiles saved from them. For others "
                         "use --format speedscope",
                         model->times.tracks.count ? "some of these have" : "these have");
    if (model->total.count && !model->times.tracks.count)
        return diag_fail(job->log, SCFW_BAD_USAGE,
                         "the captures were read for another format, without the times that a "
                         "trace needs; set SCFW_OPTION_FULL_DETAIL first, or use a new session");
    return true;
}

static void put_metadata(trace_writer *trace, trace_thread thread, const char *kind,
                         const char *name) {
    begin_event(trace, thread, 'M', kind, 0);
    text_put(trace->job->out, ",\"args\":{\"name\":");
    put_json_string(trace->job->out, name);
    text_put(trace->job->out, "}}");
}

/* A view that merges CPUs has only one. */
static uint32_t cpu_in_view(const view *shown, id cpu) {
    return cpu == NO_ID || !shown->has_several_cpus ? 0 : cpu;
}

static bool list_cpus(trace_layout *layout, const thread_list *cpus) {
    const view *shown = layout->trace.job->shown;
    for (size_t i = 0; i < cpus->count; i++) {
        uint32_t cpu = cpu_in_view(shown, cpus->at[i].cpu);
        if (table_add(&layout->cpus, &cpu, sizeof cpu) == NO_ID)
            return false;
    }
    /* Without samples there may still be marks and doubts. */
    const uint32_t first = 0;
    return cpus->count || table_add(&layout->cpus, &first, sizeof first) != NO_ID;
}

static trace_thread add_thread(trace_layout *layout, uint64_t pid, const char *name) {
    layout->last_tid++;
    trace_thread thread = {.pid = pid, .tid = layout->last_tid};
    put_metadata(&layout->trace, thread, "thread_name", name);
    return thread;
}

static void put_instant(trace_writer *trace, trace_thread thread, const char *name,
                        uint64_t time_ns, const char *category) {
    begin_named_event(trace, thread, 'I', name, time_ns, category);
    text_put(trace->job->out, ",\"s\":\"t\"}");
}

static void put_track_events(trace_writer *trace, trace_thread thread, const track *timed,
                             uint64_t start_ns) {
    if (start_ns)
        put_instant(trace, thread, "[next recording]", start_ns, "gap");
    for (size_t i = 0; i < timed->events.count; i++) {
        const timeline_event *happened = &timed->events.at[i];
        uint64_t time_ns = start_ns + happened->time_ns;
        if (happened->mark != NO_ID) {
            put_instant(trace, thread, string_at(trace->job->model, happened->mark), time_ns,
                        "mark");
        } else if (!happened->length_ns) {
            put_instant(trace, thread, "[marks lost]", time_ns, "gap");
        } else {
            begin_named_event(trace, thread, 'X', "[samples lost]", time_ns, "gap");
            end_slice(trace, time_ns, time_ns + happened->length_ns);
        }
    }
}

static void put_marks(trace_layout *layout, uint64_t pid, uint32_t cpu) {
    const report *job = layout->trace.job;
    const timeline *times = &job->model->times;
    trace_thread thread = {0};
    for (size_t i = 0; i < times->tracks.count; i++) {
        const track *timed = &times->tracks.at[i];
        uint64_t start_ns = layout->set.track_starts.at[i];
        if (cpu_in_view(job->shown, timed->cpu) != cpu || (!timed->events.count && !start_ns))
            continue;
        if (!thread.tid)
            thread = add_thread(layout, pid, "[marks and gaps]");
        put_track_events(&layout->trace, thread, timed, start_ns);
    }
}

static bool put_threads(trace_layout *layout, uint64_t pid, uint32_t cpu,
                        const thread_list *threads) {
    const view *shown = layout->trace.job->shown;
    for (size_t i = 0; i < threads->count; i++) {
        thread_share group = threads->at[i];
        const lane *samples = lane_of(&layout->set, group.thread, group.cpu);
        /* Thinning may have left a thread no sample. */
        if (!samples || cpu_in_view(shown, group.cpu) != cpu)
            continue;
        const char *name = thread_text(shown, group.thread);
        trace_thread thread = add_thread(layout, pid, name ? name : "[no thread]");
        if (!put_slices(&layout->trace, thread, samples))
            return false;
        if (!put_sampled_profile(&layout->trace, thread, samples))
            return false;
    }
    return true;
}

static bool put_processes(trace_layout *layout, const thread_list *threads) {
    layout->last_tid = table_count(&layout->cpus);
    for (id i = 0; i < table_count(&layout->cpus); i++) {
        const uint32_t *cpu = table_key(&layout->cpus, i);
        uint64_t pid = (uint64_t)i + 1;
        char name[sizeof "CPU 4294967295"] = "CPU";
        if (layout->trace.job->shown->has_several_cpus)
            snprintf(name, sizeof name, "CPU %" PRIu32, *cpu);
        put_metadata(&layout->trace, (trace_thread){.pid = pid}, "process_name", name);
        put_marks(layout, pid, *cpu);
        if (!put_threads(layout, pid, *cpu, threads))
            return false;
    }
    return true;
}

static bool doubt_times(const timeline *times, doubt_list *doubts) {
    bool is_thinned = false;
    bool is_estimated = false;
    for (size_t i = 0; i < times->tracks.count; i++) {
        is_thinned |= times->tracks.at[i].is_thinned || times->tracks.at[i].lacks_events;
        is_estimated |= times->tracks.at[i].is_estimated;
    }
    doubt thinning = {.kind = DOUBT_THINNED_TIMES,
                      .remedy = "export a shorter span of the log, with --from and --to"};
    if (is_thinned && !doubts_add(doubts, thinning,
                                  "the timeline was too long to be kept whole, so the trace has "
                                  "only some of its samples or marks"))
        return false;
    if (!is_estimated || doubts_occurrences(doubts, DOUBT_ESTIMATED_TIMES))
        return true;
    return doubts_add(doubts, (doubt){.kind = DOUBT_ESTIMATED_TIMES},
                      "a recording of version 1 has no times, so they are estimated from the "
                      "samples' order and rate");
}

/* The user has been warned of the profile's own already. */
static bool list_doubts(const report *job, doubt_list *doubts) {
    if (!doubts_add_all(doubts, job->doubts))
        return false;
    doubts->log = job->log;
    return doubt_times(&job->model->times, doubts);
}

static uint64_t first_time(const lane_set *set) {
    uint64_t first_ns = table_count(&set->lanes) ? UINT64_MAX : 0;
    for (id i = 0; i < table_count(&set->lanes); i++) {
        const lane *samples = table_value(&set->lanes, i);
        first_ns = MIN(first_ns, samples->samples.at->start_ns);
    }
    return first_ns;
}

/* Neither viewer shows a trace's metadata, so the doubts get a lane too. */
static bool put_doubt_events(trace_layout *layout, const doubt_list *doubts) {
    if (!doubts->entries.count)
        return true;
    text *out = layout->trace.job->out;
    trace_thread thread = add_thread(layout, 1, "[doubts]");
    uint64_t time_ns = first_time(&layout->set);
    text sentence = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < doubts->entries.count; i++) {
        const doubt *entry = &doubts->entries.at[i];
        begin_named_event(&layout->trace, thread, 'I', doubt_kind_of(entry->kind)->name, time_ns,
                          "doubt");
        text_put(out, ",\"s\":\"t\",\"args\":{\"detail\":");
        put_json_string(out, describe_doubt(entry, &sentence));
        text_put(out, "}}");
        ok = !sentence.failed;
    }
    free(sentence.at);
    return ok;
}

/* What the writing allocates besides the layout. */
typedef struct {
    thread_list cpus, threads;
    doubt_list doubts;
} trace_lists;

static bool put_trace(trace_layout *layout, trace_lists *lists) {
    const report *job = layout->trace.job;
    if (!lanes_build(&layout->set, job->shown) || !list_doubts(job, &lists->doubts))
        return false;
    if (!cpu_shares(job->shown, &lists->cpus) || !thread_shares(job->shown, &lists->threads))
        return false;
    if (!list_cpus(layout, &lists->cpus))
        return false;
    layout->trace.periods_per_point = choose_periods_per_point(&layout->set);

    text_put(job->out, "{\"traceEvents\":[");
    if (!put_processes(layout, &lists->threads) || !put_doubt_events(layout, &lists->doubts))
        return false;
    text_put(job->out, "],\n\"metadata\":{\"exporter\":\"stackcollapse-fw@" SCFW_VERSION "\",");
    text_put(job->out, "\"doubts\":");
    put_doubts_json(job->out, &lists->doubts);
    text_put(job->out, "}}\n");
    return true;
}

bool write_trace(const report *job) {
    if (!require_times(job))
        return false;
    trace_layout layout = {.trace = {.job = job}};
    trace_lists lists = {0};
    bool ok = put_trace(&layout, &lists);
    free(lists.cpus.at);
    free(lists.threads.at);
    doubts_free(&lists.doubts);
    table_clear(&layout.cpus);
    lanes_free(&layout.set);
    return ok;
}
