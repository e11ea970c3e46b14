#include "source/frame_image.h"

#include "image/debug_info.h"
#include "image/place.h"

static bool has_name(const image *program, const char *name) {
    return !program->is_list && strcmp(image_label(program), name) == 0;
}

static image *image_named(const image_list *images, const char *name) {
    for (size_t i = 0; i < images->count; i++)
        if (has_name(images->at[i], name))
            return images->at[i];
    return NULL;
}

image *image_of_frame(const catalog *symbols, const profile *model, const frame *step) {
    const char *name = string_at(model, function_at(model, step->function)->image);
    if (!name)
        return NULL;
    image *named = image_named(&symbols->given, name);
    if (!named)
        named = image_named(&symbols->archived, name);
    if (named)
        return named;
    bool is_only_one = symbols->given.count == 1 && !symbols->given.at[0]->is_list;
    return is_only_one ? symbols->given.at[0] : NULL;
}

static bool has_function(const image *program, uint64_t start, const char *name) {
    const symbol *entry = image_symbol_at(program, start);
    if (!entry || entry->start != start)
        return false;
    symbol_run aliases = image_symbols_at_start_of(program, entry);
    for (size_t i = 0; i < aliases.count; i++)
        if (strcmp(aliases.at[i].name, name) == 0)
            return true;
    return false;
}

static bool has_frame(image *program, const profile *model, const frame *step, bool *fits) {
    place at = {.address = step->address - program->offset,
                .is_return = step->kind == FRAME_RETURN};
    const char *name = string_at(model, function_at(model, step->function)->symbol);
    *fits = has_function(program, at.address - step->offset, name);
    if (!*fits || step->source == NO_ID)
        return true;
    source_position positions[INLINE_DEPTH_LIMIT];
    size_t count;
    if (!image_source_positions(program, looked_up(&at), positions, &count))
        return false;
    /* A copy without DWARF is still the same code. */
    *fits = !count || positions[count - 1].line == step->line;
    return true;
}

static bool has_all_frames(image *program, const profile *model, id name, bool *fits) {
    *fits = true;
    for (id i = 0; *fits && i < table_count(&model->frames); i++) {
        const frame *step = frame_at(model, i);
        const function *owner = function_at(model, step->function);
        if (step->kind == FRAME_INLINED || owner->image != name)
            continue;
        if (!has_frame(program, model, step, fits))
            return false;
    }
    return true;
}

static bool has_other_build_id(const image *program, const profile *model, id name) {
    for (id i = 0; i < table_count(&model->firmwares); i++) {
        const firmware *listed = table_key(&model->firmwares, i);
        const char *build_id = string_at(model, listed->build_id);
        if (listed->name == name && strcmp(build_id ? build_id : "", program->build_id) != 0)
            return true;
    }
    return false;
}

/* Of several that fit, the one with the profile's name for it wins. */
static bool search_list(const image_list *images, const profile *model, id name, image **found) {
    for (size_t i = 0; i < images->count; i++) {
        image *program = images->at[i];
        if (program->is_list || has_other_build_id(program, model, name))
            continue;
        if (*found && !has_name(program, string_at(model, name)))
            continue;
        bool fits;
        if (!has_all_frames(program, model, name, &fits))
            return false;
        if (fits)
            *found = program;
    }
    return true;
}

bool find_fitting_image(const catalog *symbols, const profile *model, id name, image **found) {
    *found = NULL;
    if (!search_list(&symbols->given, model, name, found))
        return false;
    return search_list(&symbols->archived, model, name, found);
}
