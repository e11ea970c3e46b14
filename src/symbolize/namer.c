#include "symbolize/namer.h"

#include "image/debug_info.h"
#include "image/names.h"
#include "image/suffixes.h"

/* A place's frames, within the namer's `frames`. */
typedef struct {
    id first, count;
} frame_run;

/* As much of a place as decides its frames. It is a table's key, so it has no padding. */
typedef struct {
    uint64_t symbol;
    uint64_t raw;
    uint64_t is_return;
} place_key;

/* Where addresses do not matter, it still does whether one is 0, which has a name of its own. */
enum { ANY_ADDRESS_BUT_NULL = 1 };

namer namer_new(profile *model, const image_list *images, unsigned detail) {
    return (namer){
        .model = model, .images = images, .detail = detail, .known = TABLE_OF(frame_run)};
}

void namer_forget(namer *names) {
    table_clear(&names->known);
    names->frames.count = 0;
}

void namer_free(namer *names) {
    table_clear(&names->known);
    free(names->frames.at);
    free(names->name.at);
}

static bool is_in_other_image(const namer *names, const image *program, bool *found) {
    *found = false;
    if (program->is_list)
        return true;
    for (size_t i = 0; i < names->images->count; i++) {
        image *other = names->images->at[i];
        if (other == program || other->is_list)
            continue;
        if (!image_has_name(other, names->name.at, found))
            return false;
        if (*found)
            break;
    }
    return true;
}

/* After link-time optimisation the symbol table names the linker's temporary file instead. */
static bool is_source_file(const char *file) {
    return file && !strstr(file, "<artificial>") && !span_ends(span_of(file), ".o");
}

/* Asks DWARF, and else settles for GCC's "lto_priv.N" or LLVM's numbered symbol. Leaves *file alone
 * if none is there. */
static bool find_lost_file(image *program, const symbol *entry, const char **file) {
    source_position positions[INLINE_DEPTH_LIMIT];
    size_t count = 0;
    if (!image_source_positions(program, entry->start, positions, &count))
        return false;
    const char *suffix = strstr(entry->name, "lto_priv");
    if (count && positions[count - 1].file)
        *file = base_name(positions[count - 1].file);
    else if (suffix)
        *file = suffix;
    else if (split_suffixes(entry->name).private_number != NOT_NUMBERED)
        *file = entry->name;
    return true;
}

/* DWARF is slow to read, so it is read only to tell two functions apart. */
bool file_of_symbol(image *program, const symbol *entry, name_standing standing,
                    const char **file) {
    *file = NULL;
    if (!standing.is_static)
        return true;
    if (is_source_file(entry->file)) {
        *file = entry->file;
        return true;
    }
    if (!standing.has_namesake)
        return true;
    *file = entry->file;
    return find_lost_file(program, entry, file);
}

/* Also leaves the readable name in names->name. The result's name is NO_ID on failure. */
static function spelled(namer *names, const char *symbol_name) {
    function named = {.name = NO_ID,
                      .symbol = profile_string(names->model, span_of(symbol_name)),
                      .file = NO_ID,
                      .image = NO_ID};
    if (readable_name(symbol_name, &names->name))
        named.name = profile_string(names->model, text_span(&names->name));
    return named;
}

static id add_function(namer *names, const image *program, function named) {
    if (!profile_optional_string(names->model, image_label(program), &named.image))
        return NO_ID;
    return profile_function(names->model, named);
}

static id function_of_symbol(namer *names, image *program, const symbol *entry) {
    function named = spelled(names, entry->name);
    if (named.name == NO_ID)
        return NO_ID;
    name_standing standing;
    if (!name_standing_of(program, entry, names->name.at, &standing))
        return NO_ID;
    bool is_shared;
    if (!is_in_other_image(names, program, &is_shared))
        return NO_ID;
    const char *file;
    if (!file_of_symbol(program, entry, standing, &file))
        return NO_ID;
    if (!profile_optional_string(names->model, file, &named.file))
        return NO_ID;
    if (standing.has_namesake && file)
        named.flags |= FUNCTION_SHOWS_FILE;
    if (is_shared)
        named.flags |= FUNCTION_SHOWS_IMAGE;
    return add_function(names, program, named);
}

static id unknown_function(profile *model, uint64_t raw) {
    return profile_named_function(model, span_of(raw ? "[unknown]" : "nullptr"), FUNCTION_UNKNOWN);
}

static bool append_frame(profile *model, frame step, id_list *frames) {
    id index = profile_frame(model, step);
    if (index == NO_ID)
        return false;
    return VEC_PUSH(frames, index);
}

static bool push_frame(namer *names, frame step, const source_position *position) {
    if (position->file && (names->detail & DETAIL_SOURCES))
        step.line = position->line;
    if (!profile_optional_string(names->model, step.line ? position->file : NULL, &step.source))
        return false;
    return append_frame(names->model, step, &names->frames);
}

/* A budget may be about a label inside a function, and then it matters where a frame lies. */
bool namer_keeps_address(const namer *names, const place *at) {
    if (names->detail & DETAIL_ADDRESSES)
        return true;
    if (!(names->detail & DETAIL_ALL_NAMES) || !at->symbol)
        return false;
    symbol_run within = image_symbols_within(at->program, at->symbol);
    return within.at[within.count - 1].start != at->symbol->start;
}

static bool needs_inlined_frames(const namer *names) {
    return names->detail & (DETAIL_SOURCES | DETAIL_ALL_NAMES);
}

/* With only those fields that the detail asks for. */
static frame frame_of_place(const namer *names, const place *at) {
    frame step = {.kind = FRAME_PC, .source = NO_ID};
    if (!namer_keeps_address(names, at))
        return step;
    step.address = at->address;
    if (at->program)
        step.address += at->program->offset;
    if (at->symbol)
        step.offset = at->address - at->symbol->start;
    if (at->is_return)
        step.kind = FRAME_RETURN;
    return step;
}

static bool make_frames(namer *names, const place *at) {
    frame step = frame_of_place(names, at);
    if (!at->program || !at->symbol) {
        step.function = unknown_function(names->model, at->raw);
        return append_frame(names->model, step, &names->frames);
    }
    /* Innermost first: all but the last are inlined. */
    source_position positions[INLINE_DEPTH_LIMIT];
    size_t count = 0;
    if (needs_inlined_frames(names)) {
        if (!image_source_positions(at->program, looked_up(at), positions, &count))
            return false;
    }
    for (size_t i = 0; i + 1 < count; i++) {
        if (!positions[i].function)
            continue;
        frame inlined = step;
        inlined.kind = FRAME_INLINED;
        inlined.function = add_function(names, at->program, spelled(names, positions[i].function));
        if (!push_frame(names, inlined, &positions[i]))
            return false;
    }
    step.function = function_of_symbol(names, at->program, at->symbol);
    if (!count)
        return append_frame(names->model, step, &names->frames);
    return push_frame(names, step, &positions[count - 1]);
}

static place_key key_of_place(const namer *names, const place *at) {
    place_key key = {.symbol = (uintptr_t)at->symbol};
    bool needs_debug_info = at->symbol && needs_inlined_frames(names);
    if (needs_debug_info || names->detail & DETAIL_ADDRESSES) {
        key.raw = at->raw;
        key.is_return = at->is_return;
    } else if (at->raw) {
        key.raw = ANY_ADDRESS_BUT_NULL;
    }
    return key;
}

bool namer_add(namer *names, const place *at, id_list *frames) {
    place_key key = key_of_place(names, at);
    frame_run *run = table_put(&names->known, &key, sizeof key);
    if (!run)
        return false;
    if (!run->count) {
        run->first = (id)names->frames.count;
        if (!make_frames(names, at))
            return false;
        run->count = (id)names->frames.count - run->first;
    }
    for (id i = 0; i < run->count; i++)
        if (!VEC_PUSH(frames, names->frames.at[run->first + i]))
            return false;
    return true;
}

bool namer_add_like_script(namer *names, uint64_t raw, id_list *frames) {
    const symbol *found = NULL;
    for (size_t i = 0; !found && i < names->images->count; i++) {
        image *program = names->images->at[i];
        if (!image_script_symbol(program, raw - program->offset, &found))
            return false;
    }
    id owner = found ? profile_named_function(names->model, span_of(found->name), 0)
                     : unknown_function(names->model, raw);
    return append_frame(names->model, (frame){.function = owner, .source = NO_ID}, frames);
}

static bool list_functions_of(namer *names, const image *program) {
    for (size_t i = 0; i < program->symbols.count; i++) {
        const symbol *entry = &program->symbols.at[i];
        if (entry->kind >= SYMBOL_LINKER_LABEL)
            continue;
        if (!readable_name(entry->name, &names->name))
            return false;
        if (!profile_add_image_function(names->model, text_span(&names->name)))
            return false;
    }
    return true;
}

bool namer_list_functions(namer *names) {
    if (!(names->detail & DETAIL_ALL_NAMES))
        return true;
    for (size_t i = 0; i < names->images->count; i++)
        if (!list_functions_of(names, names->images->at[i]))
            return false;
    return true;
}
