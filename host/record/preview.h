/* Has the library read a round while it comes in, so that `record` can act on what it finds. The
 * profile itself is read later, from the saved log. */
#ifndef SCFW_HOST_RECORD_PREVIEW_H
#define SCFW_HOST_RECORD_PREVIEW_H

#include "arguments.h"

#include "base/text.h"

/* Starts zeroed but for `given`. */
typedef struct {
    const arguments *given;
    text bytes;            /* of this round */
    bool has_left_out;     /* further bytes, for lack of room */
    scfw_session *session; /* NULL until there is something to read */
    size_t fed_size;       /* how many of the bytes the session has had */
    /* The library's message once it has refused the ELF, and until then empty. */
    char refusal[DIAG_MESSAGE_SIZE];
} round_preview;

/* All zero where the preview cannot tell. */
typedef struct {
    bool lacks_lines; /* the target has printed more than has arrived whole */
    bool has_end;     /* no compact recording is still open */
    double hz;
} round_summary;

/* A session with the firmware, ready to be fed. NULL if the firmware came through a pipe, which the
 * main session has emptied. */
scfw_session *open_preview_session(const arguments *given);

/* Only stores the bytes. */
void preview_append(round_preview *preview, const char *bytes, size_t size);
/* Reads what has been stored since the last call. */
void preview_catch_up(round_preview *preview);
/* Reads the round as if it ended here. More bytes may follow. */
round_summary preview_summarize(round_preview *preview);
/* Forgets the round, but not a refusal. Call it at the end too. */
void preview_clear(round_preview *preview);

static inline bool preview_refuses_elf(const round_preview *preview) {
    return preview->refusal[0] != '\0';
}

#endif
