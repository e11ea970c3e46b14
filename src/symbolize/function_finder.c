#include "symbolize/function_finder.h"

#include "image/names.h"
#include "image/place.h"
#include "symbolize/namer.h"
#include "symbolize/pseudo_frames.h"

/* The idle function that we put under a capture's sleep has no code. */
static bool has_code(const profile *model, const function *named) {
    if (!is_imported(named) || !model->dumps)
        return true;
    return !is_root_of_idle_time(string_at(model, named->name));
}

bool function_finder_init(function_finder *finder, profile *model) {
    *finder = (function_finder){.model = model, .by_name = TABLE_OF(id_list)};
    for (id i = 0; i < table_count(&model->functions); i++) {
        const function *named = function_at(model, i);
        if (!has_code(model, named))
            continue;
        /* Text may hold raw names. */
        if (!readable_name(string_at(model, named->name), &finder->name))
            return false;
        id_list *namesakes =
            table_put(&finder->by_name, text_string(&finder->name), finder->name.count);
        if (!namesakes || !VEC_PUSH(namesakes, i))
            return false;
    }
    return true;
}

void function_finder_free(function_finder *finder) {
    for (id i = 0; i < table_count(&finder->by_name); i++) {
        id_list *namesakes = table_value(&finder->by_name, i);
        free(namesakes->at);
    }
    table_clear(&finder->by_name);
    free(finder->found.at);
    free(finder->name.at);
}

static bool is_of_image(const function_finder *finder, const function *named) {
    if (!finder->has_many_images || is_imported(named))
        return true;
    return strcmp(string_at(finder->model, named->image), image_label(finder->program)) == 0;
}

bool find_functions_named(function_finder *finder, span name) {
    finder->found.count = 0;
    id entry = table_find(&finder->by_name, name.at, name.size);
    if (entry == NO_ID)
        return true;
    const id_list *namesakes = table_value(&finder->by_name, entry);
    for (size_t i = 0; i < namesakes->count; i++) {
        if (!is_of_image(finder, function_at(finder->model, namesakes->at[i])))
            continue;
        if (!VEC_PUSH(&finder->found, namesakes->at[i]))
            return false;
    }
    return true;
}

/* `file` is the symbol's, or NULL for a global one. */
static bool is_of_file(const profile *model, const function *named, const char *file) {
    if (!(named->flags & FUNCTION_SHOWS_FILE) || named->file == NO_ID)
        return true;
    return file && strcmp(string_at(model, named->file), file) == 0;
}

bool find_functions_of(function_finder *finder, const symbol *entry) {
    if (!readable_name(entry->name, &finder->name))
        return false;
    if (!find_functions_named(finder, text_span(&finder->name)))
        return false;
    id_list *found = &finder->found;
    if (!found->count)
        return true;
    name_standing standing;
    const char *file;
    if (!name_standing_of(finder->program, entry, finder->name.at, &standing))
        return false;
    if (!file_of_symbol(finder->program, entry, standing, &file))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        if (!is_of_file(finder->model, function_at(finder->model, found->at[i]), file))
            continue;
        found->at[kept] = found->at[i];
        kept++;
    }
    found->count = kept;
    return true;
}

bool add_other_name(function_finder *finder, other_name added, const char *symbol_name) {
    profile *model = finder->model;
    if (!readable_name(symbol_name, &finder->name))
        return false;
    added.name = profile_string(model, text_span(&finder->name));
    if (added.name == function_at(model, added.shown)->name)
        return true;
    added.symbol = profile_string(model, span_of(symbol_name));
    return profile_add_other_name(model, added);
}
