/* Finds the functions of a profile that a symbol of an image stands for. */
#ifndef SCFW_SYMBOLIZE_FUNCTION_FINDER_H
#define SCFW_SYMBOLIZE_FUNCTION_FINDER_H

#include "base/text.h"
#include "image/image.h"
#include "profile/profile.h"

typedef struct {
    profile *model;
    image *program;       /* the caller sets this */
    bool has_many_images; /* and this, so that a function's image has to fit too */
    table by_name;        /* from a readable name to an id_list of functions */
    id_list found;        /* by the last search */
    text name;
} function_finder;

/* Free the finder whether or not this succeeds. */
bool function_finder_init(function_finder *finder, profile *model);
void function_finder_free(function_finder *finder);

/* Sets `found` to the functions with the symbol's name: itself, its clones and inlined copies. */
bool find_functions_of(function_finder *finder, const symbol *entry);
/* Sets `found` to the functions with a readable name. */
bool find_functions_named(function_finder *finder, span name);

/* It came from text, which has names and no addresses. */
static inline bool is_imported(const function *named) {
    return named->image == NO_ID;
}

/* Notes that some code of `shown` also goes under a symbol's name. */
bool add_other_name(function_finder *finder, other_name added, const char *symbol_name);

#endif
