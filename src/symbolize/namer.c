#include "symbolize/namer.h"

#include "image/debug_info.h"
#include "image/names.h"

typedef struct {
    id first, count;
} frame_run;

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
    for (size_t i = 0; !*found && !program->is_list && i < names->images->count; i++) {
        image *other = names->images->at[i];
        if (other != program && !other->is_list && !image_has_name(other, names->name.at, found))
            return false;
    }
    return true;
}

/* After link-time optimisation only DWARF knows a static function's file. */
static bool file_of(image *program, const symbol *each, bool is_needed, const char **file) {
    *file = each->file;
    if (*file && !strstr(*file, "<artificial>") && !span_ends(span_of(*file), ".o"))
        return true;
    source_position positions[INLINE_DEPTH_LIMIT];
    size_t count = 0;
    if (is_needed && !image_source_positions(program, each->start, positions, &count))
        return false;
    const char *suffix = strstr(each->name, "lto_priv");
    if (count && positions[count - 1].file)
        *file = base_name(positions[count - 1].file);
    else if (!is_needed || suffix)
        *file = is_needed ? suffix : NULL;
    return true;
}

static function spelled(namer *names, const char *symbol_name) {
    function named = {NO_ID, profile_string(names->model, span_of(symbol_name)), NO_ID, NO_ID, 0};
    if (readable_name(symbol_name, &names->name))
        named.name = profile_string(names->model, text_span(&names->name));
    return named;
}

static id function_of_symbol(namer *names, image *program, const symbol *each) {
    function named = spelled(names, each->name);
    name_standing standing;
    const char *file = NULL;
    bool is_shared;
    if (named.name == NO_ID || !name_standing_of(program, each, names->name.at, &standing) ||
        !is_in_other_image(names, program, &is_shared))
        return NO_ID;
    if (standing.is_static && !file_of(program, each, standing.has_namesake, &file))
        return NO_ID;
    named.flags = (standing.has_namesake && file ? FUNCTION_SHOWS_FILE : 0U) |
                  (is_shared ? FUNCTION_SHOWS_IMAGE : 0U);
    return profile_optional_string(names->model, file, &named.file) &&
                   profile_optional_string(names->model, image_label(program), &named.image)
               ? profile_function(names->model, named)
               : NO_ID;
}

static id unknown_function(profile *model, uint64_t raw) {
    return profile_named_function(model, span_of(raw ? "[unknown]" : "nullptr"), FUNCTION_UNKNOWN);
}

static id inlined_function(namer *names, const image *program, const char *symbol_name) {
    function named = spelled(names, symbol_name);
    return profile_optional_string(names->model, image_label(program), &named.image)
               ? profile_function(names->model, named)
               : NO_ID;
}

static bool push_frame(namer *names, frame step, const source_position *position) {
    step.line = position->file ? position->line : 0;
    if (!profile_optional_string(names->model, step.line ? position->file : NULL, &step.source))
        return false;
    id index = profile_frame(names->model, step);
    return index != NO_ID && VEC_PUSH(&names->frames, index);
}

static bool make_frames(namer *names, const place *at) {
    source_position positions[INLINE_DEPTH_LIMIT];
    size_t count = 0;
    frame step = {.kind = FRAME_INLINED};
    bool is_named = at->program && at->symbol;
    positions[0] = (source_position){0};
    if (names->detail & DETAIL_ADDRESSES) {
        step.address = at->address + (at->program ? at->program->offset : 0);
        step.offset = at->symbol ? at->address - at->symbol->start : 0;
    }
    if (is_named && names->detail & DETAIL_SOURCES &&
        !image_source_positions(at->program, looked_up(at), positions, &count))
        return false;
    for (size_t i = 0; i + 1 < count; i++) {
        if (!positions[i].function)
            continue;
        step.function = inlined_function(names, at->program, positions[i].function);
        if (!push_frame(names, step, &positions[i]))
            return false;
    }
    step.kind = at->is_return && names->detail & DETAIL_ADDRESSES ? FRAME_RETURN : FRAME_PC;
    step.function = is_named ? function_of_symbol(names, at->program, at->symbol)
                             : unknown_function(names->model, at->raw);
    return push_frame(names, step, &positions[count ? count - 1 : 0]);
}

bool namer_add(namer *names, const place *at, id_list *frames) {
    bool by_address =
        names->detail & DETAIL_ADDRESSES || (at->symbol && names->detail & DETAIL_SOURCES);
    uint64_t key[] = {(uintptr_t)at->symbol, by_address ? at->raw : !at->raw,
                      by_address && at->is_return};
    frame_run *run = table_put(&names->known, key, sizeof key);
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
    for (size_t i = 0; !found && i < names->images->count; i++)
        if (!image_script_symbol(names->images->at[i], raw - names->images->at[i]->offset, &found))
            return false;
    id owner = found ? profile_named_function(names->model, span_of(found->name), 0)
                     : unknown_function(names->model, raw);
    id index = profile_frame(names->model, (frame){.function = owner, .source = NO_ID});
    return index != NO_ID && VEC_PUSH(frames, index);
}

bool namer_list_functions(namer *names) {
    for (size_t i = 0; i < names->images->count; i++) {
        const image *program = names->images->at[i];
        for (size_t j = 0; names->detail & DETAIL_ALL_NAMES && j < program->symbols.count; j++) {
            const symbol *each = &program->symbols.at[j];
            if (each->kind < SYMBOL_LINKER_LABEL &&
                !(readable_name(each->name, &names->name) &&
                  profile_add_image_function(names->model, text_span(&names->name))))
                return false;
        }
    }
    return true;
}
