#include "analysis/comparison.h"

#include <math.h>

/* What each profile knows of the functions with one name. */
typedef struct {
    uint32_t flags[SIDES];    /* the FUNCTION_ flags of them all */
    bool lacks_origin[SIDES]; /* one of them has neither a file nor an image */
} name_use;

static bool note_names(const profile *model, int side, table *uses) {
    for (id i = 0; i < table_count(&model->functions); i++) {
        const function *named = function_at(model, i);
        const char *name = string_at(model, named->name);
        name_use *use = table_put(uses, name, strlen(name));
        if (!use)
            return false;
        use->flags[side] |= named->flags;
        if (named->file == NO_ID && named->image == NO_ID)
            use->lacks_origin[side] = true;
    }
    return true;
}

/* Folded text does not know a plain name's file, so there it stands for all of that name. */
static bool has_only_plain_name(const name_use *use, int side) {
    return use->lacks_origin[side] && !(use->flags[side] & FUNCTION_SHOWS_FILE);
}

/* The file is shown if either side needs it and both know it; the image, if both need it. */
static uint32_t shared_qualifiers(const name_use *use) {
    uint32_t on_either_side = use->flags[BEFORE] | use->flags[AFTER];
    uint32_t on_both_sides = use->flags[BEFORE] & use->flags[AFTER];
    uint32_t qualifiers = on_both_sides & FUNCTION_SHOWS_IMAGE;
    if (!has_only_plain_name(use, BEFORE) && !has_only_plain_name(use, AFTER))
        qualifiers |= on_either_side & FUNCTION_SHOWS_FILE;
    return qualifiers;
}

static bool choose_qualifiers(const profile *before, const profile *after, table *uses,
                              table *qualifiers) {
    if (!note_names(before, BEFORE, uses))
        return false;
    if (!note_names(after, AFTER, uses))
        return false;
    for (id i = 0; i < table_count(uses); i++) {
        uint32_t *flags = table_put(qualifiers, table_key(uses, i), table_key_size(uses, i));
        if (!flags)
            return false;
        *flags = shared_qualifiers(table_value(uses, i));
    }
    return true;
}

bool agree_on_labels(const profile *before, const profile *after, table *qualifiers) {
    table uses = TABLE_OF(name_use);
    *qualifiers = TABLE_OF(uint32_t);
    bool ok = choose_qualifiers(before, after, &uses, qualifiers);
    table_clear(&uses);
    return ok;
}

estimate compared_estimate(const comparison *both, int side, sample_sum hits) {
    if (both->basis == BY_TIME)
        return estimate_time(both->views[side], hits, both->seconds[BEFORE]);
    return estimate_share(both->views[side], hits);
}

amount compared_amount(const comparison *both, const compared_function *row, int side,
                       share_kind kind) {
    sample_sum hits = kind == SHARE_SELF ? row->side[side].self : row->side[side].total;
    estimate measured = compared_estimate(both, side, hits);
    return amount_seen(&measured);
}

double change_in(const comparison *both, const compared_function *row, share_kind kind) {
    return value_of(compared_amount(both, row, AFTER, kind)) -
           value_of(compared_amount(both, row, BEFORE, kind));
}

bool is_clear_change(const comparison *both, const compared_function *row, share_kind kind) {
    amount before = compared_amount(both, row, BEFORE, kind);
    amount after = compared_amount(both, row, AFTER, kind);
    return excludes_zero(change_interval(before, after, both->critical));
}

share_kind deciding_measure(const comparison *both, const compared_function *row) {
    return is_clear_change(both, row, SHARE_TOTAL) ? SHARE_TOTAL : SHARE_SELF;
}

/* A name's id in `names` is the number of its row. */
static bool add_share(const view *shown, int side, const share *counted, table *names,
                      comparison *out) {
    id number = table_add(names, counted->name, strlen(counted->name));
    if (number == NO_ID)
        return false;
    if (number == out->rows.count) {
        compared_function added = {.name = counted->name,
                                   .is_idle = true,
                                   .is_unknown = label_at(shown, counted->label)->is_unknown};
        if (!VEC_PUSH(&out->rows, added))
            return false;
    }
    compared_function *row = &out->rows.at[number];
    row->side[side] = *counted;
    if (counted->busy_total.count)
        row->is_idle = false;
    return true;
}

static bool add_side(const view *shown, int side, table *names, comparison *out) {
    share_list shares = {0};
    out->views[side] = shown;
    out->seconds[side] = run_seconds(shown);
    bool ok = function_shares(shown, EVERY_THREAD, &shares);
    for (size_t i = 0; ok && i < shares.count; i++)
        ok = add_share(shown, side, &shares.at[i], names, out);
    free(shares.at);
    return ok;
}

/* The self share is a test of its own only if it is neither nothing nor the whole total. */
static size_t comparisons_of(const compared_function *row) {
    uint64_t self = row->side[BEFORE].self.count + row->side[AFTER].self.count;
    uint64_t total = row->side[BEFORE].total.count + row->side[AFTER].total.count;
    return self == 0 || self == total ? 1 : 2;
}

static int by_change(const void *left, const void *right) {
    const compared_function *a = left;
    const compared_function *b = right;
    if (a->largest_change != b->largest_change)
        return ORDER(b->largest_change, a->largest_change);
    return strcmp(a->name, b->name);
}

bool require_both_times(const view *before, const view *after) {
    if (!require_time(before, "the baseline", "--by time"))
        return false;
    return require_time(after, "the new profile", "--by time");
}

bool compare_views(const view *before, const view *after, comparison_basis basis, double confidence,
                   comparison *out) {
    out->basis = basis;
    if (basis == BY_TIME && !require_both_times(before, after))
        return false;
    table names = {0};
    bool ok = add_side(before, BEFORE, &names, out);
    if (ok)
        ok = add_side(after, AFTER, &names, out);
    table_clear(&names);
    if (!ok)
        return false;
    for (size_t i = 0; i < out->rows.count; i++) {
        compared_function *row = &out->rows.at[i];
        row->largest_change =
            fmax(fabs(change_in(out, row, SHARE_TOTAL)), fabs(change_in(out, row, SHARE_SELF)));
        out->comparisons += comparisons_of(row);
    }
    out->critical = critical_value(confidence, TWO_SIDED * out->comparisons);
    VEC_SORT(&out->rows, by_change);
    return true;
}
