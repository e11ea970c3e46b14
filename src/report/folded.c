/* Folded stacks: "root;...;leaf COUNT". */
#include "report/report.h"

#include "report/sorted_lines.h"

bool write_folded(const report *job) {
    const view *shown = job->shown;
    text lines = {0};
    for (id index = 0; index < table_count(&shown->paths); index++) {
        call_path path = path_at(shown, index);
        put_folded_path(&lines, shown, &path);
        text_char(&lines, ' ');
        text_number(&lines, path.total.weight);
        text_char(&lines, '\0');
    }
    return write_sorted_lines(&lines, job->out);
}

/* As Zephyr's script prints it: a line for each sample, with raw names, and recursion merged. */
bool write_compat_sample(const report *job, const sample *named) {
    const profile *model = job->model;
    text *out = job->out;
    stack sampled = stack_at(model, named->stack);
    id previous = NO_ID;
    for (size_t i = sampled.depth; i > 0; i--) {
        const frame *step = frame_at(model, sampled.frames[i - 1]);
        id name = function_at(model, step->function)->symbol;
        if (name == previous)
            continue;
        if (previous != NO_ID)
            text_char(out, ';');
        text_put(out, string_at(model, name));
        previous = name;
    }
    text_char(out, ' ');
    text_number(out, named->amount.weight);
    text_char(out, '\n');
    return !out->failed;
}
