/* From a symbol's spelling to a function's name. */
#ifndef SCFW_IMAGE_NAMES_H
#define SCFW_IMAGE_NAMES_H

#include "base/text.h"
#include "image/image.h"

bool is_mangled(const char *name);
/* Replaces `name` with the symbol demangled and without compiler suffixes. */
bool readable_name(const char *symbol_name, text *name);

/* Where C has a source file, Rust's symbols name a unit of the compiler's work, which changes from
 * build to build. So a Rust function is known by its path alone. `file` may be NULL. */
bool is_rust_function(const char *symbol_name, const char *file);
bool is_rust_codegen_unit(span file);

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
