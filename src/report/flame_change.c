/* A frame is coloured if its own change is clear. A function's change can be clear only over all
 * its callers together, as the table sees it. Then each of its frames that went the same way is
 * coloured too. */
#include "report/flame_change.h"

#include <math.h>

enum { SHADE_LIGHT, SHADE_MEDIUM, SHADE_DARK };

/* A change is shaded by its size beside the larger of the two amounts. These steps are chosen for
 * the eye, and decide no verdict: medium beyond a fifth, dark once the amount doubles or halves. */
static const double medium_change = 0.2;
static const double dark_change = 0.5;

static int by_text(const void *wanted, const void *candidate) {
    return strcmp(wanted, ((const flame_name *)candidate)->text);
}

/* A called and an inlined function of one name are neighbours among the names. */
static void note_change(flame_tree *tree, const char *function_name, share_kind measure,
                        double change) {
    flame_name *first = tree->names.at;
    flame_name *end = first + tree->names.count;
    flame_name *name = bsearch(function_name, first, tree->names.count, sizeof *first, by_text);
    if (!name)
        return;
    while (name > first && by_text(function_name, name - 1) == 0)
        name--;
    for (; name < end && by_text(function_name, name) == 0; name++) {
        name->changed_measure = measure;
        name->change = change;
    }
}

/* The table's views do not keep inlined frames apart. */
static bool fill_like_table(view *plain, const view *drawn) {
    plain->qualifiers = drawn->qualifiers;
    return view_fill(plain);
}

static bool compare_like_table(flame_tree *tree, const report *job, view *before, view *after) {
    if (!fill_like_table(before, job->baseline) || !fill_like_table(after, job->shown))
        return false;
    comparison *both = &tree->compared;
    if (!compare_views(before, after, job->gating->basis, job->gating->confidence, both))
        return false;
    for (size_t i = 0; i < both->rows.count; i++) {
        const compared_function *row = &both->rows.at[i];
        share_kind measure = deciding_measure(both, row);
        if (is_clear_change(both, row, measure))
            note_change(tree, row->name, measure, change_in(both, row, measure));
    }
    return true;
}

bool note_changes_of_functions(flame_tree *tree, const report *job) {
    view before = view_empty(job->baseline->model, job->baseline->options, 0);
    view after = view_empty(job->shown->model, job->shown->options, 0);
    bool ok = compare_like_table(tree, job, &before, &after);
    /* The tree keeps the rest, with views that last. Their sums are the same. */
    comparison *both = &tree->compared;
    free(both->rows.at);
    *both = (comparison){.views = {[BEFORE] = job->baseline, [AFTER] = job->shown},
                         .basis = both->basis,
                         .seconds = {both->seconds[BEFORE], both->seconds[AFTER]}};
    both->critical = critical_value(job->gating->confidence, TWO_SIDED * tree->nodes.count);
    view_free(&before);
    view_free(&after);
    return ok;
}

amount node_amount(const flame_tree *tree, const flame_node *node, int side) {
    estimate measured = compared_estimate(&tree->compared, side, node->side[side]);
    return amount_seen(&measured);
}

static double own_amount(const flame_tree *tree, const flame_node *node, int side) {
    double own_part = fraction((double)node->own_periods[side], (double)node->side[side].periods);
    return own_part * value_of(node_amount(tree, node, side));
}

static unsigned colour_between(double before, double after) {
    if (after <= 0)
        return COLOUR_GONE;
    unsigned lightest = after > before ? COLOUR_GREW : COLOUR_SHRANK;
    double relative = fabs(after - before) / fmax(after, before);
    if (relative > dark_change)
        return lightest + SHADE_DARK;
    if (relative > medium_change)
        return lightest + SHADE_MEDIUM;
    return lightest + SHADE_LIGHT;
}

static bool goes_with_function(const flame_name *name, double before, double after) {
    return name->change * (after - before) > 0;
}

unsigned colour_of_change(const flame_tree *tree, const flame_node *node) {
    amount before = node_amount(tree, node, BEFORE);
    amount after = node_amount(tree, node, AFTER);
    if (excludes_zero(change_interval(before, after, tree->compared.critical)))
        return colour_between(value_of(before), value_of(after));

    const flame_name *name = &tree->names.at[node->name];
    if (name->changed_measure == SHARE_TOTAL) {
        if (goes_with_function(name, value_of(before), value_of(after)))
            return colour_between(value_of(before), value_of(after));
        return COLOUR_PLAIN;
    }
    /* The frame as a whole is much as it was, so it gets the lightest shade. */
    if (goes_with_function(name, own_amount(tree, node, BEFORE), own_amount(tree, node, AFTER)))
        return name->change > 0 ? COLOUR_GREW : COLOUR_SHRANK;
    return COLOUR_PLAIN;
}
