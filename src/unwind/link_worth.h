/* Whether the link register holds a caller that a walk along frame pointers would skip. */
#ifndef SCFW_UNWIND_LINK_WORTH_H
#define SCFW_UNWIND_LINK_WORTH_H

#include "image/place.h"

typedef enum {
    LINK_IRRELEVANT, /* no unwinder records the register, or there is no means to tell */
    LINK_NEEDED,     /* the frame chain skips the caller, which the register holds */
    LINK_REDUNDANT,  /* the chain starts with the caller */
    LINK_UNDECIDED,
} link_worth;

/* By the function's code, and by CFI where the code does not tell. */
bool link_worth_at(const place *leaf, link_worth *worth);
/* By CFI alone. The leaf has to lie in an image. */
link_worth link_worth_by_cfi(const place *leaf);

#endif
