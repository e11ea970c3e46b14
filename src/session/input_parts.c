/* Reads one queued input, with the files after it in which a logger has continued it. */
#include "session/session.h"

#include "session/beyond_head.h"
#include "session/rotated_names.h"

static bool open_input(waiting_input *waiting, diag *log) {
    if (waiting->is_open)
        return true;
    waiting->is_open = true;
    source *in = &waiting->pipe;
    if (!in->name && !source_open(in, waiting->path, log))
        return false;
    return look_beyond_head(in, &waiting->format);
}

static bool is_next_part(intake *entry, waiting_input *next, bool *goes_on) {
    *goes_on = false;
    if (!entry->format->goes_on_in)
        return true;
    if (!open_input(next, entry->input.log))
        return false;
    return next->format == entry->format ? intake_goes_on_in(entry, &next->pipe, goes_on) : true;
}

/* Any other file without a dump is refused, since it may be all that a failed run has left. */
static bool is_rotated_without_dump(input_list *inputs, size_t index, size_t neighbour, bool *is) {
    *is = false;
    if (neighbour >= inputs->count)
        return true;
    waiting_input *file = &inputs->at[index];
    const waiting_input *other = &inputs->at[neighbour];
    if (!file->format->goes_on_in || file->format != other->format)
        return true;
    return have_rotated_names(inputs, file->path, other->path) ? source_lacks_dump(&file->pipe, is)
                                                               : true;
}

static bool feed_parts(intake *entry, input_list *inputs, size_t first, size_t *end,
                       text *live_output) {
    bool goes_on = true;
    bool awaits_dump = true; /* in a later one of the rotated files */
    while (goes_on) {
        source *in = &inputs->at[*end].pipe;
        if (awaits_dump && !is_rotated_without_dump(inputs, *end, *end + 1, &awaits_dump))
            return false;
        if (!intake_feed_source(entry, in, live_output))
            return false;
        /* There may be thousands of parts. The intake borrows the name and the head of the first.
         */
        if (*end > first && !entry->input.may_read_again)
            source_close(in);
        (*end)++;
        if (*end == inputs->count)
            return true;
        if (!is_next_part(entry, &inputs->at[*end], &goes_on))
            return false;
        if (awaits_dump && inputs->at[*end].format == entry->format)
            goes_on = true;
        if (!goes_on && !is_rotated_without_dump(inputs, *end, *end - 1, &goes_on))
            return false;
    }
    return true;
}

bool session_read_parts(scfw_session *session, input_list *inputs, size_t first, size_t *end,
                        text *live_output) {
    waiting_input *waiting = &inputs->at[first];
    *end = first;
    if (!open_input(waiting, &session->log))
        return false;
    const source *in = &waiting->pipe;
    intake entry;
    bool ok = intake_open(&entry, &session->stages, waiting->format, in->name, in->head);
    if (ok)
        ok = feed_parts(&entry, inputs, first, end, live_output);
    if (ok)
        ok = intake_finish(&entry);
    intake_close(&entry);
    return ok;
}
