/* Matches a name against many patterns at once, with the results of pattern_matches.
 *
 * Each pattern is split into branches, and each distinct branch is filed under a literal that its
 * matches must contain. A name is tested only against the branches whose literal it holds, and
 * regexec runs only where comparing that literal cannot decide. */
#ifndef SCFW_BASE_PATTERN_INDEX_H
#define SCFW_BASE_PATTERN_INDEX_H

#include "base/pattern.h"

#include <limits.h>

/* More would save passes over the names, and make every set larger and slower to combine. */
enum { PATTERN_INDEX_CAPACITY = 1024 };

/* One bit for each pattern of an index, in the order of adding, lowest bit first. */
typedef struct {
    uint8_t bytes[PATTERN_INDEX_CAPACITY / CHAR_BIT];
} pattern_set;

static inline bool pattern_set_has(const pattern_set *set, size_t number) {
    return set->bytes[number / CHAR_BIT] & 1U << number % CHAR_BIT;
}

static inline void pattern_set_add(pattern_set *set, size_t number) {
    set->bytes[number / CHAR_BIT] |= (uint8_t)(1U << number % CHAR_BIT);
}

static inline void pattern_set_add_all(pattern_set *restrict set,
                                       const pattern_set *restrict added) {
    for (size_t i = 0; i < sizeof set->bytes; i++)
        set->bytes[i] |= added->bytes[i];
}

static inline void pattern_set_remove_all(pattern_set *restrict set,
                                          const pattern_set *restrict removed) {
    for (size_t i = 0; i < sizeof set->bytes; i++)
        set->bytes[i] &= (uint8_t)~removed->bytes[i];
}

static inline void pattern_set_keep_only(pattern_set *restrict set,
                                         const pattern_set *restrict kept) {
    for (size_t i = 0; i < sizeof set->bytes; i++)
        set->bytes[i] &= kept->bytes[i];
}

static inline bool pattern_set_is_empty(const pattern_set *set) {
    static const pattern_set empty;
    return memcmp(set, &empty, sizeof empty) == 0;
}

typedef struct pattern_index pattern_index;

/* NULL when memory runs out. */
pattern_index *pattern_index_new(void);
void pattern_index_free(pattern_index *index);
/* Borrows `expression`. At most PATTERN_INDEX_CAPACITY may be added. */
bool pattern_index_add(pattern_index *index, const pattern *expression);
/* Adds the patterns that match `name` to `matches`. */
void pattern_index_match(pattern_index *index, const char *name, pattern_set *matches);

#endif
