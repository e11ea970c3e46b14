#include "session/beyond_head.h"

#include "capture/log/log.h"
#include "capture/printbuf/buffer_image.h"
#include "import/folded.h"

/* Each piece repeats this much of the one before, which holds the longest compact line. */
enum { OVERLAP = 2048 };

typedef bool (*head_test)(const input_head *head);

static bool search_through(source *in, head_test test, char *buffer, bool *is_found) {
    size_t kept = 0;
    while (!*is_found) {
        size_t size;
        if (!source_read(in, buffer + kept, SOURCE_READ_SIZE, &size))
            return false;
        if (!size)
            return true;
        span piece = {.at = buffer, .size = kept + size};
        *is_found = test(&(input_head){.bytes = piece, .text = piece});
        kept = MIN(piece.size, OVERLAP);
        memmove(buffer, buffer + piece.size - kept, kept);
    }
    return true;
}

/* For a seekable source, which it leaves at its start. */
static bool search_source(source *in, head_test test, bool *is_found) {
    *is_found = false;
    char *buffer = malloc(OVERLAP + SOURCE_READ_SIZE);
    if (!buffer)
        return false;
    bool ok = search_through(in, test, buffer, is_found);
    free(buffer);
    source_rewind(in);
    return ok;
}

bool source_lacks_dump(source *in, bool *lacks) {
    bool may_hold_dump = true;
    if (in->is_all)
        may_hold_dump = may_hold_part_of_dump(&(input_head){.bytes = in->head, .text = in->head});
    else if (in->seekable && !search_source(in, may_hold_part_of_dump, &may_hold_dump))
        return false;
    *lacks = !may_hold_dump;
    return true;
}

static bool switch_if_found(source *in, head_test test, const input_format *other,
                            const input_format **format) {
    if (!source_make_seekable(in))
        return false;
    if (!in->seekable)
        return true;
    bool is_found;
    bool ok = search_source(in, test, &is_found);
    if (is_found)
        *format = other;
    return ok;
}

static bool may_be_memory(const source *in) {
    span head = in->head;
    bool is_text = !memchr(head.at, '\0', head.size) && memchr(head.at, '\n', head.size);
    if (is_text && !span_ends(span_of(in->name), ".bin"))
        return false;
    /* A pipe in which a dump has begun may be a live console, which must not be waited for. */
    return in->seekable || !log_format.recognises_early(&(input_head){.text = head});
}

bool look_beyond_head(source *in, const input_format **format) {
    if (in->head.size < SOURCE_HEAD_SIZE)
        return true;
    if (*format == &folded_format)
        return switch_if_found(in, log_format.recognises_early, &log_format, format);
    if (*format == &log_format && may_be_memory(in))
        return switch_if_found(in, buffer_image_format.recognises, &buffer_image_format, format);
    return true;
}
