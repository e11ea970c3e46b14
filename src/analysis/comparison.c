#include "analysis/comparison.h"

#include <math.h>

typedef struct {
    uint32_t flags[SIDES];
    bool lacks_origin[SIDES];
} name_use;

static bool note_names(const profile *model, int side, table *uses) {
    for (id i = 0; i < table_count(&model->functions); i++) {
        const function *each = function_at(model, i);
        const char *name = string_at(model, each->name);
        name_use *use = table_put(uses, name, strlen(name));
        if (!use)
            return false;
        use->flags[side] |= each->flags;
        use->lacks_origin[side] |= each->file == NO_ID && each->image == NO_ID;
    }
    return true;
}

/* Folded text does not know a plain name's file, so there it stands for all of that name. */
static uint32_t shared_qualifiers(const name_use *use) {
    uint32_t flags = (use->flags[BEFORE] | use->flags[AFTER]) & FUNCTION_SHOWS_FILE;
    for (int side = BEFORE; side < SIDES; side++)
        if (use->lacks_origin[side] && !(use->flags[side] & FUNCTION_SHOWS_FILE))
            flags = 0;
    return flags | (use->flags[BEFORE] & use->flags[AFTER] & FUNCTION_SHOWS_IMAGE);
}

bool agree_on_labels(const profile *before, const profile *after, table *qualifiers) {
    table uses = TABLE_OF(name_use);
    *qualifiers = TABLE_OF(uint32_t);
    bool ok = note_names(before, BEFORE, &uses) && note_names(after, AFTER, &uses);
    for (id i = 0; ok && i < table_count(&uses); i++) {
        uint32_t *flags = table_put(qualifiers, table_key(&uses, i), table_key_size(&uses, i));
        if ((ok = flags != NULL))
            *flags = shared_qualifiers(table_value(&uses, i));
    }
    table_clear(&uses);
    return ok;
}

proportion compared_share(const comparison *both, const compared_function *row, int side,
                          bool self) {
    return (proportion){(double)(self ? row->side[side].self : row->side[side].total),
                        both->samples[side]};
}

static bool add_side(const view *shown, int side, table *names, comparison *out) {
    share_list rows = {0};
    bool ok = function_shares(shown, EVERY_THREAD, &rows);
    out->samples[side] = (double)shown->total.count;
    for (size_t i = 0; ok && i < rows.count; i++) {
        const share *row = &rows.at[i];
        const label *facts = label_at(shown, row->label);
        id entry = table_add(names, row->name, strlen(row->name));
        ok = entry != NO_ID &&
             (entry < out->rows.count ||
              VEC_PUSH(&out->rows,
                       ((compared_function){
                           .name = row->name, .is_idle = true, .is_unknown = facts->is_unknown})));
        if (!ok)
            break;
        out->rows.at[entry].side[side] = *row;
        out->rows.at[entry].is_idle &= !row->busy_total;
    }
    free(rows.at);
    return ok;
}

static int by_change(const void *left, const void *right) {
    const compared_function *a = left, *b = right;
    return a->weight != b->weight ? ORDER(b->weight, a->weight) : strcmp(a->name, b->name);
}

bool compare_views(const view *before, const view *after, comparison *out) {
    table names = {0};
    bool ok = add_side(before, BEFORE, &names, out) && add_side(after, AFTER, &names, out);
    for (size_t i = 0; i < out->rows.count; i++) {
        compared_function *row = &out->rows.at[i];
        for (int self = 0; self < 2; self++)
            row->weight = fmax(row->weight, fabs(share_of(compared_share(out, row, AFTER, self)) -
                                                 share_of(compared_share(out, row, BEFORE, self))));
        uint64_t self = row->side[BEFORE].self + row->side[AFTER].self;
        out->comparisons +=
            self && self != row->side[BEFORE].total + row->side[AFTER].total ? 2 : 1;
    }
    VEC_SORT(&out->rows, by_change);
    table_clear(&names);
    return ok;
}
