/* One program's symbols and code, from an ELF file or a symbol list. Addresses are as linked. */
#ifndef SCFW_IMAGE_IMAGE_H
#define SCFW_IMAGE_IMAGE_H

#include "arch/arch.h"
#include "base/source.h"
#include "image/ranges.h"

#include <libelf.h>

/* In order of preference among symbols at one address. */
typedef enum {
    SYMBOL_FUNCTION,
    SYMBOL_LABEL,
    SYMBOL_START_LABEL,
    SYMBOL_LINKER_LABEL,
    SYMBOL_DATA
} symbol_kind;
typedef enum { BINDING_GLOBAL, BINDING_WEAK, BINDING_LOCAL } symbol_binding;

typedef struct {
    const char *name;
    const char *file; /* of a local symbol, else NULL; one pointer for each translation unit */
    uint64_t start;
    uint64_t end; /* of its size or its reach */
    uint64_t section_end;
    id table_order;
    uint8_t kind, binding;
    bool sized, thumb;
} symbol;

typedef struct {
    uint64_t start, end;
    size_t index;
    uint64_t file_offset;
    const uint8_t *bytes; /* read when first needed */
    bool has_bytes, executable;
} section;

/* A mapping symbol: what the bytes hold from here on, 'd' for data. */
typedef struct {
    uint64_t start;
    char content;
} mapping;

/* An ELF file with what keeps it readable. */
typedef struct {
    Elf *elf;
    os_file handle;
    char *memory;
} elf_file;

typedef struct image {
    char *path;
    char *label;     /* tells it from the other images */
    uint64_t offset; /* run-time address minus link address */
    uint64_t entry;
    const arch *rules;
    bool wide, big_endian, code_big_endian;
    bool relocatable; /* so calls have no targets yet */
    bool is_list;
    elf_file file, debug_file;
    char build_id[129];
    VEC(section) sections; /* those that occupy memory */
    VEC(symbol) symbols;   /* ascending, once indexed */
    VEC(mapping) mappings;
    table names; /* of a list's symbols and of source files */
    range_index index;
    /* Each of these is built when first needed, and freed by the module that builds it. */
    range_index script_index;
    struct routine **routines;
    struct debug_info *debug;
    struct name_census *census;
} image;

typedef VEC(image *) image_list;

image *image_new(const char *path);
void image_free(image *program);

/* Sorts the symbols and decides which of them names each address. */
bool image_index(image *program);
symbol_kind kind_of_label(const char *name);
/* Mapping symbols and the assembler's local labels neither name nor end a function. */
bool is_invisible_symbol(const char *name);

static inline const symbol *image_symbol_at(const image *program, uint64_t address) {
    id found = range_index_find(&program->index, address);
    return found == NO_ID ? NULL : &program->symbols.at[found];
}

/* The symbol that Zephyr's script would choose, or NULL. */
bool image_script_symbol(image *program, uint64_t address, const symbol **found);

section *image_section_at(const image *program, uint64_t address);
/* NULL if the file has no bytes for the section. */
const uint8_t *image_section_bytes(const image *program, section *part);
/* False if there are no code bytes at the address, or no decoder for them. */
bool image_code(const image *program, uint64_t address, code_view *code);
bool image_has_code(const image *program);
/* The mapping symbol in force at the address, or NULL. */
const mapping *image_mapping_at(const image *program, uint64_t address);
bool images_overlap(const image *a, const image *b);

#endif
