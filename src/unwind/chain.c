#include "unwind/chain.h"

#include "image/routine.h"

bool chain_init(chain *frames) {
    *frames = (chain){.at = malloc(DEPTH_LIMIT * sizeof *frames->at)};
    return frames->at != NULL;
}

void chain_free(chain *frames) {
    free(frames->at);
}

static bool is_stack_fill(uint64_t word) {
    uint32_t low = (uint32_t)word;
    return (word >> 32 == low || word >> 32 == 0 || word >> 32 == UINT32_MAX) &&
           (!word || low == 0xaaaaaaaa || low == 0xa5a5a5a5 || low == UINT32_MAX);
}

static bool is_exception_return(const image_list *images, uint64_t raw) {
    return raw >> 7 == UINT32_MAX >> 7 && images->count &&
           images->at[0]->rules->has_exception_return;
}

/* A root at a function's first byte that follows no call is a thread's entry. */
static bool settle_root(const image_list *images, place *root) {
    place entry = locate(images, root->raw, false);
    if (!entry.symbol || entry.symbol->start != entry.address)
        return true;
    instruction call;
    code_view code;
    if (!call_before(entry.program, entry.address, &call))
        return false;
    if (!is_call(call.flow) && image_code(entry.program, entry.address, &code))
        *root = entry;
    return true;
}

bool locate_chain(const image_list *images, const sample *walked, chain *out) {
    const uint64_t *words = walked->addresses;
    size_t count = walked->depth;
    out->flags = walked->flags;
    if (walked->flags & SAMPLE_MARKED)
        count--;
    while (count > 1 && is_stack_fill(words[count - 1]))
        count--;
    for (size_t i = 0; i < count; i++)
        out->at[i] = locate(images, words[i], i && !is_exception_return(images, words[i - 1]));
    out->count = count;
    return count < 2 || settle_root(images, &out->at[count - 1]);
}

void chain_remove(chain *frames, size_t index) {
    memmove(frames->at + index, frames->at + index + 1,
            (--frames->count - index) * sizeof *frames->at);
}
