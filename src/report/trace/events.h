/* The kinds of events in a trace. Times are written as whole microseconds, so that slices that end
 * together still do after a viewer has added their starts and their lengths. */
#ifndef SCFW_REPORT_TRACE_EVENTS_H
#define SCFW_REPORT_TRACE_EVENTS_H

#include "report/lanes.h"
#include "report/report.h"

typedef struct {
    uint64_t pid, tid;
} trace_thread;

typedef struct {
    const report *job;
    bool has_events;
    uint64_t periods_per_point; /* see sampled_profile.c */
    uint64_t nodes_written;
} trace_writer;

static inline uint64_t trace_time(uint64_t time_ns) {
    enum { NANOSECONDS_IN_A_MICROSECOND = 1000 };
    return time_ns / NANOSECONDS_IN_A_MICROSECOND;
}

/* events.c. Leaves the event open, for further fields and its closing brace. */
void begin_event(trace_writer *trace, trace_thread thread, char phase, const char *name,
                 uint64_t time_ns);
/* The same for a name from the input, with the event's category. */
void begin_named_event(trace_writer *trace, trace_thread thread, char phase, const char *name,
                       uint64_t time_ns, const char *category);
/* Closes an event of phase X. */
void end_slice(trace_writer *trace, uint64_t start_ns, uint64_t end_ns);

/* slices.c */
bool put_slices(trace_writer *trace, trace_thread thread, const lane *shown);
/* sampled_profile.c */
uint64_t choose_periods_per_point(const lane_set *set);
bool put_sampled_profile(trace_writer *trace, trace_thread thread, const lane *shown);

#endif
