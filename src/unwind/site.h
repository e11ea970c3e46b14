/* What the unwinder has worked out about each code address, so that it does so only once. */
#ifndef SCFW_UNWIND_SITE_H
#define SCFW_UNWIND_SITE_H

#include "image/debug_info.h"
#include "image/place.h"
#include "image/routine.h"

/* Where a frame rule comes from, in the order in which they are tried. An epilogue goes before CFI
 * because compilers leave epilogues out of it. */
typedef enum { FROM_EPILOGUE, FROM_CFI, FROM_EXIT_PATH, RULE_SOURCE_COUNT } rule_source;

typedef enum { RULE_NOT_SOUGHT, RULE_ABSENT, RULE_FOUND } rule_status;

/* A PC or a return address. */
typedef struct {
    place at;
    bool is_filled;
    bool is_root;                      /* in a trap handler, or in the program's entry function */
    uint8_t status[RULE_SOURCE_COUNT]; /* a rule_status */
    frame_rule rules[RULE_SOURCE_COUNT];
} site;

/* Holds for one set of images, and is bounded by their code. */
typedef struct {
    const image_list *images;
    table sites; /* by address */
    table calls; /* by return address and callee: whether the one leads to the other */
} site_cache;

site_cache site_cache_new(const image_list *images);
/* Leaves the cache empty and usable. */
void site_cache_clear(site_cache *cache);

/* Belongs to the cache. NULL when memory runs out. */
site *site_of_pc(site_cache *cache, uint64_t pc);

/* Sets *caller to the site of `word` if that is a return address whose call can lead to `callee`,
 * at least as surely as `least`. Otherwise sets it to NULL. */
bool find_caller(site_cache *cache, uint64_t word, const site *callee, reach least, site **caller);

/* For site_rule. */
void site_seek_rule(site *code, rule_source origin);

/* NULL if that source has no rule for the address. */
static inline const frame_rule *site_rule(site *code, rule_source origin) {
    if (code->status[origin] == RULE_NOT_SOUGHT)
        site_seek_rule(code, origin);
    return code->status[origin] == RULE_FOUND ? &code->rules[origin] : NULL;
}

static inline bool is_second_link_register(const arch *rules, int32_t number) {
    return number != NO_REGISTER && number == rules->second_link_register;
}

#endif
