#include "unwind/chain.h"

#include "image/routine.h"
#include "stream/system_call.h"

bool chain_init(chain *frames) {
    *frames = (chain){.at = malloc(DEPTH_LIMIT * sizeof *frames->at)};
    return frames->at != NULL;
}

void chain_free(chain *frames) {
    free(frames->at);
}

/* What an unused stack word holds. */
#define ZEPHYR_STACK_FILL 0xaaaaaaaaU
#define FREERTOS_STACK_FILL 0xa5a5a5a5U
/* Cortex-M's EXC_RETURN values differ only in their low seven bits. */
#define LOWEST_EXCEPTION_RETURN 0xffffff80U

static bool is_stack_fill(uint64_t word) {
    if (word == 0)
        return true;
    uint32_t low = (uint32_t)word;
    if (low != ZEPHYR_STACK_FILL && low != FREERTOS_STACK_FILL && low != UINT32_MAX)
        return false;
    /* The fill is 64 bits wide, or 32 bits extended by zeros or by its sign. */
    uint32_t high = (uint32_t)(word >> 32);
    return high == low || high == 0 || high == UINT32_MAX;
}

static bool is_exception_return(const image_list *images, uint64_t raw) {
    if (raw < LOWEST_EXCEPTION_RETURN || raw > UINT32_MAX)
        return false;
    return images->count && images->at[0]->rules->has_exception_return;
}

/* Firmware that records a thread's entry as the root may keep two flags in its low bits. */
enum { LARGEST_ENTRY_TAG = 3 };

/* For a root at a function's first byte, where there is no code to tell by. It may also follow a
 * call that never returns, at the end of the function before. */
static bool is_entry_without_code(const place *root, const place *entry) {
    return !root->symbol || entry->program->rules->prefers_entry_as_root;
}

/* For a root in the first bytes of a function. */
static bool is_thread_entry(const place *root, const place *callee, const place *entry,
                            bool *answer) {
    instruction call;
    if (!call_before(entry->program, entry->address, &call))
        return false;
    code_view code;
    if (!image_code(entry->program, entry->address, &code)) {
        *answer = entry->address == entry->symbol->start && is_entry_without_code(root, entry);
        return true;
    }
    if (!is_call(call.flow) || !callee->symbol) {
        *answer = !is_call(call.flow);
        return true;
    }
    reach to_callee;
    if (!call_reach(entry->program, &call, callee->symbol, MISSING_LIBRARY_FRAMES, &to_callee))
        return false;
    *answer = to_callee == REACH_NO;
    return true;
}

/* Tells a thread's entry from a return address. */
static bool settle_root(const image_list *images, chain *frames) {
    place *root = &frames->at[frames->count - 1];
    place entry = locate(images, root->raw, AS_PC);
    if (!root->is_return || !entry.symbol)
        return true;
    if (entry.address - entry.symbol->start > LARGEST_ENTRY_TAG)
        return true;
    bool is_entry;
    if (!is_thread_entry(root, root - 1, &entry, &is_entry))
        return false;
    if (is_entry)
        *root = place_in_function(entry.program, entry.symbol, entry.symbol->start, AS_PC);
    return true;
}

bool locate_chain(const image_list *images, const sample *walked, chain *out) {
    const uint64_t *words = walked->addresses;
    size_t count = walked->depth;
    if (walked->flags & SAMPLE_IN_SYSTEM_CALL)
        count = split_at_system_call(walked).kernel.depth;
    if (walked->flags & SAMPLE_MARKED)
        count--;
    while (count > 1 && is_stack_fill(words[count - 1]))
        count--;
    out->flags = walked->flags;
    out->count = count;

    address_role role = AS_PC;
    for (size_t i = 0; i < count; i++) {
        out->at[i] = locate(images, words[i], role);
        /* After EXC_RETURN comes the PC that the exception interrupted. */
        role = is_exception_return(images, words[i]) ? AS_PC : AS_RETURN_ADDRESS;
    }
    if (count < 2)
        return true;
    return settle_root(images, out);
}

void chain_remove(chain *frames, size_t index) {
    frames->count--;
    size_t following = frames->count - index;
    memmove(&frames->at[index], &frames->at[index + 1], following * sizeof *frames->at);
}

void chain_insert(chain *frames, size_t index, place added) {
    if (frames->count == DEPTH_LIMIT)
        chain_cut(frames, DEPTH_LIMIT - 1);
    size_t following = frames->count - index;
    memmove(&frames->at[index + 1], &frames->at[index], following * sizeof *frames->at);
    frames->at[index] = added;
    frames->count++;
}

void chain_cut(chain *frames, size_t count) {
    frames->count = count;
    frames->flags |= SAMPLE_TRUNCATED;
}
