#include "report/trace/events.h"

#include "report/escape.h"

#include <inttypes.h>
#include <stdio.h>

void begin_event(trace_writer *trace, trace_thread thread, char phase, const char *name,
                 uint64_t time_ns) {
    text *out = trace->job->out;
    text_format(out, "%s\n{\"ph\":\"%c\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"ts\":%" PRIu64,
                trace->has_events ? "," : "", phase, thread.pid, thread.tid, trace_time(time_ns));
    text_put(out, ",\"name\":");
    put_json_string(out, name);
    trace->has_events = true;
}

/* The Firefox Profiler knows these events by their names alone, and fails on a function or a mark
 * that has one. */
static bool is_reserved(const char *name) {
    static const char *const reserved[] = {"Profile",
                                           "ProfileChunk",
                                           "CpuProfile",
                                           "Screenshot",
                                           "thread_name",
                                           "process_name",
                                           "process_labels",
                                           "thread_sort_index",
                                           "process_sort_index",
                                           "TracingStartedInBrowser"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strcmp(name, reserved[i]) == 0)
            return true;
    return false;
}

void begin_named_event(trace_writer *trace, trace_thread thread, char phase, const char *name,
                       uint64_t time_ns, const char *category) {
    char changed[sizeof "TracingStartedInBrowser()"];
    if (is_reserved(name)) {
        snprintf(changed, sizeof changed, "%s()", name);
        name = changed;
    }
    begin_event(trace, thread, phase, name, time_ns);
    text_format(trace->job->out, ",\"cat\":\"%s\"", category);
}

void end_slice(trace_writer *trace, uint64_t start_ns, uint64_t end_ns) {
    text_format(trace->job->out, ",\"dur\":%" PRIu64 "}",
                trace_time(end_ns) - trace_time(start_ns));
}
