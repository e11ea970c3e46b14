#include "profile/common_names.h"

static span name_of(const profile *model, id function_id) {
    return span_of(string_at(model, function_at(model, function_id)->name));
}

static bool keeps_its_name(const profile *model, id function_id) {
    return table_find(&model->stand_ins, &function_id, sizeof function_id) == NO_ID;
}

/* The names of the functions that have frames of their own. */
static bool list_shown_names(const profile *model, table *names) {
    for (id i = 0; i < table_count(&model->frames); i++) {
        const frame *step = frame_at(model, i);
        if (step->kind == FRAME_INLINED)
            continue;
        span name = name_of(model, step->function);
        if (table_add(names, name.at, name.size) == NO_ID)
            return false;
    }
    return true;
}

/* From each name that is shown under another, to the function that shows it. */
static bool list_hidden_names(const profile *model, const table *shown_names, table *hidden_names) {
    for (id row = 0; row < table_count(&model->other_names); row++) {
        const other_name *other = other_name_at(model, row);
        bool is_same_code = other->relation == RELATION_ALIAS || other->relation == RELATION_FOLDED;
        span name = span_of(string_at(model, other->name));
        if (!is_same_code || !keeps_its_name(model, other->shown))
            continue;
        if (table_find(shown_names, name.at, name.size) != NO_ID)
            continue;
        id *shown = table_put(hidden_names, name.at, name.size);
        if (!shown)
            return false;
        *shown = other->shown;
    }
    return true;
}

static bool copy_function(const profile *from, id function_id, profile *to, function *copy) {
    const function *original = function_at(from, function_id);
    copy->flags = original->flags;
    if (!profile_optional_string(to, string_at(from, original->name), &copy->name))
        return false;
    if (!profile_optional_string(to, string_at(from, original->symbol), &copy->symbol))
        return false;
    if (!profile_optional_string(to, string_at(from, original->file), &copy->file))
        return false;
    return profile_optional_string(to, string_at(from, original->image), &copy->image);
}

static bool rename_functions(const profile *leader, const table *hidden_names, profile *follower) {
    for (id i = 0; i < table_count(&follower->functions); i++) {
        span name = name_of(follower, i);
        id entry = table_find(hidden_names, name.at, name.size);
        if (entry == NO_ID)
            continue;
        const id *shown = table_value(hidden_names, entry);
        function *stand_in = table_put(&follower->stand_ins, &i, sizeof i);
        if (!stand_in || !copy_function(leader, *shown, follower, stand_in))
            return false;
    }
    return true;
}

/* Where `follower` shows a name that `leader` hides under another, it takes that other. */
static bool follow_names(const profile *leader, profile *follower) {
    if (!table_count(&leader->other_names))
        return true;
    table shown_names = {0};
    table hidden_names = TABLE_OF(id);
    bool ok = list_shown_names(leader, &shown_names);
    if (ok)
        ok = list_hidden_names(leader, &shown_names, &hidden_names);
    if (ok)
        ok = rename_functions(leader, &hidden_names, follower);
    table_clear(&shown_names);
    table_clear(&hidden_names);
    return ok;
}

bool choose_common_names(profile *before, profile *after) {
    if (!follow_names(after, before))
        return false;
    return follow_names(before, after);
}
