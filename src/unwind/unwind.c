#include "unwind/unwind.h"

#include "stream/system_call.h"
#include "unwind/step.h"

unwinder unwinder_new(const image_list *images) {
    return (unwinder){.cache = site_cache_new(images)};
}

void unwinder_forget(unwinder *unwinding) {
    site_cache_clear(&unwinding->cache);
}

/* Each frame takes its address from a register or a word of its own, so a walk that has had twice
 * as many frames as words is going round in a circle. */
static size_t depth_limit(const stack_snapshot *snapshot) {
    size_t register_count = sizeof snapshot->registers / sizeof snapshot->registers.pc;
    return MIN(register_count + 2 * snapshot->word_count, DEPTH_LIMIT);
}

static bool unwind_snapshot(site_cache *cache, const sample *raw, uint64_t *addresses,
                            sample *walked) {
    const stack_snapshot *snapshot = raw->snapshot;
    site *leaf = site_of_pc(cache, snapshot->registers.pc);
    if (!leaf)
        return false;
    frame_cursor walk = {.cache = cache,
                         .stack = stack_of(snapshot),
                         .frame = {.registers = snapshot->registers, .code = leaf},
                         .in_handler = (raw->flags & SAMPLE_INTERRUPT) != 0,
                         .is_whole_stack = !(raw->flags & SAMPLE_TRUNCATED)};
    uint32_t flags = raw->flags | SAMPLE_UNWOUND | SAMPLE_TRUNCATED; /* until the root is met */
    size_t limit = depth_limit(snapshot);
    size_t count = 0;
    while (count < limit) {
        addresses[count] = walk.frame.registers.pc;
        count++;
        step_result result = step_to_caller(&walk);
        if (result == STEP_TAKEN)
            continue;
        if (result == STEP_GUESSED) {
            flags |= SAMPLE_GUESSED;
            continue;
        }
        if (result == STEP_NO_MEMORY)
            return false;
        if (result == STEP_AT_ROOT)
            flags &= ~(uint32_t)SAMPLE_TRUNCATED;
        break;
    }
    *walked = with_addresses(raw, addresses, count, flags);
    return true;
}

static bool images_have_cfi(const image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        if (image_has_cfi(images->at[i]))
            return true;
    return false;
}

static bool unwind_stack(unwinder *unwinding, const sample *raw, uint64_t buffer[DEPTH_LIMIT],
                         sample *walked) {
    if (raw->snapshot && images_have_cfi(unwinding->cache.images))
        return unwind_snapshot(&unwinding->cache, raw, buffer, walked);
    *walked = scan_sample(raw, buffer);
    return true;
}

static bool unwind_system_call(unwinder *unwinding, const sample *raw, uint64_t buffer[DEPTH_LIMIT],
                               sample *walked) {
    sample_parts snapshots = split_at_system_call(raw);
    sample_parts chains;
    uint64_t caller_buffer[DEPTH_LIMIT];
    if (!unwind_stack(unwinding, &snapshots.kernel, buffer, &chains.kernel))
        return false;
    if (!unwind_stack(unwinding, &snapshots.caller, caller_buffer, &chains.caller))
        return false;
    *walked = join_at_system_call(&chains, buffer);
    return true;
}

bool unwind_sample(unwinder *unwinding, const sample *raw, uint64_t buffer[DEPTH_LIMIT],
                   sample *walked) {
    if (raw->snapshot && raw->snapshot->caller)
        return unwind_system_call(unwinding, raw, buffer, walked);
    return unwind_stack(unwinding, raw, buffer, walked);
}
