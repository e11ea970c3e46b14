#include "report/flame_tree.h"

#include "report/escape.h"

#include <math.h>

enum {
    WARM_COLOURS = 12,
    COOL_COLOURS = 4,
    COLOUR_INLINED = 12,
    COLOUR_PLAIN = 16,
    COLOUR_GREW = 17,
    COLOUR_SHRANK = 20,
    COLOUR_GONE = 23
};

typedef struct {
    const id *names;
    size_t depth;
    tally total;
    int side;
} branch;

typedef struct {
    flame_name name;
    id *rank;
} ranked_name;

typedef struct {
    const view *views[SIDES];
    id *ranks[SIDES]; /* by label, then by path for the path's thread */
    VEC(ranked_name) names;
    VEC(branch) branches;
    id_list steps;
    bool by_thread;
} builder;

static int by_name(const void *left, const void *right) {
    const flame_name *a = left, *b = right;
    int order = strcmp(a->text, b->text);
    return order ? order : ORDER(a->inlined, b->inlined);
}

/* A function has its colour in every graph. */
static unsigned colour_of_name(const char *name, bool inlined) {
    uint32_t hash = 2166136261U;
    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * 16777619U;
    return inlined ? COLOUR_INLINED + (hash >> 8) % COOL_COLOURS : (hash >> 8) % WARM_COLOURS;
}

static unsigned colour_of_label(const view *shown, id index) {
    const label *facts = label_at(shown, index);
    return facts->is_unknown ? COLOUR_PLAIN
                             : colour_of_name(label_text(shown, index), facts->inlined);
}

static bool collect_names(builder *state, int side) {
    const view *shown = state->views[side];
    id labels = table_count(&shown->labels),
       paths = state->by_thread ? table_count(&shown->paths) : 0;
    id *ranks = state->ranks[side] = calloc((size_t)labels + paths + 1, sizeof(id));
    for (id i = 0; ranks && i < labels; i++) {
        const label *facts = label_at(shown, i);
        if (!VEC_PUSH(&state->names, ((ranked_name){{label_text(shown, i), facts->inlined,
                                                     colour_of_label(shown, i)},
                                                    ranks + i})))
            return false;
    }
    for (id i = 0; ranks && i < paths; i++) {
        call_path each = path_at(shown, i);
        const char *thread = path_thread(shown, &each);
        if (!VEC_PUSH(&state->names, ((ranked_name){{thread ? thread : "[no thread]", false,
                                                     colour_of_name(thread ? thread : "", false)},
                                                    ranks + labels + i})))
            return false;
    }
    return ranks != NULL;
}

static bool rank_names(builder *state, flame_tree *tree) {
    VEC_SORT(&state->names, by_name);
    for (size_t i = 0; i < state->names.count; i++) {
        const ranked_name *each = &state->names.at[i];
        if ((!i || by_name(each - 1, each) != 0) && !VEC_PUSH(&tree->names, each->name))
            return false;
        *each->rank = (id)tree->names.count - 1;
    }
    return true;
}

static bool collect_branches(builder *state, int side) {
    const view *shown = state->views[side];
    const id *ranks = state->ranks[side];
    for (id index = 0; index < table_count(&shown->paths); index++) {
        call_path each = path_at(shown, index);
        if (!VEC_RESERVE(&state->steps, each.depth + 1) ||
            !VEC_PUSH(&state->branches,
                      ((branch){NULL, each.depth + state->by_thread, each.total, side})))
            return false;
        if (state->by_thread)
            state->steps.at[state->steps.count++] = ranks[table_count(&shown->labels) + index];
        for (size_t i = 0; i < each.depth; i++)
            state->steps.at[state->steps.count++] = ranks[each.labels[i]];
    }
    return true;
}

static size_t shared_depth(const branch *a, const branch *b) {
    size_t depth = 0;
    while (depth < a->depth && depth < b->depth && a->names[depth] == b->names[depth])
        depth++;
    return depth;
}

static int by_path(const void *left, const void *right) {
    const branch *a = left, *b = right;
    size_t depth = shared_depth(a, b);
    return depth < a->depth && depth < b->depth ? ORDER(a->names[depth], b->names[depth])
                                                : ORDER(a->depth, b->depth);
}

static bool grow_tree(builder *state, flame_tree *tree) {
    for (size_t i = 0, used = 0; i < state->branches.count; used += state->branches.at[i++].depth)
        state->branches.at[i].names = state->steps.at + used;
    VEC_SORT(&state->branches, by_path);
    id_list open = {0};
    bool ok = VEC_PUSH(&open, 0) && VEC_RESERVE(&tree->nodes, state->steps.count + 1) &&
              VEC_PUSH(&tree->nodes, ((flame_node){.name = NO_ID}));
    for (size_t i = 0; ok && i < state->branches.count; i++) {
        const branch *each = &state->branches.at[i];
        open.count = 1 + (i ? shared_depth(each - 1, each) : 0);
        while (ok && open.count <= each->depth) {
            tree->nodes.at[tree->nodes.count] =
                (flame_node){.name = each->names[open.count - 1], .depth = (uint32_t)open.count};
            ok = VEC_PUSH(&open, (id)tree->nodes.count++);
        }
        for (size_t depth = 0; depth < open.count; depth++)
            tally_add(&tree->nodes.at[open.at[depth]].side[each->side], each->total);
    }
    free(open.at);
    return ok;
}

bool flame_tree_build(flame_tree *tree, const report *job, flame_threads threads) {
    builder state = {.views = {job->baseline, job->shown},
                     .by_thread = threads == FLAME_THREADS_SPLIT};
    tree->is_differential = job->baseline != NULL;
    bool ok = (!job->baseline || collect_names(&state, BEFORE)) && collect_names(&state, AFTER) &&
              rank_names(&state, tree) && (!job->baseline || collect_branches(&state, BEFORE)) &&
              collect_branches(&state, AFTER) && grow_tree(&state, tree);
    tree->critical = critical_value(job->gating->confidence, 2 * tree->nodes.count);
    free(state.ranks[BEFORE]);
    free(state.ranks[AFTER]);
    free(state.names.at);
    free(state.branches.at);
    free(state.steps.at);
    return ok;
}

void flame_tree_free(flame_tree *tree) {
    free(tree->names.at);
    free(tree->nodes.at);
}

static proportion samples_of(const flame_tree *tree, const flame_node *node, int side) {
    return (proportion){(double)node->side[side].count, (double)tree->nodes.at->side[side].count};
}

/* The mean of both shares leaves room for what has gone as well as for what is new. */
double flame_width(const flame_tree *tree, const flame_node *node) {
    if (tree->is_differential)
        return (share_of(samples_of(tree, node, BEFORE)) +
                share_of(samples_of(tree, node, AFTER))) /
               2;
    return share_of(
        (proportion){(double)node->side[AFTER].weight, (double)tree->nodes.at->side[AFTER].weight});
}

static unsigned colour_of_change(const flame_tree *tree, const flame_node *node) {
    proportion before = samples_of(tree, node, BEFORE), after = samples_of(tree, node, AFTER);
    interval bounds = change_interval(before, after, tree->critical);
    if (bounds.low <= 0 && bounds.high >= 0)
        return COLOUR_PLAIN;
    if (!node->side[AFTER].count)
        return COLOUR_GONE;
    double relative =
        fabs(share_of(after) - share_of(before)) / fmax(share_of(after), share_of(before));
    return (bounds.low > 0 ? COLOUR_GREW : COLOUR_SHRANK) + (relative > 0.5 ? 2U : relative > 0.2);
}

unsigned flame_colour(const flame_tree *tree, const flame_node *node) {
    if (node->name == NO_ID)
        return COLOUR_PLAIN;
    return tree->is_differential ? colour_of_change(tree, node) : tree->names.at[node->name].colour;
}

static void put_field(text *out, uint64_t value) {
    text_char(out, ',');
    text_number(out, value);
}

void put_flame_data(text *out, const flame_tree *tree) {
    const tally *total = &tree->nodes.at->side[AFTER];
    bool has_weights = !tree->is_differential && total->weight != total->count;
    text_format(out, "{\"differential\":%d,\"weighted\":%d,\"names\":[[\"all\",%d,0]",
                tree->is_differential, has_weights, COLOUR_PLAIN);
    for (size_t i = 0; i < tree->names.count; i++) {
        text_put(out, ",[");
        put_json_string(out, tree->names.at[i].text);
        put_field(out, tree->names.at[i].colour);
        put_field(out, tree->names.at[i].inlined);
        text_char(out, ']');
    }
    text_put(out, "],\"nodes\":[0");
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const flame_node *node = &tree->nodes.at[i];
        if (i)
            put_field(out, node->depth);
        put_field(out, (id)(node->name + 1));
        put_field(out, node->side[AFTER].count);
        if (has_weights)
            put_field(out, node->side[AFTER].weight);
        if (!tree->is_differential)
            continue;
        put_field(out, node->side[BEFORE].count);
        put_field(out, flame_colour(tree, node));
    }
    text_put(out, "]}");
}
