#include "analysis/budget_matches.h"

static bool chain_other_names(budget_matcher *matcher) {
    const profile *model = matcher->shown->model;
    id functions = table_count(&model->functions);
    id rows = table_count(&model->other_names);
    /* One to spare, since calloc may return NULL for none. */
    matcher->first_other_name = calloc((size_t)functions + 1, sizeof(id));
    matcher->next_other_name = calloc((size_t)rows + 1, sizeof(id));
    if (!matcher->first_other_name || !matcher->next_other_name)
        return false;
    for (id i = 0; i < functions; i++)
        matcher->first_other_name[i] = NO_ID;
    for (id row = 0; row < rows; row++) {
        id shown = other_name_at(model, row)->shown;
        matcher->next_other_name[row] = matcher->first_other_name[shown];
        matcher->first_other_name[shown] = row;
    }
    return true;
}

bool budget_matcher_init(budget_matcher *matcher, view *shown, const budget *budgets,
                         size_t count) {
    *matcher = (budget_matcher){
        .shown = shown, .index = pattern_index_new(), .sets = TABLE_OF(pattern_set)};
    if (!matcher->index)
        return false;
    for (size_t i = 0; i < count; i++) {
        const pattern *frames = budgets[i].frames;
        if (!pattern_index_add(matcher->index, frames))
            return false;
        if (budgets[i].is_minimum)
            pattern_set_add(&matcher->minimums, i);
        /* Other patterns would match the digits and letters that mangling adds. */
        if (shown->options->raw_names || strstr(frames->source, "_Z") ||
            strstr(frames->source, "_R"))
            pattern_set_add(&matcher->of_symbols, i);
        if (strstr(frames->regex, "\\[interrupt\\]"))
            pattern_set_add(&matcher->of_interrupt, i);
    }
    return chain_other_names(matcher);
}

void budget_matcher_free(budget_matcher *matcher) {
    pattern_index_free(matcher->index);
    table_clear(&matcher->sets);
    free(matcher->first_other_name);
    free(matcher->next_other_name);
}

/* NULL when memory runs out. */
static const pattern_set *set_of_name(budget_matcher *matcher, span name) {
    id next_id = table_count(&matcher->sets);
    id entry = table_add(&matcher->sets, name.at, name.size);
    if (entry == NO_ID)
        return NULL;
    pattern_set *set = table_value(&matcher->sets, entry);
    if (entry == next_id)
        pattern_index_match(matcher->index, table_key(&matcher->sets, entry), set);
    return set;
}

bool match_name(budget_matcher *matcher, const char *name, pattern_set *matches) {
    const pattern_set *set = set_of_name(matcher, span_of(name));
    if (!set)
        return false;
    pattern_set_add_all(matches, set);
    pattern_set_add_all(&matcher->named, set);
    return true;
}

static bool match_mangled(budget_matcher *matcher, span symbol, pattern_set *matches) {
    const pattern_set *set = set_of_name(matcher, symbol);
    if (!set)
        return false;
    pattern_set meant = *set;
    pattern_set_keep_only(&meant, &matcher->of_symbols);
    pattern_set_add_all(matches, &meant);
    pattern_set_add_all(&matcher->named, &meant);
    return true;
}

/* Both are strings of the profile. */
static bool match_spellings(budget_matcher *matcher, id name, id symbol, pattern_set *matches) {
    const profile *model = matcher->shown->model;
    if (!match_name(matcher, string_at(model, name), matches))
        return false;
    const char *raw = string_at(model, symbol);
    if (symbol == name || raw[0] != '_' || pattern_set_is_empty(&matcher->of_symbols))
        return true;
    if (!match_mangled(matcher, span_of(raw), matches))
        return false;
    /* A clone's symbol is its function's with a suffix, such as .part.0 or $isra$0. */
    return match_mangled(matcher, span_first(span_of(raw), strcspn(raw, ".$")), matches);
}

/* Folded text that was made with --lines shows the line as a part of the name. */
static bool match_with_line(budget_matcher *matcher, const char *name, const frame *step,
                            pattern_set *matches) {
    text spelling = {0};
    text_format(&spelling, "%s (%s:%u)", name, string_at(matcher->shown->model, step->source),
                step->line);
    bool ok = !spelling.failed && match_name(matcher, text_string(&spelling), matches);
    free(spelling.at);
    return ok;
}

bool match_as_shown(budget_matcher *matcher, id frame_id, pattern_set *matches) {
    view *shown = matcher->shown;
    const frame *step = frame_at(shown->model, frame_id);
    const function *owner = function_at(shown->model, step->function);
    if (!match_spellings(matcher, owner->name, owner->symbol, matches))
        return false;
    /* To meet a baseline, the label may be that of another function. */
    if (view_function_of(shown, step) != owner)
        return true;
    id label_id = view_label_of_frame(shown, frame_id);
    if (label_id == NO_ID)
        return false;
    const char *name = label_text(shown, label_id);
    bool has_line_of_text = owner->image == NO_ID && step->source != NO_ID;
    if (has_line_of_text && !match_with_line(matcher, name, step, matches))
        return false;
    return match_name(matcher, name, matches);
}

/* The budgets that match a frame's other names of one relation. */
typedef struct {
    pattern_set any, all;
    size_t names;
} relation_match;

static void add_to_relation(relation_match *related, const pattern_set *matches) {
    if (!related->names)
        related->all = *matches;
    pattern_set_keep_only(&related->all, matches);
    pattern_set_add_all(&related->any, matches);
    related->names++;
}

/* False if the name is not about this frame. */
static bool find_relation(const other_name *other, const frame *step, name_relation *relation) {
    *relation = other->relation;
    bool is_inlined = step->kind == FRAME_INLINED;
    if (other->relation == RELATION_ORIGINAL)
        return is_inlined;
    bool is_about_a_part = other->end != 0;
    if (is_inlined)
        return other->relation == RELATION_ALIAS && !is_about_a_part;
    if (!is_about_a_part)
        return true;
    if (!step->address && !step->offset) {
        *relation = RELATION_POSSIBLE;
        return true;
    }
    /* A return address lies just after its call. */
    if (step->kind == FRAME_RETURN)
        return step->offset > other->start && step->offset <= other->end;
    return step->offset >= other->start && step->offset < other->end;
}

static bool match_other_names(budget_matcher *matcher, const frame *step,
                              relation_match related[RELATION_COUNT]) {
    id row = matcher->first_other_name[step->function];
    for (; row != NO_ID; row = matcher->next_other_name[row]) {
        const other_name *other = other_name_at(matcher->shown->model, row);
        name_relation relation;
        if (!find_relation(other, step, &relation))
            continue;
        pattern_set matches = {0};
        if (!match_spellings(matcher, other->name, other->symbol, &matches))
            return false;
        add_to_relation(&related[relation], &matches);
    }
    return true;
}

/* Code that several functions share counts against the maximum of each. Towards a minimum it counts
 * only if the budget is about all those that were folded into it. */
bool match_frame(budget_matcher *matcher, id frame_id, const pattern_set *own,
                 budget_match *match) {
    const frame *step = frame_at(matcher->shown->model, frame_id);
    *match = (budget_match){.hits = *own};
    if (matcher->first_other_name[step->function] == NO_ID)
        return true;
    relation_match related[RELATION_COUNT] = {0};
    if (!match_other_names(matcher, step, related))
        return false;

    pattern_set for_minimum = *own;
    pattern_set_add_all(&for_minimum, &related[RELATION_ALIAS].any);
    pattern_set_add_all(&for_minimum, &related[RELATION_ORIGINAL].all);
    pattern_set for_maximum = for_minimum;
    pattern_set_add_all(&for_maximum, &related[RELATION_FOLDED].any);
    pattern_set_add_all(&for_maximum, &related[RELATION_SHARED].any);
    if (related[RELATION_FOLDED].names)
        pattern_set_keep_only(&for_minimum, &related[RELATION_FOLDED].all);

    match->hits = for_maximum;
    pattern_set_remove_all(&match->hits, &matcher->minimums);
    pattern_set_add_all(&match->hits, &for_minimum);
    match->possible = for_maximum;
    pattern_set_add_all(&match->possible, &related[RELATION_ORIGINAL].any);
    pattern_set_add_all(&match->possible, &related[RELATION_POSSIBLE].any);
    pattern_set_remove_all(&match->possible, &match->hits);
    return true;
}

const char *folded_twin_of(const budget_matcher *matcher, id frame_id) {
    const profile *model = matcher->shown->model;
    id row = matcher->first_other_name[frame_at(model, frame_id)->function];
    for (; row != NO_ID; row = matcher->next_other_name[row])
        if (other_name_at(model, row)->relation == RELATION_FOLDED)
            return string_at(model, other_name_at(model, row)->name);
    return NULL;
}
