#include "image/aliases.h"

/* One weak name beside another is an ordinary alias. From two on they are a table of handlers. */
enum { FEWEST_WEAK_HANDLERS = 2 };

/* Longer names are C++, and no handler's. */
enum { HANDLER_NAME_SIZE = 64 };

static bool mentions_one_of(const char *name, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strstr(name, words[i]))
            return true;
    return false;
}

/* As Default_Handler, IntDefaultHandler, Dummy_Handler, DefaultISR and __unhandled_user_irq. */
static bool is_named_as_default_handler(const symbol *alias) {
    static const char *const fallbacks[] = {"default",    "dummy",    "unhandled",
                                            "unexpected", "spurious", "unused"};
    static const char *const handlers[] = {"handler",   "isr",  "irq",   "interrupt",
                                           "exception", "trap", "vector"};
    size_t size = strlen(alias->name);
    if (size >= HANDLER_NAME_SIZE)
        return false;
    char lower_case[HANDLER_NAME_SIZE];
    for (size_t i = 0; i < size; i++)
        lower_case[i] = (char)(alias->name[i] | ASCII_LOWER_CASE_BIT);
    lower_case[size] = '\0';
    if (!mentions_one_of(lower_case, fallbacks, COUNT_OF(fallbacks)))
        return false;
    return mentions_one_of(lower_case, handlers, COUNT_OF(handlers));
}

/* The C libraries keep these older or narrower names for functions that have a standard one. */
static bool is_obsolete(const symbol *alias) {
    static const char *const names[] = {"cfree", "bcmp",  "index", "rindex",
                                        "drem",  "dremf", "gamma", "gammaf"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(alias->name, names[i]) == 0)
            return true;
    /* newlib-nano's iprintf, sniprintf, _vfiprintf_r and siscanf are printf and its kin. */
    return strstr(alias->name, "iprintf") || strstr(alias->name, "iscanf");
}

static size_t leading_underscores(const symbol *alias) {
    return strspn(alias->name, "_");
}

/* A label for a region does not, nor does a name of a part of the code that the first one names. */
static bool may_stand_for(const symbol *alias, const symbol *first) {
    if (alias->kind != SYMBOL_FUNCTION && alias->kind != SYMBOL_LABEL)
        return false;
    return !alias->sized || alias->end == first->end;
}

/* A local label may be a loop's, and a name with more underscores is a library's internal one. */
static bool may_be_target_of_weak_names(const symbol *alias, const symbol *first) {
    if (alias->binding == BINDING_WEAK)
        return false;
    if (alias->binding == BINDING_LOCAL && alias->kind != SYMBOL_FUNCTION)
        return false;
    return leading_underscores(alias) <= leading_underscores(first);
}

static size_t count_weak(const symbol *aliases, size_t count) {
    size_t weak = 0;
    for (size_t i = 0; i < count; i++)
        if (aliases[i].binding == BINDING_WEAK)
            weak++;
    return weak;
}

/* In rising order of how well a name describes the code. */
typedef enum {
    ALIAS_OBSOLETE,
    ALIAS_PLAIN,
    ALIAS_TARGET_OF_WEAK_NAMES,
    ALIAS_DEFAULT_HANDLER
} alias_rank;

static alias_rank rank_of(const symbol *alias, const symbol *first, size_t weak_count) {
    if (is_obsolete(alias))
        return ALIAS_OBSOLETE;
    if (is_named_as_default_handler(alias))
        return ALIAS_DEFAULT_HANDLER;
    bool is_handler_table = first->binding == BINDING_WEAK && weak_count >= FEWEST_WEAK_HANDLERS;
    if (is_handler_table && may_be_target_of_weak_names(alias, first))
        return ALIAS_TARGET_OF_WEAK_NAMES;
    return ALIAS_PLAIN;
}

/* Of equal ranks the earliest wins. `free` should replace `cfree`, and `__libc_free` should not
 * come between them. */
static size_t find_best(const symbol *aliases, size_t count) {
    const symbol *first = &aliases[0];
    size_t weak_count = count_weak(aliases, count);
    size_t best = 0;
    alias_rank best_rank = rank_of(first, first, weak_count);
    for (size_t i = 1; i < count; i++) {
        if (!may_stand_for(&aliases[i], first))
            continue;
        alias_rank rank = rank_of(&aliases[i], first, weak_count);
        if (rank == ALIAS_PLAIN && leading_underscores(&aliases[i]) > leading_underscores(first))
            continue;
        if (rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

void put_best_alias_first(symbol *aliases, size_t count) {
    if (count < 2)
        return;
    size_t best = find_best(aliases, count);
    if (best == 0)
        return;
    symbol chosen = aliases[best];
    chosen.end = aliases[0].end;
    chosen.sized = aliases[0].sized;
    chosen.kind = aliases[0].kind;
    chosen.thumb = aliases[0].thumb;
    memmove(&aliases[1], &aliases[0], best * sizeof *aliases);
    aliases[0] = chosen;
}
