#include "record/cut_reply.h"

/* A reply takes a twentieth of a second at worst. More messages than this do not fit in that. */
enum { LINES_BETWEEN_PIECES = 16 };

/* Without their blanks, which are trimmed off a piece. */
static const struct {
    const char *text;
    reply_kind kind;
} replies[CUT_REPLY_KINDS] = {
    {.text = "scfw:ready", .kind = REPLY_READY},       {.text = "scfw:busy", .kind = REPLY_BUSY},
    {.text = "scfw:recording", .kind = REPLY_STARTED}, {.text = "scfw:done", .kind = REPLY_DONE},
    {.text = "scfw:dumped", .kind = REPLY_DUMPED},
};

static uint32_t bit(size_t length) {
    return (uint32_t)1 << length;
}

/* A bit for each length that `text` can have reached, if the line goes on from `length`. */
static uint32_t lengths_reached(const char *text, size_t length, span line) {
    uint32_t reached = 0;
    for (size_t i = 0; i < line.size && text[length] != '\0'; i++) {
        if (is_blank(line.at[i]))
            continue;
        if (line.at[i] != text[length])
            break;
        length++;
        reached |= bit(length);
    }
    return reached;
}

static uint32_t advance(const char *text, uint32_t matched, span line) {
    uint32_t reached = lengths_reached(text, 0, line);
    for (size_t length = 1; text[length] != '\0'; length++)
        if (matched & bit(length))
            reached |= lengths_reached(text, length, line);
    return reached;
}

reply_kind cut_reply_take(cut_reply *pieces, span line) {
    if (!pieces->lines_left)
        *pieces = (cut_reply){0};
    else
        pieces->lines_left--;
    for (size_t i = 0; i < CUT_REPLY_KINDS; i++) {
        const char *text = replies[i].text;
        uint32_t reached = advance(text, pieces->matched[i], line);
        if (reached & bit(strlen(text))) {
            *pieces = (cut_reply){0};
            return replies[i].kind;
        }
        if (reached)
            pieces->lines_left = LINES_BETWEEN_PIECES;
        pieces->matched[i] |= reached;
    }
    return REPLY_NONE;
}
