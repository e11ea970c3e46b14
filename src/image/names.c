#include "image/names.h"

#ifdef SCFW_HAVE_LIBIBERTY
#include <demangle.h>
#endif

/* The demangler's stack use and time grow with a name's length. These bound them for a damaged
 * file, and leave room for heavily templated names. A longer name stays mangled. */
enum { LONGEST_MANGLED_NAME = 1 << 14, LONGEST_DEMANGLED_NAME = 1 << 18 };

/* What gcc and clang append to the name of a function that they copy, split or rename. */
static const char *const compiler_suffixes[] = {".constprop", ".part",       ".isra", ".cold",
                                                ".lto_priv",  ".localalias", ".llvm", ".clone",
                                                ".__uniq",    ".specialized"};

/* Takes off one of them, with the number that may follow it, as in `.part.1`. */
static span without_last_suffix(span name) {
    span rest = span_first(name, name.size - span_last_run(name, is_digit));
    bool had_number = rest.size < name.size;
    if (had_number && span_ends(rest, "."))
        rest.size--;
    for (size_t i = 0; i < COUNT_OF(compiler_suffixes); i++) {
        const char *suffix = compiler_suffixes[i];
        if (span_ends(rest, suffix) && rest.size > strlen(suffix))
            return span_first(rest, rest.size - strlen(suffix));
    }
    return name;
}

static span without_suffixes(span name) {
    while (memchr(name.at, '.', name.size)) {
        span shorter = without_last_suffix(name);
        if (shorter.size == name.size)
            break;
        name = shorter;
    }
    return name;
}

/* _Z starts a name of C++ or of older Rust, and _R one of newer Rust. */
static bool is_mangled(const char *name) {
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

#ifdef SCFW_HAVE_LIBIBERTY
#include <setjmp.h>

typedef struct {
    text name;
    jmp_buf too_long;
} demangling;

/* Substitutions let a short name expand without bound, and the callback cannot say stop. */
static void collect(const char *piece, size_t size, void *context) {
    demangling *result = context;
    text_append(&result->name, piece, size);
    if (result->name.count > LONGEST_DEMANGLED_NAME || result->name.failed)
        longjmp(result->too_long, 1);
}

static bool demangle_into(const char *mangled, demangling *result) {
    if (setjmp(result->too_long))
        return false;
    if (rust_demangle_callback(mangled, 0, collect, result))
        return true;
    result->name.count = 0;
    return cplus_demangle_v3_callback(mangled, DMGL_PARAMS | DMGL_ANSI, collect, result);
}

static void demangle(text *name) {
    demangling result = {0};
    if (demangle_into(name->at, &result)) {
        name->count = 0;
        text_append(name, result.name.at, result.name.count);
    }
    if (result.name.failed)
        name->failed = true;
    free(result.name.at);
}
#else
static void demangle(text *name) {
    (void)name;
}
#endif

bool readable_name(const char *symbol_name, text *name) {
    span bare = without_suffixes(span_of(symbol_name));
    name->count = 0;
    text_append(name, bare.at, bare.size);
    if (!name->failed && is_mangled(symbol_name) && bare.size <= LONGEST_MANGLED_NAME)
        demangle(name);
    return !name->failed;
}

/* The functions of each readable name, as a chain of indexes of symbols that ends in NO_ID. */
struct name_index {
    table first; /* from a readable name to the head of its chain */
    id *next;    /* for each symbol */
};

static bool add_to_chain(struct name_index *index, const text *name, id function) {
    id known_names = table_count(&index->first);
    id entry = table_add(&index->first, name->at, name->count);
    if (entry == NO_ID)
        return false;
    id *first = table_value(&index->first, entry);
    index->next[function] = entry < known_names ? *first : NO_ID;
    *first = function;
    return true;
}

static bool add_functions(struct name_index *index, const image *program, text *name) {
    for (id i = 0; i < program->symbols.count; i++) {
        const symbol *function = &program->symbols.at[i];
        if (function->kind == SYMBOL_LINKER_LABEL || function->kind == SYMBOL_DATA)
            continue;
        if (!readable_name(function->name, name))
            return false;
        if (!add_to_chain(index, name, i))
            return false;
    }
    return true;
}

static bool build_name_index(image *program) {
    struct name_index *index = calloc(1, sizeof *index);
    if (!index)
        return false;
    program->by_name = index;
    index->first = TABLE_OF(id);
    index->next = calloc(program->symbols.count + 1, sizeof(id));
    if (!index->next)
        return false;
    text name = {0};
    bool ok = add_functions(index, program, &name);
    free(name.at);
    return ok;
}

/* Sets *first to the head of the name's chain. */
static bool find_named(image *program, const char *readable, id *first) {
    if (!program->by_name && !build_name_index(program))
        return false;
    const table *heads = &program->by_name->first;
    id entry = table_find(heads, readable, strlen(readable));
    *first = entry < table_count(heads) ? *(const id *)table_value(heads, entry) : NO_ID;
    return true;
}

/* Link-time optimisation numbers the statics that share a name. */
enum { NOT_NUMBERED = -1 };

static long private_number(const symbol *function) {
    static const char before_number[] = ".lto_priv.";
    const char *suffix = strstr(function->name, before_number);
    return suffix ? strtol(suffix + strlen(before_number), NULL, 10) : NOT_NUMBERED;
}

/* A copy or a part of a function, which the compiler made. */
static bool is_clone(const symbol *function) {
    span name = span_of(function->name);
    return without_suffixes(name).size < name.size && private_number(function) == NOT_NUMBERED;
}

static bool is_global(const symbol *function) {
    return function->binding != BINDING_LOCAL && private_number(function) == NOT_NUMBERED;
}

/* A clone is local even when its original is global. It lies among that unit's functions. */
static bool is_clone_of(const symbol *clone, const symbol *global) {
    if (!is_clone(clone))
        return false;
    /* The linker moves cold parts away from their unit. */
    if (strstr(clone->name, ".cold"))
        return true;
    const symbol *first = MIN(clone, global);
    const symbol *last = MAX(clone, global);
    for (const symbol *between = first; between < last; between++)
        if (between->kind == SYMBOL_FUNCTION && between->file && between->file != clone->file)
            return false;
    return true;
}

static bool is_static_of_same_unit(const symbol *other, const symbol *function) {
    return !is_global(other) && other->file == function->file &&
           private_number(other) == private_number(function);
}

bool name_standing_of(image *program, const symbol *function, const char *readable,
                      name_standing *standing) {
    *standing = (name_standing){0};
    if (is_global(function))
        return true;
    id first;
    if (!find_named(program, readable, &first))
        return false;
    bool has_static_original = false;
    bool has_global_original = false;
    bool has_namesake = false;
    for (id at = first; at != NO_ID; at = program->by_name->next[at]) {
        const symbol *other = &program->symbols.at[at];
        bool is_same_unit = is_static_of_same_unit(other, function);
        if (is_same_unit && !is_clone(other))
            has_static_original = true;
        if (is_global(other) && is_clone_of(function, other))
            has_global_original = true;
        if (!is_same_unit && other->start != function->start)
            has_namesake = true;
    }
    bool is_clone_of_global = has_global_original && !has_static_original;
    if (!is_clone_of_global)
        *standing = (name_standing){.is_static = true, .has_namesake = has_namesake};
    return true;
}

bool image_has_name(image *program, const char *readable, bool *found) {
    id first;
    if (!find_named(program, readable, &first))
        return false;
    *found = first != NO_ID;
    return true;
}

void name_index_free(struct name_index *index) {
    if (!index)
        return;
    table_clear(&index->first);
    free(index->next);
    free(index);
}
