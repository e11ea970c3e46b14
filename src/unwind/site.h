/* What the unwinder has worked out about each code address, so that it does so only once. */
#ifndef SCFW_UNWIND_SITE_H
#define SCFW_UNWIND_SITE_H

#include "image/debug_info.h"
#include "image/place.h"
#include "image/routine.h"
#include "stream/sample.h"

/* Where the paths from the entry give no rule: an epilogue's, the CFI's, and that of an exit path.
 */
enum { SITE_RULE_LIMIT = 3 };

typedef struct {
    frame_rule rule;
    bool is_doubtful; /* the code shows that it may not hold, so it serves only as a guess */
} site_rule;

/* A PC or a return address. */
typedef struct {
    place at;
    bool is_filled;
    bool is_root;           /* in a trap handler, or in the program's entry function */
    bool has_sought_rules;  /* by site_seek_rules */
    bool may_use_exit_path; /* that rule is still to be sought, if the others fail */
    uint8_t rule_count;
    site_rule rules[SITE_RULE_LIMIT]; /* in the order in which to try them */
} site;

/* Holds for one set of images, and is bounded by their code. */
typedef struct {
    const image_list *images;
    table sites; /* by address */
    table calls; /* by return address and callee: whether the one leads to the other */
    /* By a function, where in `return_addresses` those of the direct calls to it are. */
    table callers;
    word_list return_addresses;
} site_cache;

site_cache site_cache_new(const image_list *images);
/* Leaves the cache empty and usable. */
void site_cache_clear(site_cache *cache);

/* Belongs to the cache. NULL when memory runs out. */
site *site_of_pc(site_cache *cache, uint64_t pc);

/* Sets *caller to the site of `word` if that is a return address whose call can lead to `callee`,
 * at least as surely as `least`. Otherwise sets it to NULL. */
bool find_caller(site_cache *cache, uint64_t word, const site *callee, reach least, site **caller);

typedef struct {
    size_t first, count; /* in the cache's `return_addresses` */
    bool is_filled;
} call_list;

/* The direct calls to the function of `callee`, which has to have one. Reads all code, once. */
bool find_calls_to(site_cache *cache, const site *callee, call_list *calls);

/* Fills in the rules that are quick to find. False when memory runs out. */
bool site_seek_rules(site *code);

/* For site_rule_at. */
void site_seek_exit_path(site *code);

/* After site_seek_rules, for `index` from 0 up. NULL after the last rule. */
static inline const site_rule *site_rule_at(site *code, size_t index) {
    if (index == code->rule_count && code->may_use_exit_path)
        site_seek_exit_path(code);
    return index < code->rule_count ? &code->rules[index] : NULL;
}

static inline bool is_second_link_register(const arch *rules, int32_t number) {
    return number != NO_REGISTER && number == rules->second_link_register;
}

#endif
