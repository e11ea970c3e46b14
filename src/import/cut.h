/* Cuts a span at a character that a search has found in it. */
#ifndef SCFW_IMPORT_CUT_H
#define SCFW_IMPORT_CUT_H

#include "base/span.h"

static inline span span_before(span whole, const char *found) {
    return span_first(whole, (size_t)(found - whole.at));
}

static inline span span_after(span whole, const char *found) {
    return span_from(whole, (size_t)(found - whole.at) + 1);
}

#endif
