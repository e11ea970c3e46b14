#include "unwind/site.h"

#include "image/direct_calls.h"
#include "image/entry_path.h"
#include "image/exit_path.h"
#include "unwind/call_check.h"
#include "unwind/snapshot.h"

typedef struct {
    site *caller; /* NULL until `answer` is known */
    reach answer;
} known_call;

site_cache site_cache_new(const image_list *images) {
    return (site_cache){.images = images,
                        .sites = TABLE_OF(site),
                        .calls = TABLE_OF(known_call),
                        .callers = TABLE_OF(call_list)};
}

void site_cache_clear(site_cache *cache) {
    table_clear(&cache->sites);
    table_clear(&cache->calls);
    table_clear(&cache->callers);
    free(cache->return_addresses.at);
    cache->return_addresses = (word_list){0};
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

bool find_calls_to(site_cache *cache, const site *callee, call_list *calls) {
    uintptr_t key = (uintptr_t)callee->at.symbol;
    call_list *known = table_put(&cache->callers, &key, sizeof key);
    if (!known)
        return false;
    if (!known->is_filled) {
        word_list *all = &cache->return_addresses;
        size_t first = all->count;
        if (!list_direct_calls(callee->at.program, callee->at.symbol, all))
            return false;
        *known = (call_list){.first = first, .count = all->count - first, .is_filled = true};
    }
    *calls = *known;
    return true;
}

static void add_rule(site *code, site_rule added) {
    code->rules[code->rule_count] = added;
    code->rule_count++;
}

/* An epilogue needs no knowledge of what came before it. At a call the frame is whole, even if the
 * epilogue comes next. */
static void add_epilogue_rule(site *code) {
    const place *at = &code->at;
    const bool straight_only = true;
    frame_rule rule;
    if (!at->is_return && rule_from_exit_path(at->program, at->address, straight_only, &rule))
        add_rule(code, (site_rule){.rule = rule});
}

void site_seek_exit_path(site *code) {
    code->may_use_exit_path = false;
    const bool straight_only = false;
    frame_rule rule;
    if (rule_from_exit_path(code->at.program, code->at.address, straight_only, &rule))
        add_rule(code, (site_rule){.rule = rule});
}

/* Where the code and the CFI differ, the code is right. The CFI is then not even tried, since the
 * word that it names may be a stale return address that fits. */
bool site_seek_rules(site *code) {
    const place *at = &code->at;
    if (!at->program) {
        code->has_sought_rules = true;
        return true;
    }
    path_finding finding = PATHS_SHOW_NOTHING;
    frame_rule by_paths;
    if (at->symbol &&
        !follow_entry_paths(at->program, at->symbol, looked_up(at), &finding, &by_paths))
        return false;
    code->has_sought_rules = true;

    frame_rule by_cfi;
    bool has_cfi = image_frame_rule(at->program, looked_up(at), &by_cfi);
    bool is_declared_root = has_cfi && by_cfi.return_address.where == SAVED_NOWHERE;
    if (finding == PATHS_GIVE_RULE && !is_declared_root) {
        add_rule(code, (site_rule){.rule = by_paths});
        return true;
    }
    add_epilogue_rule(code);
    code->may_use_exit_path = true;
    if (!has_cfi && finding == PATHS_SUGGEST_RULE) {
        site_seek_exit_path(code);
        add_rule(code, (site_rule){.rule = by_paths, .is_doubtful = true});
    }
    if (!has_cfi)
        return true;
    bool starts_from_sp = by_cfi.base_register == at->program->rules->stack_register;
    bool is_refuted = finding == PATHS_REFUTE_CFI || finding == PATHS_END_OTHER_FRAME;
    if (finding == PATHS_END_OTHER_FRAME)
        site_seek_exit_path(code);
    add_rule(code, (site_rule){.rule = by_cfi, .is_doubtful = is_refuted && starts_from_sp});
    return true;
}
