#include "unwind/site.h"

#include "image/exit_path.h"
#include "unwind/call_check.h"
#include "unwind/snapshot.h"

typedef struct {
    site *caller; /* NULL until `answer` is known */
    reach answer;
} known_call;

site_cache site_cache_new(const image_list *images) {
    return (site_cache){.images = images, .sites = TABLE_OF(site), .calls = TABLE_OF(known_call)};
}

void site_cache_clear(site_cache *cache) {
    table_clear(&cache->sites);
    table_clear(&cache->calls);
}

static bool fill_site(site *code, place at) {
    bool is_handler;
    if (!handles_traps(&at, &is_handler))
        return false;
    bool is_entry = at.symbol && at.symbol->start == at.program->entry;
    code->at = at;
    code->is_root = is_handler || is_entry;
    code->is_filled = true;
    return true;
}

static inline site *site_of(site_cache *cache, uint64_t raw, address_role role) {
    /* A snapshot's PC is even, so bit 0 can keep the two roles of one address apart. */
    uint64_t key = role == AS_RETURN_ADDRESS ? raw | 1 : raw;
    site *code = table_put(&cache->sites, &key, sizeof key);
    if (!code || code->is_filled)
        return code;
    return fill_site(code, locate(cache->images, raw, role)) ? code : NULL;
}

site *site_of_pc(site_cache *cache, uint64_t pc) {
    return site_of(cache, pc, AS_PC);
}

bool find_caller(site_cache *cache, uint64_t word, const site *callee, reach least, site **caller) {
    *caller = NULL;
    if (!is_code_word(word))
        return true;
    uint64_t key[] = {word, (uintptr_t)callee->at.symbol};
    known_call *call = table_put(&cache->calls, key, sizeof key);
    if (!call)
        return false;
    if (!call->caller) {
        site *found = site_of(cache, word, AS_RETURN_ADDRESS);
        if (!found)
            return false;
        if (!caller_reach(&found->at, &callee->at, NO_MISSING_FRAMES, &call->answer))
            return false;
        call->caller = found;
    }
    if (call->answer >= least)
        *caller = call->caller;
    return true;
}

/* The CFI of a call to a register-saving routine takes effect after the call. */
static uint64_t cfi_address(const place *at) {
    if (!at->is_return)
        return at->address;
    instruction call;
    if (!call_before(at->program, at->address, &call))
        return looked_up(at);
    return is_second_link_register(at->program->rules, call.via) ? at->address : looked_up(at);
}

static bool find_rule(const place *at, rule_source origin, frame_rule *rule) {
    if (!at->program)
        return false;
    if (origin == FROM_CFI)
        return image_frame_rule(at->program, cfi_address(at), rule);
    bool straight_only = origin == FROM_EPILOGUE;
    /* At a call the frame is whole, so CFI describes it even if the epilogue comes next. */
    if (straight_only && at->is_return)
        return false;
    return rule_from_exit_path(at->program, at->address, straight_only, rule);
}

void site_seek_rule(site *code, rule_source origin) {
    bool is_found = find_rule(&code->at, origin, &code->rules[origin]);
    code->status[origin] = is_found ? RULE_FOUND : RULE_ABSENT;
}
