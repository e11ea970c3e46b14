/* An ELF's whole symbol table. An image keeps only the symbols among code, but the doctor also
 * needs variables, and the constants of the linker and of Kconfig. */
#ifndef SCFW_ANALYSIS_DOCTOR_LINKED_SYMBOLS_H
#define SCFW_ANALYSIS_DOCTOR_LINKED_SYMBOLS_H

#include "image/image.h"

typedef enum { LINKED_FUNCTION, LINKED_VARIABLE, LINKED_CONSTANT, LINKED_LABEL } linked_kind;

/* The strings belong to the image. */
typedef struct {
    const char *name;
    uint64_t value; /* a function's is without the Thumb bit */
    uint64_t size;
    linked_kind kind;
    bool is_local;
    id unit; /* numbers a local symbol's C file; NO_ID if it has none, as after LTO */
    const char *section_name;  /* NULL if it occupies no memory */
    bool is_loaded, is_in_ram; /* its section has contents; is writable */
} linked_symbol;

typedef VEC(linked_symbol) linked_symbol_list;

/* In the order of their values. The caller frees symbols->at, whether or not this succeeds. */
bool read_linked_symbols(const image *program, linked_symbol_list *symbols);
/* Also finds a compiler's copy, such as `name.lto_priv.0`. NULL if there is none. */
const linked_symbol *find_linked_symbol(const linked_symbol_list *symbols, const char *name);

#endif
