#include "image/names.h"

#ifdef SCFW_HAVE_LIBIBERTY
#include <demangle.h>
#endif

/* The demangler's stack use and time grow with a name's length. */
enum { LONGEST_MANGLED_NAME = 1 << 14, LONGEST_DEMANGLED_NAME = 1 << 18 };

static span without_suffixes(span name) {
    static const char *const suffixes[] = {".constprop", ".part",       ".isra", ".cold",
                                           ".lto_priv",  ".localalias", ".llvm", ".clone",
                                           ".__uniq",    ".specialized"};
    for (size_t before = 0; before != name.size;) {
        before = name.size;
        span rest = span_first(name, name.size - span_last_run(name, is_digit));
        if (rest.size < name.size && span_ends(rest, "."))
            rest.size--;
        for (size_t i = 0; i < COUNT_OF(suffixes); i++)
            if (span_ends(rest, suffixes[i]) && rest.size > strlen(suffixes[i]))
                name.size = rest.size - strlen(suffixes[i]);
    }
    return name;
}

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
    demangling *state = context;
    text_append(&state->name, piece, size);
    if (state->name.count > LONGEST_DEMANGLED_NAME || state->name.failed)
        longjmp(state->too_long, 1);
}

static bool demangle_into(const char *mangled, demangling *state) {
    if (setjmp(state->too_long))
        return false;
    if (rust_demangle_callback(mangled, 0, collect, state))
        return true;
    state->name.count = 0;
    return cplus_demangle_v3_callback(mangled, DMGL_PARAMS | DMGL_ANSI, collect, state);
}

static void demangle(text *name) {
    demangling state = {0};
    if (demangle_into(name->at, &state)) {
        name->count = 0;
        text_append(name, state.name.at, state.name.count);
    }
    name->failed |= state.name.failed;
    free(state.name.at);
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

/* The functions of each readable name, as a chain through `next`. Both hold index + 1. */
struct name_census {
    table first;
    id *next;
};

static bool take_census(image *program) {
    if (program->census)
        return true;
    struct name_census *census = program->census = calloc(1, sizeof *census);
    if (!census)
        return false;
    *census = (struct name_census){TABLE_OF(id), calloc(program->symbols.count + 1, sizeof(id))};
    text name = {0};
    bool ok = census->next != NULL;
    for (id i = 0; ok && i < program->symbols.count; i++) {
        if (program->symbols.at[i].kind >= SYMBOL_LINKER_LABEL)
            continue;
        id *first = readable_name(program->symbols.at[i].name, &name)
                        ? table_put(&census->first, name.at, name.count)
                        : NULL;
        if (!(ok = first != NULL))
            break;
        census->next[i] = *first;
        *first = i + 1;
    }
    free(name.at);
    return ok;
}

static id first_named(const image *program, const char *readable) {
    id entry = table_find(&program->census->first, readable, strlen(readable));
    return entry >= table_count(&program->census->first)
               ? 0
               : *(id *)table_value(&program->census->first, entry);
}

/* Link-time optimisation numbers the statics that share a name. */
static long private_number(const symbol *function) {
    const char *suffix = strstr(function->name, ".lto_priv.");
    return suffix ? strtol(suffix + strlen(".lto_priv."), NULL, 10) : -1;
}

static bool is_clone(const symbol *function) {
    span name = span_of(function->name);
    return without_suffixes(name).size < name.size && private_number(function) < 0;
}

static bool is_global(const symbol *function) {
    return function->binding != BINDING_LOCAL && private_number(function) < 0;
}

/* A clone is local even when its original is global. It lies among that unit's functions. */
static bool is_clone_of(const symbol *clone, const symbol *global) {
    if (!is_clone(clone))
        return false;
    if (strstr(clone->name, ".cold"))
        return true;
    for (const symbol *between = MIN(clone, global); between < MAX(clone, global); between++)
        if (between->kind == SYMBOL_FUNCTION && between->file && between->file != clone->file)
            return false;
    return true;
}

bool name_standing_of(image *program, const symbol *function, const char *readable,
                      name_standing *standing) {
    *standing = (name_standing){.is_static = !is_global(function)};
    if (!standing->is_static)
        return true;
    if (!take_census(program))
        return false;
    bool has_static_original = false, has_global_original = false;
    for (id at = first_named(program, readable); at; at = program->census->next[at - 1]) {
        const symbol *other = &program->symbols.at[at - 1];
        bool same_unit = !is_global(other) && other->file == function->file &&
                         private_number(other) == private_number(function);
        has_static_original |= same_unit && !is_clone(other);
        has_global_original |= is_global(other) && is_clone_of(function, other);
        standing->has_namesake |= !same_unit && other->start != function->start;
    }
    if (has_global_original && !has_static_original)
        *standing = (name_standing){0};
    return true;
}

bool image_has_name(image *program, const char *readable, bool *found) {
    if (!take_census(program))
        return false;
    *found = first_named(program, readable) != 0;
    return true;
}

void name_census_free(struct name_census *census) {
    if (!census)
        return;
    table_clear(&census->first);
    free(census->next);
    free(census);
}
