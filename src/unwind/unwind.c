#include "unwind/unwind.h"

#include "stream/system_call.h"
#include "unwind/other_world.h"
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
    truncation cause = limit == DEPTH_LIMIT ? TRUNCATED_BY_DEPTH : TRUNCATED_WITHOUT_RULE;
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
        else
            cause = walk.failure;
        break;
    }
    if (flags & SAMPLE_TRUNCATED)
        flags |= (uint32_t)cause << SAMPLE_TRUNCATION_SHIFT;
    *walked = with_addresses(raw, addresses, count, flags);
    return true;
}

/* Unwinds as if the sample had been taken with these registers, and puts the stand-in for the other
 * state before the result. */
static bool unwind_from(site_cache *cache, const sample *raw, snapshot_registers registers,
                        uint64_t *addresses, sample *walked) {
    stack_snapshot moved = *raw->snapshot;
    moved.registers = registers;
    sample supposed = *raw;
    supposed.snapshot = &moved;
    if (!unwind_snapshot(cache, &supposed, addresses, walked))
        return false;
    walked->depth = MIN(walked->depth + 1, DEPTH_LIMIT);
    memmove(addresses + 1, addresses, (walked->depth - 1) * sizeof *addresses);
    addresses[0] = raw->snapshot->registers.pc;
    return true;
}

static bool leave_without_callers(const sample *raw, uint64_t *addresses, sample *walked) {
    addresses[0] = raw->snapshot->registers.pc;
    *walked = with_addresses(raw, addresses, 1, raw->flags | SAMPLE_UNWOUND);
    return true;
}

/* Takes each word for the return address of the function that has called secure code. The right
 * one is where that function's frame ends, and rules then lead all the way to the root. */
static bool unwind_secure_world(site_cache *cache, const sample *raw, uint64_t *addresses,
                                sample *walked) {
    const stack_snapshot *snapshot = raw->snapshot;
    if (snapshot->word_count == 0)
        return leave_without_callers(raw, addresses, walked);
    for (size_t i = 0; i < MIN(snapshot->word_count, MOST_STALE_WORDS); i++) {
        uint64_t word = snapshot->words[i].value;
        world_call call;
        if (!find_call_to_secure_world(cache->images, word, &call))
            return false;
        if (!call.address)
            continue;
        snapshot_registers registers = snapshot->registers;
        registers.pc = call.address;
        if (!unwind_from(cache, raw, registers, addresses, walked))
            return false;
        bool has_used_word = walked->depth > 2 && addresses[2] == word;
        if (!has_used_word || walked->flags & (SAMPLE_GUESSED | SAMPLE_TRUNCATED))
            continue;
        addresses[1] = call.return_address;
        if (call.is_one_of_several)
            walked->flags |= SAMPLE_GUESSED;
        return true;
    }
    *walked = scan_sample(raw, addresses);
    return true;
}

/* A call of non-secure code pushes its return address and a status word. */
static bool unwind_non_secure_world(site_cache *cache, const sample *raw, uint64_t *addresses,
                                    sample *walked) {
    snapshot_registers registers = raw->snapshot->registers;
    registers.pc = read_stack_word(stack_of(raw->snapshot), registers.sp);
    registers.sp += 2 * sizeof(uint32_t);
    if (is_code_word(registers.pc))
        return unwind_from(cache, raw, registers, addresses, walked);
    return leave_without_callers(raw, addresses, walked);
}

static bool images_have_cfi(const image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        if (image_has_cfi(images->at[i]))
            return true;
    return false;
}

static bool unwind_stack(unwinder *unwinding, const sample *raw, uint64_t buffer[DEPTH_LIMIT],
                         sample *walked) {
    if (!raw->snapshot || !images_have_cfi(unwinding->cache.images)) {
        *walked = scan_sample(raw, buffer);
        return true;
    }
    if (raw->snapshot->registers.pc == PC_IN_SECURE_WORLD)
        return unwind_secure_world(&unwinding->cache, raw, buffer, walked);
    if (raw->snapshot->registers.pc == PC_IN_NON_SECURE_WORLD)
        return unwind_non_secure_world(&unwinding->cache, raw, buffer, walked);
    return unwind_snapshot(&unwinding->cache, raw, buffer, walked);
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
