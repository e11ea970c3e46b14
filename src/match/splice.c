#include "match/splice.h"

#include "unwind/call_check.h"
#include "unwind/repair.h"

/* An unwinder that skips a frame does so again and again, while a splice makes an impossible call
 * of its own. One that a batch has this often is put down to the unwinder; twice may be chance. */
enum { LEAST_REPEATS_OF_SKIP = 3 };

typedef enum { COUNT_CALLS, FIND_SPLICES } search_pass;

typedef struct {
    const image_list *images;
    chain *frames;
    table impossible_calls; /* how often each occurs, by return address and callee */
} splice_search;

/* Sets *repeats to the call's counter, or to NULL if the call is possible. */
static bool find_impossible_call(splice_search *search, const place *caller, const place *callee,
                                 uint64_t **repeats) {
    *repeats = NULL;
    if (!callee->symbol)
        return true;
    reach answer;
    if (!caller_reach(caller, callee, NO_MISSING_FRAMES, &answer))
        return false;
    if (answer != REACH_NO)
        return true;
    uint64_t key[] = {caller->raw, callee->symbol->start};
    *repeats = table_put(&search->impossible_calls, key, sizeof key);
    return *repeats != NULL;
}

static bool check_sample(splice_search *search, search_pass pass, const sample *walked,
                         bool *is_spliced) {
    *is_spliced = false;
    if (!(walked->flags & SAMPLE_SUSPECT) || (walked->flags & SAMPLE_SCANNED))
        return true;
    chain *frames = search->frames;
    if (!locate_chain(search->images, walked, frames))
        return false;
    if (!drop_stale_link(frames))
        return false;
    for (size_t i = 1; i < frames->count; i++) {
        uint64_t *repeats;
        if (!find_impossible_call(search, &frames->at[i], &frames->at[i - 1], &repeats))
            return false;
        if (!repeats)
            continue;
        if (pass == COUNT_CALLS)
            *repeats += 1;
        else if (*repeats < LEAST_REPEATS_OF_SKIP)
            *is_spliced = true;
    }
    return true;
}

static bool filter_batch(splice_search *search, sample_batch *batch) {
    bool is_spliced;
    for (size_t i = 0; i < batch->count; i++)
        if (!check_sample(search, COUNT_CALLS, &batch->samples[i], &is_spliced))
            return false;
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (!check_sample(search, FIND_SPLICES, &batch->samples[i], &is_spliced))
            return false;
        if (!is_spliced) {
            batch->samples[kept] = batch->samples[i];
            kept++;
        }
    }
    batch->count = kept;
    return true;
}

bool drop_splices(sample_batch *batch, chain *scratch, uint64_t *dropped) {
    splice_search search = {
        .images = batch->images, .frames = scratch, .impossible_calls = TABLE_OF(uint64_t)};
    size_t count_before = batch->count;
    bool ok = filter_batch(&search, batch);
    *dropped += count_before - batch->count;
    table_clear(&search.impossible_calls);
    return ok;
}
