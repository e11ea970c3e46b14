/* Finds in the code the caller that an unwinder has left out between two frames. */
#ifndef SCFW_UNWIND_SKIPPED_CALLER_H
#define SCFW_UNWIND_SKIPPED_CALLER_H

#include "image/place.h"

typedef enum {
    WAY_NONE,     /* the outer frame cannot lead to the inner one */
    WAY_UNKNOWN,  /* it can, through one of several functions */
    WAY_IN_PART,  /* through `caller`, which may have called others on the way */
    WAY_COMPLETE, /* through `caller` alone */
} way_kind;

typedef struct {
    way_kind kind;
    /* The return address of its call, or its start if more than one call would do. */
    place caller;
} skipped_way;

/* Which functions an unwinder can leave out besides the first. */
typedef enum { SKIPS_ANY_FUNCTION, SKIPS_FRAMELESS_FUNCTIONS } skip_rule;

/* `outer` has to follow a direct call, and `inner` has to lie in a function. */
bool find_skipped_caller(const place *outer, const place *inner, skip_rule rule, skipped_way *way);

/* The same where `leaf` may be a routine that saves registers. The link register then holds the
 * return address of the function that has called it. WAY_NONE if it is no such routine. */
bool find_saved_function(const place *outer, const place *leaf, skipped_way *way);

#endif
