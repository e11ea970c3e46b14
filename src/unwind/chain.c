#include "unwind/chain.h"

#include "image/routine.h"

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

/* A root at a function's first byte that follows no call is a thread's entry. */
static bool settle_root(const image_list *images, place *root) {
    place entry = locate(images, root->raw, AS_PC);
    if (!entry.symbol || entry.symbol->start != entry.address)
        return true;
    instruction call;
    if (!call_before(entry.program, entry.address, &call))
        return false;
    if (is_call(call.flow))
        return true;
    code_view code;
    if (image_code(entry.program, entry.address, &code))
        *root = entry;
    return true;
}

bool locate_chain(const image_list *images, const sample *walked, chain *out) {
    const uint64_t *words = walked->addresses;
    size_t count = walked->depth;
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
    return settle_root(images, &out->at[count - 1]);
}

void chain_remove(chain *frames, size_t index) {
    frames->count--;
    size_t following = frames->count - index;
    memmove(&frames->at[index], &frames->at[index + 1], following * sizeof *frames->at);
}
