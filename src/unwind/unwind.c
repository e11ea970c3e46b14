#include "unwind/unwind.h"

#include "image/exit_path.h"
#include "unwind/call_check.h"

/* In the order that they are tried. */
typedef enum { BY_EPILOGUE, BY_CFI, BY_EXIT_PATH, METHOD_COUNT } method;

typedef struct {
    place at;
    bool is_filled, is_root;
    bool is_tried[METHOD_COUNT], has_rule[METHOD_COUNT];
    frame_rule rules[METHOD_COUNT];
} site;

typedef struct {
    site *at;
    uint64_t pc, sp, frame, link, second_link;
    bool link_is_unsaved; /* we are inside the routine that saves it for this function */
} registers;

typedef struct {
    site *caller;
    reach answer;
} link_entry;

typedef struct {
    const stack_word *slots, *end;
} stack_words;

typedef enum { STEP_FAILED, STEP_TAKEN, STEP_GUESSED, STEP_ROOT } step_result;

unwinder unwinder_new(const image_list *images) {
    return (unwinder){images, TABLE_OF(site), TABLE_OF(link_entry)};
}

void unwinder_forget(unwinder *state) {
    table_clear(&state->sites);
    table_clear(&state->links);
}

static bool is_stack_address(uint64_t word) {
    return word - (SNAPSHOT_STACK_TOP - SNAPSHOT_STACK_REACH) < 2 * SNAPSHOT_STACK_REACH;
}

static bool is_code_word(uint64_t word) {
    return word != SNAPSHOT_NOTHING && word != SNAPSHOT_EXCEPTION_RETURN && !is_stack_address(word);
}

static bool is_second_link_register(const place *at, int32_t number) {
    return number != NO_REGISTER && number == at->program->rules->second_link_register;
}

static site *site_of(unwinder *state, uint64_t raw, bool is_return) {
    uint64_t key = raw | is_return;
    site *found = table_put(&state->sites, &key, sizeof key);
    if (!found || found->is_filled)
        return found;
    place *at = &found->at;
    *at = locate(state->images, raw, is_return);
    found->is_filled = handles_traps(at, &found->is_root);
    found->is_root |= at->symbol && at->symbol->start == at->program->entry;
    return found->is_filled ? found : NULL;
}

static const frame_rule *rule_of(site *from, method way) {
    const place *at = &from->at;
    if (!from->is_tried[way] && at->program) {
        frame_rule *rule = &from->rules[way];
        instruction call = {.via = at->program->rules->link_register};
        /* The CFI of a call to a saving routine takes effect after the call. */
        if (at->is_return)
            call_before(at->program, at->address, &call);
        uint64_t address = is_second_link_register(at, call.via) ? at->address : looked_up(at);
        if (way == BY_CFI)
            from->has_rule[way] = image_frame_rule(at->program, address, rule);
        else
            from->has_rule[way] =
                (way == BY_EXIT_PATH || !at->is_return) &&
                rule_from_exit_path(at->program, at->address, way == BY_EPILOGUE, rule);
    }
    from->is_tried[way] = true;
    return from->has_rule[way] ? &from->rules[way] : NULL;
}

/* Sets *caller to the return address's site if its call can lead to `callee`, at least that surely.
 */
static bool find_caller(unwinder *state, uint64_t word, const site *callee, reach least,
                        site **caller) {
    *caller = NULL;
    if (!is_code_word(word))
        return true;
    uint64_t key[] = {word, (uintptr_t)callee->at.symbol};
    link_entry *known = table_put(&state->links, key, sizeof key);
    if (known && !known->caller) {
        site *found = site_of(state, word, true);
        if (!found || !link_reach(&found->at, &callee->at, 0, &known->answer))
            return false;
        known->caller = found;
    }
    if (known && known->answer >= least)
        *caller = known->caller;
    return known != NULL;
}

static uint64_t register_value(const registers *now, int32_t number) {
    const arch *rules = now->at->at.program->rules;
    if (number == rules->stack_register)
        return now->sp;
    if (number == rules->frame_register)
        return now->frame;
    return number == rules->link_register                  ? now->link
           : is_second_link_register(&now->at->at, number) ? now->second_link
                                                           : SNAPSHOT_NOTHING;
}

/* A slot below SP has been popped already, so its value is back in the register. */
static uint64_t saved_value(const registers *now, stack_words words, saved_rule rule, uint64_t top,
                            uint64_t own_register) {
    if (rule.where != SAVED_ON_STACK)
        return rule.where == SAVED_IN_REGISTER ? register_value(now, rule.value) : SNAPSHOT_NOTHING;
    uint64_t address = top + (uint64_t)(int64_t)rule.value;
    if (address < now->sp || now->link_is_unsaved)
        return own_register;
    while (words.slots < words.end && words.slots->address < address)
        words.slots++;
    return words.slots < words.end && words.slots->address == address ? words.slots->value
                                                                      : SNAPSHOT_NOTHING;
}

static bool has_callers_from(stack_words words, uint64_t address) {
    for (; words.slots < words.end; words.slots++)
        if (words.slots->address >= address && is_code_word(words.slots->value))
            return true;
    return false;
}

typedef struct {
    unwinder *state;
    stack_words words;
    bool in_handler;    /* elsewhere, what looks like EXC_RETURN is a small negative number */
    bool reaches_top;   /* the target scanned the whole stack */
    uint64_t frame_top; /* of the frame at hand, as far as a rule has shown it */
} walk;

static bool try_rule(walk *trip, registers *now, const frame_rule *rule, step_result *result) {
    uint64_t base = register_value(now, rule->base_register),
             top = base + (uint64_t)(int64_t)rule->base_offset;
    bool is_second_link = rule->return_address.where == SAVED_IN_REGISTER &&
                          is_second_link_register(&now->at->at, rule->return_address.value);
    if (!is_stack_address(base) || (top < now->sp && !is_second_link))
        return true;
    uint64_t word = saved_value(now, trip->words, rule->return_address, top, now->link);
    site *caller;
    if (!find_caller(trip->state, word, now->at, REACH_MAYBE, &caller))
        return false;
    if ((word == SNAPSHOT_EXCEPTION_RETURN && trip->in_handler) ||
        rule->return_address.where == SAVED_NOWHERE)
        *result = STEP_ROOT;
    if (top <= SNAPSHOT_STACK_TOP)
        trip->frame_top = MAX(trip->frame_top, top);
    if (!caller)
        return true;
    uint64_t frame = saved_value(now, trip->words, rule->frame_pointer, top, now->frame);
    *now = (registers){
        caller,           word,          top, frame, is_second_link ? now->link : SNAPSHOT_NOTHING,
        SNAPSHOT_NOTHING, is_second_link};
    *result = STEP_TAKEN;
    return true;
}

/* With no rule that fits: the link register, or the next saved word whose call leads here. */
static bool guess(walk *trip, registers *now, step_result *result) {
    site *caller;
    uint64_t word = now->link, sp = now->sp;
    if (!find_caller(trip->state, word, now->at, now->at->at.symbol ? REACH_YES : REACH_MAYBE,
                     &caller))
        return false;
    for (const stack_word *slot = trip->words.slots; !caller && slot < trip->words.end; slot++) {
        word = slot->value;
        sp = slot->address + (now->at->at.program && now->at->at.program->wide ? 8 : 4);
        if (slot->address >= now->sp &&
            !find_caller(trip->state, word, now->at, REACH_YES, &caller))
            return false;
    }
    if (!caller)
        return true;
    *now = (registers){caller, word, sp, now->frame, SNAPSHOT_NOTHING, SNAPSHOT_NOTHING, false};
    *result = STEP_GUESSED;
    return true;
}

/* libgcc's __riscv_save_N ends by subtracting a register from SP, so its frame is known only from
 * its entry on. The caller's rule already counts the whole frame. */
static bool leave_saving_routine(walk *trip, registers *now, step_result *result) {
    site *caller;
    instruction call;
    int32_t used;
    if (!find_caller(trip->state, now->second_link, now->at, REACH_YES, &caller) ||
        (caller && !call_before(caller->at.program, caller->at.address, &call)))
        return false;
    const frame_rule *rule =
        caller && is_second_link_register(&caller->at, call.via) ? rule_of(caller, BY_CFI) : NULL;
    if (!rule || !stack_used_before(caller->at.program, call.target, now->at->at.address, &used))
        return true;
    uint64_t sp = now->sp + (uint64_t)((int64_t)used - rule->base_offset);
    *now = (registers){caller, now->second_link, sp, now->frame, now->link, SNAPSHOT_NOTHING, true};
    *result = STEP_TAKEN;
    return true;
}

static bool step(walk *trip, registers *now, step_result *result) {
    *result = now->at->is_root ? STEP_ROOT : STEP_FAILED;
    trip->frame_top = now->sp;
    for (method way = BY_EPILOGUE; *result == STEP_FAILED && way < METHOD_COUNT; way++) {
        const frame_rule *rule = rule_of(now->at, way);
        if (rule && !try_rule(trip, now, rule, result))
            return false;
    }
    if (*result == STEP_FAILED && !leave_saving_routine(trip, now, result))
        return false;
    if (*result != STEP_FAILED)
        return true;
    /* A thread's first function has nothing above it, and returns nowhere. */
    bool has_frame =
        trip->frame_top > now->sp || !is_code_word(now->link) || now->sp == SNAPSHOT_STACK_TOP;
    bool ends_handler =
        trip->in_handler && now->link == SNAPSHOT_EXCEPTION_RETURN && trip->frame_top == now->sp;
    if (!ends_handler &&
        (!trip->reaches_top || !has_frame || has_callers_from(trip->words, trip->frame_top)))
        return guess(trip, now, result);
    *result = STEP_ROOT;
    return true;
}

static sample with_addresses(const sample *raw, const uint64_t *addresses, size_t count,
                             uint32_t flags) {
    sample walked = *raw;
    walked.snapshot = NULL;
    walked.addresses = addresses;
    walked.depth = (uint32_t)count;
    walked.flags = flags;
    return walked;
}

static bool unwind_snapshot(unwinder *state, const sample *raw, uint64_t *out, sample *walked) {
    const stack_snapshot *snapshot = raw->snapshot;
    const snapshot_registers *first = &snapshot->registers;
    /* Each frame takes its address from a register or a word of its own. */
    size_t limit = MIN(sizeof *first / sizeof first->pc + 2 * snapshot->word_count, DEPTH_LIMIT);
    size_t count = 0;
    walk trip = {state,
                 {snapshot->words, snapshot->words + snapshot->word_count},
                 (raw->flags & SAMPLE_INTERRUPT) != 0,
                 !(raw->flags & SAMPLE_TRUNCATED),
                 0};
    registers now = {site_of(state, first->pc, false),
                     first->pc,
                     first->sp,
                     first->frame_pointer,
                     first->link_register,
                     first->second_link_register,
                     false};
    uint32_t flags = (raw->flags & ~(uint32_t)SAMPLE_TRUNCATED) | SAMPLE_UNWOUND;
    step_result result = STEP_TAKEN;
    while (result != STEP_FAILED && result != STEP_ROOT && count < limit) {
        out[count++] = now.pc;
        while (trip.words.slots < trip.words.end && trip.words.slots->address < now.sp)
            trip.words.slots++;
        if (!now.at || !step(&trip, &now, &result))
            return false;
        flags |= result == STEP_GUESSED ? SAMPLE_GUESSED : 0;
    }
    *walked = with_addresses(raw, out, count, flags | (result == STEP_ROOT ? 0 : SAMPLE_TRUNCATED));
    return true;
}

sample scan_sample(const sample *raw, uint64_t buffer[DEPTH_LIMIT]) {
    const stack_snapshot *snapshot = raw->snapshot;
    if (!snapshot)
        return *raw;
    uint64_t link = snapshot->registers.link_register;
    size_t count = 0;
    buffer[count++] = snapshot->registers.pc;
    bool is_linked = is_code_word(link),
         is_over = raw->flags & SAMPLE_INTERRUPT && link == SNAPSHOT_EXCEPTION_RETURN;
    if (is_linked)
        buffer[count++] = link;
    for (size_t i = 0; i < snapshot->word_count && !is_over && count < DEPTH_LIMIT; i++) {
        uint64_t word = snapshot->words[i].value;
        is_over = word == SNAPSHOT_EXCEPTION_RETURN;
        if (is_code_word(word))
            buffer[count++] = word;
    }
    return with_addresses(raw, buffer, count,
                          raw->flags | SAMPLE_SCANNED | (is_linked ? SAMPLE_LINKED : 0));
}

static bool has_cfi(const image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        if (image_has_cfi(images->at[i]))
            return true;
    return false;
}

bool unwind_sample(unwinder *state, const sample *raw, uint64_t buffer[DEPTH_LIMIT],
                   sample *walked) {
    if (raw->snapshot && has_cfi(state->images))
        return unwind_snapshot(state, raw, buffer, walked);
    *walked = scan_sample(raw, buffer);
    return true;
}
