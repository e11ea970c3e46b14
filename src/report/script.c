/* Each sample as a call chain, in the layout of `perf script`. */
#include "report/report.h"

#include <inttypes.h>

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

/* Folded text and saved profiles hold many samples in one entry, which is its period here. */
bool write_script_sample(const report *job, const sample *named) {
    const profile *model = job->model;
    stack sampled = stack_at(model, named->stack);
    size_t depth;
    bool kept;
    if (!view_select(job->shown, &sampled, &depth, &kept))
        return false;
    if (!kept)
        return true;
    const char *thread = thread_name(model, sampled.owner);
    text_put_printable(job->out, thread ? thread : "firmware");
    text_format(job->out, " 0 [%03" PRIu32 "] %10" PRIu64 " samples:\n", sampled.owner.cpu,
                named->amount.weight);
    for (size_t i = 0; i < depth; i++) {
        if (!view_shows(job->shown, sampled.frames[i]))
            continue;
        if (!put_frame(job, sampled.frames[i]))
            return false;
    }
    if (sampled.owner.flags & STACK_TRUNCATED && depth == sampled.depth)
        text_format(job->out, "\t%16d [truncated] ([unknown])\n", 0);
    text_char(job->out, '\n');
    return !job->out->failed;
}
