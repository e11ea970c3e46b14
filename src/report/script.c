/* Each sample as a call chain, in the layout of `perf script`.
 *
 * Most readers of perf text count its entries and ignore their periods. So a sample that stands for
 * several periods gets an entry for each. Fields after the event, where perf prints those of a
 * tracepoint, let our own reader undo that (import/script_fields.h). */
#include "report/report.h"

#include <inttypes.h>

/* A few bytes of input can claim years of sleep, so the copies are bounded. */
enum {
    COPY_ALLOWANCE = 1 << 20, /* three hours of sleep at 100 Hz, or some 100 MB of text */
    COPIES_PER_SAMPLE = 64,   /* more, for a sampler that stays slow for however long */
};

/* All of a firmware's threads share one address space. */
enum { FIRMWARE_PID = 1 };

enum { NANOSECONDS_IN_A_MICROSECOND = 1000 };

static const char *module_of(const profile *model, const frame *step) {
    if (step->kind == FRAME_INLINED)
        return "inlined";
    id module = function_at(model, step->function)->image;
    return module == NO_ID ? "[unknown]" : string_at(model, module);
}

static bool put_frame(const report *job, id frame_id) {
    const frame *step = frame_at(job->model, frame_id);
    const function *owner = function_at(job->model, step->function);
    id name = view_label_of_frame(job->shown, frame_id);
    if (name == NO_ID)
        return false;
    text_format(job->out, "\t%16" PRIx64 " %s", step->address, label_text(job->shown, name));
    if (!(owner->flags & FUNCTION_UNKNOWN))
        text_format(job->out, "+0x%" PRIx64, step->offset);
    text_put(job->out, " (");
    text_put_printable(job->out, module_of(job->model, step));
    text_put(job->out, ")\n");
    return true;
}

/* A sample that the filters keep. */
typedef struct {
    const sample *named;
    stack sampled;
    size_t depth; /* of the frames that are kept */
} kept_sample;

static bool put_chain(const report *job, const kept_sample *kept) {
    const stack *sampled = &kept->sampled;
    text_char(job->out, '\n');
    for (size_t i = 0; i < kept->depth; i++) {
        if (!view_shows(job->shown, sampled->frames[i]))
            continue;
        if (!put_frame(job, sampled->frames[i]))
            return false;
    }
    if (sampled->owner.flags & STACK_TRUNCATED && kept->depth == sampled->depth)
        text_format(job->out, "\t%16d [truncated] ([unknown])\n", 0);
    text_char(job->out, '\n');
    return !job->out->failed;
}

static const char *command_of(const profile *model, stack_owner owner) {
    const char *thread = thread_name(model, owner);
    return thread ? thread : "firmware";
}

/* Perf text keeps its own. Viewers tell threads apart by these, and not by their names. */
static bool put_ids(const report *job, stack_owner owner) {
    if (owner.task != NO_ID) {
        span task = span_of(string_at(job->model, owner.task));
        span ids = span_take_field(&task);
        span_take(&ids, "?/");
        if (ids.size && is_digit(ids.at[0])) {
            text_format(job->out, " %.*s", (int)ids.size, ids.at);
            return true;
        }
    }
    const char *command = command_of(job->model, owner);
    id index = table_add(&job->script->threads, command, strlen(command));
    text_format(job->out, " %d/%" PRIu32, FIRMWARE_PID, FIRMWARE_PID + index);
    return index != NO_ID;
}

/* "COMMAND PID/TID [CPU] TIME: PERIOD EVENT:" */
static bool put_header(const report *job, stack_owner owner, uint64_t time_ns, uint64_t period) {
    text_put_printable(job->out, command_of(job->model, owner));
    if (!put_ids(job, owner))
        return false;
    text_format(job->out,
                " [%03" PRIu32 "] %5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " samples:", owner.cpu,
                time_ns / NANOSECONDS_IN_A_SECOND,
                time_ns % NANOSECONDS_IN_A_SECOND / NANOSECONDS_IN_A_MICROSECOND, period);
    return true;
}

/* Folded text and saved profiles hold many samples in one entry, which is its period here. */
static bool put_untimed_sample(const report *job, const kept_sample *kept) {
    stack_owner owner = kept->sampled.owner;
    text_put_printable(job->out, command_of(job->model, owner));
    text_format(job->out, " 0 [%03" PRIu32 "] %10" PRIu64 " samples:", owner.cpu,
                kept->named->amount.weight);
    return put_chain(job, kept);
}

/* How many entries a sample of so many periods gets before its own. */
static uint64_t allow_copies(const report *job, uint64_t periods) {
    script_progress *progress = job->script;
    progress->samples++;
    uint64_t allowed = COPY_ALLOWANCE + COPIES_PER_SAMPLE * progress->samples - progress->copies;
    if (periods - 1 <= allowed) {
        progress->copies += periods - 1;
        return periods - 1;
    }
    if (!progress->has_left_out_copies)
        diag_warn(job->log, "some samples stand for too many periods to print an entry for each, "
                            "so tools that count entries will show too little of them; use "
                            "--format pprof, or --no-idle");
    progress->has_left_out_copies = true;
    return 0;
}

/* A sample stands for the time before it, so its copies come first. */
static bool put_recorded_sample(const report *job, const kept_sample *kept) {
    const sample *named = kept->named;
    stack_owner owner = kept->sampled.owner;
    uint64_t periods = named->amount.weight;
    uint64_t copies = allow_copies(job, periods);
    uint64_t step_ns = MIN(named->period_ns, named->time_ns) / periods;
    for (uint64_t before = copies; before > 0; before--) {
        if (!put_header(job, owner, named->time_ns - before * step_ns, 1))
            return false;
        text_put(job->out, " copy=1");
        if (!put_chain(job, kept))
            return false;
    }
    if (!put_header(job, owner, named->time_ns, periods - copies))
        return false;
    text_format(job->out, " ns=%" PRIu64, named->period_ns);
    if (periods > 1)
        text_format(job->out, " periods=%" PRIu64 " count=%" PRIu64, periods, named->amount.count);
    return put_chain(job, kept);
}

bool write_script_sample(const report *job, const sample *named) {
    kept_sample kept = {.named = named, .sampled = stack_at(job->model, named->stack)};
    bool is_kept;
    if (!view_select(job->shown, &kept.sampled, &kept.depth, &is_kept))
        return false;
    if (!is_kept)
        return true;
    if (named->time_ns == NO_TIME)
        return put_untimed_sample(job, &kept);
    if (named->period_ns && named->amount.weight)
        return put_recorded_sample(job, &kept);
    if (!put_header(job, kept.sampled.owner, named->time_ns, named->amount.weight))
        return false;
    return put_chain(job, &kept);
}
