/* From a symbol's spelling to a function's name. */
#ifndef SCFW_IMAGE_NAMES_H
#define SCFW_IMAGE_NAMES_H

#include "base/text.h"
#include "image/image.h"

/* Replaces `name` with the symbol demangled and without compiler suffixes. */
bool readable_name(const char *symbol_name, text *name);

typedef struct {
    bool is_static;    /* and no clone of a global function */
    bool has_namesake; /* another function of the image has its readable name */
} name_standing;

/* `readable` is the function's readable name. */
bool name_standing_of(image *program, const symbol *function, const char *readable,
                      name_standing *standing);
bool image_has_name(image *program, const char *readable, bool *found);
void name_index_free(struct name_index *index);

#endif
