/* A lane as nested slices, which Perfetto draws as a flame chart. A frame's slice lasts as long as
 * one sample after the other has it. */
#include "report/trace/events.h"

/* How many frames from the root go on from the sample before. */
static size_t shared_depth(const view *shown, const lane *samples, size_t index) {
    if (!index)
        return 0;
    const lane_sample *before = &samples->samples.at[index - 1];
    const lane_sample *now = &samples->samples.at[index];
    if (before->end_ns != now->start_ns)
        return 0;
    call_path old_path = path_at(shown, before->path);
    call_path new_path = path_at(shown, now->path);
    size_t depth = 0;
    while (depth < MIN(old_path.depth, new_path.depth) &&
           old_path.labels[depth] == new_path.labels[depth])
        depth++;
    return depth;
}

/* Outer slices come first, by which viewers nest those that start together. */
static void put_new_frames(trace_writer *trace, trace_thread thread, const lane *shown,
                           const size_t *shared, size_t first) {
    const view *labels = trace->job->shown;
    uint64_t start_ns = shown->samples.at[first].start_ns;
    call_path path = path_at(labels, shown->samples.at[first].path);
    for (size_t depth = shared[first]; depth < path.depth; depth++) {
        size_t last = first;
        while (last + 1 < shown->samples.count && shared[last + 1] > depth)
            last++;
        uint64_t end_ns = shown->samples.at[last].end_ns;
        if (trace_time(end_ns) == trace_time(start_ns))
            return;
        begin_named_event(trace, thread, 'X', label_text(labels, path.labels[depth]), start_ns,
                          "sampled");
        end_slice(trace, start_ns, end_ns);
    }
}

bool put_slices(trace_writer *trace, trace_thread thread, const lane *shown) {
    size_t *shared = calloc(shown->samples.count, sizeof *shared);
    if (!shared)
        return false;
    for (size_t i = 0; i < shown->samples.count; i++)
        shared[i] = shared_depth(trace->job->shown, shown, i);
    for (size_t i = 0; i < shown->samples.count && !trace->job->out->failed; i++)
        put_new_frames(trace, thread, shown, shared, i);
    free(shared);
    return true;
}
