#include "report/flame_functions.h"

/* The nodes are visited parents first, so the way from the root to the latest is a stack. */
typedef struct {
    id *function_of_name;
    uint32_t *times_on_path; /* by function */
    id_list path;            /* the functions from the root's child on */
} function_counter;

/* Names with equal texts are neighbours. */
static bool add_rows(const flame_tree *tree, function_counter *counter,
                     flame_function_list *functions) {
    for (size_t i = 0; i < tree->names.count; i++) {
        flame_function added = {.name = tree->names.at[i].text};
        bool is_new = i == 0 || strcmp(added.name, tree->names.at[i - 1].text) != 0;
        if (is_new && !VEC_PUSH(functions, added))
            return false;
        counter->function_of_name[i] = (id)functions->count - 1;
    }
    return true;
}

static bool count_node(function_counter *counter, const flame_node *node, flame_function *rows) {
    id_list *path = &counter->path;
    while (path->count && path->count >= node->depth) {
        path->count--;
        counter->times_on_path[path->at[path->count]]--;
    }
    sample_sum samples = node->side[AFTER];
    if (path->count) {
        flame_function *caller = &rows[path->at[path->count - 1]];
        caller->self = sum_without(caller->self, samples);
    }
    id function_id = counter->function_of_name[node->name];
    sum_add(&rows[function_id].self, samples);
    /* A recursive function counts once in a sample. */
    if (!counter->times_on_path[function_id])
        sum_add(&rows[function_id].total, samples);
    counter->times_on_path[function_id]++;
    return VEC_PUSH(path, function_id);
}

static bool count_functions(const flame_tree *tree, function_counter *counter,
                            flame_function_list *functions) {
    if (!counter->function_of_name || !counter->times_on_path)
        return false;
    if (!add_rows(tree, counter, functions))
        return false;
    /* The first node is the root, which is no function. */
    for (size_t i = 1; i < tree->nodes.count; i++)
        if (!count_node(counter, &tree->nodes.at[i], functions->at))
            return false;
    return true;
}

static int by_heat(const void *left, const void *right) {
    const flame_function *a = left;
    const flame_function *b = right;
    if (a->self_amount != b->self_amount)
        return ORDER(b->self_amount, a->self_amount);
    if (a->total_amount != b->total_amount)
        return ORDER(b->total_amount, a->total_amount);
    return strcmp(a->name, b->name);
}

/* A name that only filtered samples have is in no node. */
static void keep_sampled(const flame_tree *tree, flame_function_list *functions) {
    size_t kept = 0;
    for (size_t i = 0; i < functions->count; i++) {
        flame_function row = functions->at[i];
        if (!row.total.count)
            continue;
        row.self_amount = flame_amount_of(tree, row.self);
        row.total_amount = flame_amount_of(tree, row.total);
        functions->at[kept] = row;
        kept++;
    }
    functions->count = kept;
}

bool list_flame_functions(const flame_tree *tree, flame_function_list *functions) {
    if (!tree->names.count)
        return true;
    function_counter counter = {.function_of_name = calloc(tree->names.count, sizeof(id)),
                                .times_on_path = calloc(tree->names.count, sizeof(uint32_t))};
    bool ok = count_functions(tree, &counter, functions);
    free(counter.function_of_name);
    free(counter.times_on_path);
    free(counter.path.at);
    if (!ok)
        return false;
    keep_sampled(tree, functions);
    VEC_SORT(functions, by_heat);
    return true;
}
