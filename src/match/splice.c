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

static bool check_sample(splice_search *search, const image_list *images, const uint64_t *sample,
                         chain *frames, bool *is_spliced) {
    *is_spliced = false;
    if (!(*sample & SAMPLE_SUSPECT))
        return true;
    if (!locate_chain(images, sample, frames) || !drop_stale_link(frames))
        return false;
    for (size_t i = 0; !(frames->flags & SAMPLE_SCANNED) && i + 1 < frames->count; i++)
        if (!check_link(search, &frames->at[i], is_spliced))
            return false;
    return true;
}

bool drop_splices(const image_list *images, sample_batch batch, chain *scratch, word_list *kept,
                  uint64_t *dropped) {
    splice_search search = {TABLE_OF(uint64_t), true};
    kept->count = 0;
    bool ok = VEC_RESERVE(kept, batch.count);
    for (int pass = 0; pass < 2; pass++, search.is_counting = false) {
        for (size_t at = 0, size; ok && at < batch.count; at += size) {
            bool is_spliced;
            size = sample_size(batch.words[at]) + 1;
            ok = check_sample(&search, images, batch.words + at, scratch, &is_spliced);
            if (search.is_counting)
                continue;
            *dropped += is_spliced;
            memcpy(kept->at + kept->count, batch.words + at, size * sizeof *batch.words);
            kept->count += is_spliced ? 0 : size;
        }
    }
    table_clear(&search.impossible_links);
    return ok;
}
