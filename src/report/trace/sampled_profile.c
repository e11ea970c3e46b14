/* A lane as V8's sampled profile, the only events from which the Firefox Profiler makes a call
 * tree. Its samples, called points here, have no weights, so one of ours that stands for several
 * periods becomes several. */
#include "report/trace/events.h"

#include "report/escape.h"

#include <inttypes.h>

/* Twice the samples of a full timeline. Only long sleep or unlike rates bring more, and then a
 * point stands for more periods. */
enum { POINT_LIMIT = 1 << 20 };

uint64_t choose_periods_per_point(const lane_set *set) {
    uint64_t lightest = UINT64_MAX;
    uint64_t total = 0;
    for (id i = 0; i < table_count(&set->lanes); i++) {
        const lane *counted = table_value(&set->lanes, i);
        for (size_t k = 0; k < counted->samples.count; k++) {
            uint64_t periods = counted->samples.at[k].periods;
            lightest = MIN(lightest, periods);
            total += MIN(periods, UINT64_MAX - total);
        }
    }
    return MAX(lightest, total / POINT_LIMIT + 1);
}

typedef struct {
    id parent; /* NO_ID for a child of the root */
    id label;
} node_key;

typedef struct {
    trace_writer *trace;
    uint64_t root;    /* its number; those of the other nodes follow it */
    table nodes;      /* node_keys */
    text points;      /* the number of each one's node */
    text steps;       /* the microseconds since the point before */
    uint64_t last_ns; /* of that point */
    uint64_t periods_left_over;
} profile_writer;

static uint64_t number_of(const profile_writer *sampled, id node) {
    return node == NO_ID ? sampled->root : sampled->root + 1 + node;
}

/* Leaves the node open. */
static void begin_node(text *out, uint64_t number, const char *name) {
    text_format(out, "{\"id\":%" PRIu64 ",\"callFrame\":{\"functionName\":", number);
    put_json_string(out, name);
    text_put(out, ",\"scriptId\":0}");
}

/* Writes the nodes that are new. NO_ID on failure. */
static id add_path(profile_writer *sampled, id path_id) {
    const report *job = sampled->trace->job;
    call_path path = path_at(job->shown, path_id);
    id node = NO_ID;
    for (size_t i = 0; i < path.depth; i++) {
        node_key key = {.parent = node, .label = path.labels[i]};
        id next_new = table_count(&sampled->nodes);
        node = table_add(&sampled->nodes, &key, sizeof key);
        if (node == NO_ID)
            return NO_ID;
        if (node != next_new)
            continue;
        text_char(job->out, ',');
        begin_node(job->out, number_of(sampled, node), label_text(job->shown, key.label));
        text_format(job->out, ",\"parent\":%" PRIu64 "}", number_of(sampled, key.parent));
    }
    return node;
}

static void add_point(profile_writer *sampled, id node, uint64_t time_ns) {
    if (sampled->points.count) {
        text_char(&sampled->points, ',');
        text_char(&sampled->steps, ',');
    }
    text_number(&sampled->points, number_of(sampled, node));
    text_number(&sampled->steps, trace_time(time_ns) - trace_time(sampled->last_ns));
    sampled->last_ns = time_ns;
}

static bool add_sample(profile_writer *sampled, const lane_sample *taken) {
    id node = add_path(sampled, taken->path);
    if (node == NO_ID)
        return false;
    uint64_t periods = sampled->periods_left_over + taken->periods;
    uint64_t count = MIN(periods / sampled->trace->periods_per_point, POINT_LIMIT);
    sampled->periods_left_over = periods % sampled->trace->periods_per_point;
    if (!count)
        return true;
    uint64_t step_ns = (taken->end_ns - taken->start_ns) / count;
    for (uint64_t left = count; left > 0; left--)
        add_point(sampled, node, taken->end_ns - (left - 1) * step_ns);
    return !sampled->points.failed && !sampled->steps.failed;
}

static void begin_profile_event(const profile_writer *sampled, trace_thread thread,
                                const char *name) {
    begin_event(sampled->trace, thread, 'P', name, sampled->last_ns);
    text_format(sampled->trace->job->out,
                ",\"cat\":\"disabled-by-default-v8.cpu_profiler\",\"id\":\"0x%" PRIx64
                "\",\"args\":{\"data\":{",
                thread.tid);
}

static bool put_events(profile_writer *sampled, trace_thread thread, const lane *shown) {
    text *out = sampled->trace->job->out;
    begin_profile_event(sampled, thread, "Profile");
    text_format(out, "\"startTime\":%" PRIu64 "}}}", trace_time(sampled->last_ns));

    begin_profile_event(sampled, thread, "ProfileChunk");
    text_put(out, "\"cpuProfile\":{\"nodes\":[");
    begin_node(out, sampled->root, "(root)");
    text_char(out, '}');
    for (size_t i = 0; i < shown->samples.count; i++)
        if (!add_sample(sampled, &shown->samples.at[i]))
            return false;
    text_format(out, "],\"samples\":[%s]},\"timeDeltas\":[%s]}}}", text_string(&sampled->points),
                text_string(&sampled->steps));
    return true;
}

bool put_sampled_profile(trace_writer *trace, trace_thread thread, const lane *shown) {
    /* The Firefox Profiler mixes up the frames of two threads whose nodes have one number. */
    profile_writer sampled = {
        .trace = trace, .root = trace->nodes_written + 1, .last_ns = shown->samples.at->start_ns};
    bool ok = put_events(&sampled, thread, shown);
    trace->nodes_written += 1 + table_count(&sampled.nodes);
    table_clear(&sampled.nodes);
    free(sampled.points.at);
    free(sampled.steps.at);
    return ok;
}
