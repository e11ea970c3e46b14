#include "capture/compact/cpu_set.h"

#include <inttypes.h>

enum {
    /* A stop finds each CPU up to a period and a half after its last sample. Twice that also allows
     * for one that it finds in the middle of taking the next. */
    PERIODS_OF_UNEVEN_END = 3,
    /* A fiftieth of the run. It allows for the CPUs' unequal starts, and for interrupts that happen
     * to be masked at the end, against a shift of one point in the shares of two CPUs. */
    PARTS_OF_RUN = 50,
};

/* Boards with the same firmware can draw the same ids, so the same dump is preferred. */
static bool is_better_member(const line_stream *candidate, const line_stream *chosen,
                             const line_stream *member) {
    return !chosen || candidate->dump.info.number == member->dump.info.number;
}

static bool has_set_of_its_own(const line_stream *stream, const line_stream *member,
                               line_stream *const *open, size_t open_count) {
    uint64_t number = stream->dump.info.number;
    if (number == member->dump.info.number)
        return false;
    for (size_t i = 0; i < open_count; i++)
        if (open[i] != stream && open[i]->dump.info.number == number &&
            open[i]->recording_id == member->recording_id)
            return true;
    return false;
}

/* A stream may have got another dump's number, if it began before any header had come whole. */
void find_cpu_set(line_stream *member, line_stream *const *open, size_t open_count, cpu_set *set) {
    const recording *described = &member->dump.described;
    size_t count = recording_cpu_count(described);
    size_t own_cpu = count > 1 ? (size_t)described->numbers[FIELD_CPU] : 0;
    set->first_id = member->recording_id - (uint32_t)own_cpu;
    set->count = count;
    memset(set->streams, 0, count * sizeof(line_stream *));
    for (size_t i = 0; i < open_count; i++) {
        uint32_t cpu = open[i]->recording_id - set->first_id;
        if (cpu >= count || has_set_of_its_own(open[i], member, open, open_count))
            continue;
        if (is_better_member(open[i], set->streams[cpu], member))
            set->streams[cpu] = open[i];
    }
    set->streams[own_cpu] = member;
}

static bool has_place_for(line_stream *member, uint32_t recording_id, line_stream *const *open,
                          size_t open_count) {
    if (recording_cpu_count(&member->dump.described) == 1)
        return false;
    cpu_set set;
    find_cpu_set(member, open, open_count, &set);
    uint32_t cpu = recording_id - set.first_id;
    return cpu < set.count && !set.streams[cpu];
}

const compact_dump *dump_awaiting(found_line first, line_stream *const *open, size_t open_count) {
    const compact_dump *found = NULL;
    for (size_t i = 0; i < open_count; i++) {
        if (!has_place_for(open[i], first.line->recording_id, open, open_count))
            continue;
        if (labels_are_equal(&open[i]->label, first.label))
            return &open[i]->dump;
        found = &open[i]->dump;
    }
    return found;
}

static bool doubt_missing_cpu(const cpu_set *set, const compact_dump *member, size_t cpu) {
    doubt found = {.kind = DOUBT_MISSING_CPU, .file = member->info.file, .line = member->info.line};
    found.remedy = doubt_remedy(&found);
    return doubts_add(member->input->doubts, found,
                      "dump %" PRIu64 " is of %zu CPUs, and lacks the recording of CPU %zu",
                      member->info.number, set->count, cpu);
}

static uint64_t ticks_of(const line_stream *stream) {
    return stream->dump.described.numbers[FIELD_TICKS];
}

static uint64_t longest_run(const cpu_set *set) {
    uint64_t longest = 0;
    for (size_t cpu = 0; cpu < set->count; cpu++)
        if (set->streams[cpu])
            longest = MAX(longest, ticks_of(set->streams[cpu]));
    return longest;
}

static bool doubt_stalled_cpu(const cpu_set *set, size_t cpu) {
    const compact_dump *dump = &set->streams[cpu]->dump;
    /* A recording without its end has a doubt of its own. */
    if (!dump->has_end)
        return true;
    uint64_t period = MAX(dump->described.numbers[FIELD_PERIOD], 1);
    uint64_t run_periods = longest_run(set) / period;
    uint64_t own_periods = ticks_of(set->streams[cpu]) / period;
    uint64_t missed = run_periods - own_periods;
    if (missed <= PERIODS_OF_UNEVEN_END + run_periods / PARTS_OF_RUN)
        return true;
    doubt found = {
        .kind = DOUBT_STALLED_CPU, .samples = MIN(missed, UINT32_MAX), .file = dump->info.file};
    found.remedy = doubt_remedy(&found);
    return doubts_add(dump->input->doubts, found,
                      "CPU %zu was sampled for only %.0f%% of dump %" PRIu64, cpu,
                      100 * (double)own_periods / (double)run_periods, dump->info.number);
}

bool doubt_cpu_set(const cpu_set *set, const compact_dump *member) {
    if (set->count == 1)
        return true;
    for (size_t cpu = 0; cpu < set->count; cpu++) {
        const line_stream *stream = set->streams[cpu];
        bool was_read = stream && stream->dump.has_begun;
        bool ok = was_read ? doubt_stalled_cpu(set, cpu) : doubt_missing_cpu(set, member, cpu);
        if (!ok)
            return false;
    }
    return true;
}
