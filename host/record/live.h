/* --live: has the library read the board's bytes as they come, and shows what it finds. The profile
 * itself is read later, from the saved log. */
#ifndef SCFW_HOST_RECORD_LIVE_H
#define SCFW_HOST_RECORD_LIVE_H

#include "arguments.h"
#include "record/live_shares.h"

/* Starts zeroed but for `given`. It must not move once it is in use. Without --live, the functions
 * below do nothing. */
typedef struct {
    const arguments *given;
    bool is_on;
    scfw_session *session; /* for the round at hand, or the next */
    bool has_fed;          /* that session */
    live_shares shares;
    int64_t next_update_ms;
    uint64_t samples_reported; /* in the last line, where there is no terminal */
} live_view;

void live_start(live_view *live);
void live_feed(live_view *live, const char *bytes, size_t size);
/* Takes in the samples that the library holds back until their dump has ended. */
void live_end_round(live_view *live);
/* Call it often; it shows something only when that is due. `status` says what `record` is doing. */
void live_update(live_view *live, const char *status);
/* Takes the table off the screen. */
void live_end(live_view *live);

#endif
