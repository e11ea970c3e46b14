#include "import/task.h"

bool name_task(const reader_input *input, text *scratch, stack_owner *owner) {
    span rest = span_of(string_at(input->model, owner->task));
    span ids = span_take_field(&rest);
    span command = span_trim(rest);
    const char *slash = span_find(ids, "/");
    span pid = slash ? span_before(ids, slash) : ids;
    span shown = input->options.shows_tid ? ids : pid;

    scratch->count = 0;
    for (size_t i = 0; i < command.size; i++)
        text_char(scratch, (char)(command.at[i] == ' ' ? '_' : command.at[i]));
    if (input->options.shows_pid || input->options.shows_tid)
        text_format(scratch, "-%.*s", (int)shown.size, shown.at);
    if (scratch->failed)
        return false;
    owner->thread = profile_string(input->model, text_span(scratch));
    return owner->thread != NO_ID;
}

bool set_task(const reader_input *input, span command, span pid, span tid, text *scratch,
              stack_owner *owner) {
    if (!pid.size)
        pid = span_of("?");
    scratch->count = 0;
    text_format(scratch, "%.*s/%.*s %.*s", (int)pid.size, pid.at, (int)tid.size, tid.at,
                (int)command.size, command.at);
    if (scratch->failed)
        return false;
    owner->task = profile_string(input->model, text_span(scratch));
    if (owner->task == NO_ID)
        return false;
    return name_task(input, scratch, owner);
}
