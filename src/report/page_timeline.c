/* The page gets every sample that the timeline has, at about 15 bytes each, so a range that is
 * dragged there counts what --from and --to would. Times are whole microseconds. */
#include "report/page_timeline.h"

#include "report/escape.h"
#include "report/json_fields.h"

#include <inttypes.h>
#include <math.h>

enum { NANOSECONDS_IN_A_MICROSECOND = 1000 };

static uint64_t microseconds(uint64_t time_ns) {
    return time_ns / NANOSECONDS_IN_A_MICROSECOND;
}

/* How many of the profile's periods one of the track's makes. */
static uint64_t period_factor(const profile *model, const track *timed) {
    if (!has_unlike_rates(model) || !timed->rate_millihertz)
        return 1;
    return (uint64_t)llround((double)model->rate_millihertz / (double)timed->rate_millihertz);
}

/* As flame_amount_of. In perf text, which has no rate, a sample is one period. */
static uint64_t amount_of(const flame_tree *tree, const track *timed, timeline_sample taken) {
    if (flame_has_periods(tree) && !timed->rate_millihertz)
        return taken.count;
    return taken.weight;
}

/* One flat list: of each sample the time since the one before, its row, its count and its amount.
 */
static void put_samples(const report *job, const page_stacks *stacks, const flame_tree *tree,
                        const track *timed) {
    text *out = job->out;
    uint64_t factor = period_factor(job->model, timed);
    uint64_t before = 0;
    const char *separator = "";
    for (size_t i = 0; i < timed->samples.count; i++) {
        timeline_sample taken = timed->samples.at[i];
        id row = stacks->row_of_stack[taken.stack];
        if (row == NO_ID)
            continue;
        text_put(out, separator);
        text_number(out, microseconds(taken.time_ns) - before);
        put_json_field(out, row);
        put_json_field(out, taken.count);
        put_json_field(out, amount_of(tree, timed, taken) * factor);
        before = microseconds(taken.time_ns);
        separator = ",";
    }
}

/* A phase includes its start, so a mark must not round to the time of the sample before it.
 * *passed counts the samples before the event, and only grows. */
static uint64_t time_of_event(const track *timed, uint64_t time_ns, size_t *passed) {
    const timeline_sample *samples = timed->samples.at;
    while (*passed < timed->samples.count && samples[*passed].time_ns <= time_ns)
        *passed += 1;
    if (!*passed)
        return microseconds(time_ns);
    return MAX(microseconds(time_ns), microseconds(samples[*passed - 1].time_ns) + 1);
}

/* As for the samples: of each event the time since the one before, its length and its mark, which
 * is an index of `marks`, or -1 for a gap. */
static bool put_events(const report *job, const track *timed, table *marks) {
    text *out = job->out;
    uint64_t before = 0;
    size_t samples_passed = 0;
    for (size_t i = 0; i < timed->events.count; i++) {
        const timeline_event *happened = &timed->events.at[i];
        id mark = NO_ID;
        if (happened->mark != NO_ID) {
            mark = table_add(marks, &happened->mark, sizeof happened->mark);
            if (mark == NO_ID)
                return false;
        }
        uint64_t time = time_of_event(timed, happened->time_ns, &samples_passed);
        if (i)
            text_char(out, ',');
        text_number(out, time - before);
        put_json_field(out, microseconds(happened->length_ns));
        put_json_index_field(out, mark);
        before = time;
    }
    return true;
}

static void put_track_settings(const report *job, const track *timed) {
    text_format(job->out,
                "\"cpu\":%" PRIu32 ",\"length\":%" PRIu64 ",\"amountMillihertz\":%" PRIu64
                ",\"isEstimated\":%d,\"isThinned\":%d,\"lacksEvents\":%d",
                timed->cpu, microseconds(timed->length_ns),
                timed->rate_millihertz * period_factor(job->model, timed), timed->is_estimated,
                timed->is_thinned, timed->lacks_events);
}

static bool put_tracks(const report *job, const page_stacks *stacks, const flame_tree *tree,
                       table *marks) {
    text *out = job->out;
    const timeline *times = &job->model->times;
    for (size_t i = 0; i < times->tracks.count; i++) {
        const track *timed = &times->tracks.at[i];
        text_put(out, i ? ",{" : "{");
        put_track_settings(job, timed);
        text_put(out, ",\"samples\":[");
        put_samples(job, stacks, tree, timed);
        text_put(out, "],\"events\":[");
        if (!put_events(job, timed, marks))
            return false;
        text_put(out, "]}");
    }
    return true;
}

static void put_marks(const report *job, const table *marks) {
    for (id i = 0; i < table_count(marks); i++) {
        const id *name = table_key(marks, i);
        if (i)
            text_char(job->out, ',');
        put_json_string(job->out, string_at(job->model, *name));
    }
}

bool put_page_timeline(const report *job, const page_stacks *stacks, const flame_tree *tree) {
    text *out = job->out;
    table marks = {0};
    text_format(out, "{\"isPartial\":%d,\"isCut\":%d,\"tracks\":[", job->model->has_untimed_samples,
                doubts_occurrences(job->doubts, DOUBT_TIME_SPAN) > 0);
    bool ok = put_tracks(job, stacks, tree, &marks);
    text_put(out, "],\"marks\":[");
    put_marks(job, &marks);
    text_put(out, "]}");
    table_clear(&marks);
    return ok;
}
