#include "match/splice.h"

#include "unwind/call_check.h"
#include "unwind/repair.h"

/* An unwinder that skips a frame does so again and again; a splice makes a link of its own. */
typedef struct {
    table impossible_links;
    bool is_counting;
} splice_search;

static bool check_link(splice_search *search, const place *callee, bool *is_spliced) {
    reach answer;
    if (!callee->symbol)
        return true;
    if (!link_reach(callee + 1, callee, 0, &answer))
        return false;
    if (answer != REACH_NO)
        return true;
    uint64_t key[] = {callee[1].raw, callee->symbol->start};
    uint64_t *seen = table_put(&search->impossible_links, key, sizeof key);
    if (!seen)
        return false;
    *seen += search->is_counting;
    *is_spliced |= *seen < 3;
    return true;
}

static bool check_sample(splice_search *search, const image_list *images, const sample *walked,
                         chain *frames, bool *is_spliced) {
    *is_spliced = false;
    if (!(walked->flags & SAMPLE_SUSPECT))
        return true;
    if (!locate_chain(images, walked, frames) || !drop_stale_link(frames))
        return false;
    for (size_t i = 0; !(frames->flags & SAMPLE_SCANNED) && i + 1 < frames->count; i++)
        if (!check_link(search, &frames->at[i], is_spliced))
            return false;
    return true;
}

bool drop_splices(sample_batch *batch, chain *scratch, uint64_t *dropped) {
    splice_search search = {TABLE_OF(uint64_t), true};
    size_t kept = 0;
    bool ok = true;
    for (int pass = 0; pass < 2; pass++, search.is_counting = false) {
        for (size_t at = 0; ok && at < batch->count; at++) {
            bool is_spliced;
            ok = check_sample(&search, batch->images, &batch->samples[at], scratch, &is_spliced);
            if (!search.is_counting && !is_spliced)
                batch->samples[kept++] = batch->samples[at];
        }
    }
    *dropped += batch->count - kept;
    batch->count = kept;
    table_clear(&search.impossible_links);
    return ok;
}
