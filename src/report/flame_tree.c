/* The names of both views are sorted and numbered, and each path becomes a list of those numbers.
 * Sorted by them, the paths give the nodes in drawing order. */
#include "report/flame_tree.h"

#include "report/escape.h"
#include "report/flame_change.h"
#include "report/json_fields.h"

/* The 32-bit FNV-1a hash. Its lowest bits are its least mixed, so a colour leaves them out. */
static const uint32_t fnv_offset_basis = 2166136261U;
static const uint32_t fnv_prime = 16777619U;
enum { FNV_WEAK_BITS = 8 };

/* A path of either view. */
typedef struct {
    const id *names; /* indexes of the tree's names, root first */
    size_t depth;
    sample_sum total;
    int side;
    id path; /* in that side's view */
} named_path;

/* A name of either view, before they are sorted and merged. */
typedef struct {
    flame_name name;
    id *number; /* where its index among the tree's names goes */
} unsorted_name;

typedef struct {
    const view *shown; /* NULL for a baseline that is not there */
    id *label_names;   /* by label, the index of its name in the tree */
} tree_side;

typedef struct {
    tree_side sides[SIDES];
    VEC(unsorted_name) names;
    VEC(named_path) paths;
    id_list path_names; /* the names of all paths, end to end */
    id_list open_nodes; /* by depth, the nodes of the path that was added last */
} tree_builder;

static int by_name(const void *left, const void *right) {
    const flame_name *a = left;
    const flame_name *b = right;
    int order = strcmp(a->text, b->text);
    return order ? order : ORDER(a->inlined, b->inlined);
}

/* A function has its colour in every graph. */
static unsigned hash_of_name(const char *name) {
    uint32_t hash = fnv_offset_basis;
    for (const char *at = name; *at; at++)
        hash = (hash ^ (uint8_t)*at) * fnv_prime;
    return hash >> FNV_WEAK_BITS;
}

static flame_name name_of_label(const view *shown, id label_id) {
    const label *frame_label = label_at(shown, label_id);
    flame_name name = {.text = label_text(shown, label_id), .inlined = frame_label->inlined};
    if (frame_label->is_unknown)
        name.colour = COLOUR_PLAIN;
    else if (name.inlined)
        name.colour = COLOUR_INLINED + hash_of_name(name.text) % INLINED_COLOURS;
    else
        name.colour = COLOUR_CALLED + hash_of_name(name.text) % CALLED_COLOURS;
    return name;
}

/* Allocates the side's label_names, for number_names to fill. */
static bool collect_names(tree_builder *builder, tree_side *side) {
    if (!side->shown)
        return true;
    id count = table_count(&side->shown->labels);
    /* One to spare, since calloc may return NULL for none. */
    side->label_names = calloc((size_t)count + 1, sizeof(id));
    if (!side->label_names)
        return false;
    for (id i = 0; i < count; i++) {
        unsorted_name added = {.name = name_of_label(side->shown, i),
                               .number = side->label_names + i};
        if (!VEC_PUSH(&builder->names, added))
            return false;
    }
    return true;
}

static bool number_names(tree_builder *builder, flame_tree *tree) {
    VEC_SORT(&builder->names, by_name);
    const unsorted_name *sorted = builder->names.at;
    for (size_t i = 0; i < builder->names.count; i++) {
        bool is_new = i == 0 || by_name(&sorted[i - 1].name, &sorted[i].name) != 0;
        if (is_new) {
            if (!VEC_PUSH(&tree->names, sorted[i].name))
                return false;
        }
        *sorted[i].number = (id)tree->names.count - 1;
    }
    return true;
}

/* Leaves the path's `names` unset, since path_names may yet move. */
static bool collect_path(tree_builder *builder, int side, id path_id) {
    const tree_side *from = &builder->sides[side];
    call_path path = path_at(from->shown, path_id);
    named_path added = {.depth = path.depth, .total = path.total, .side = side, .path = path_id};
    id_list *names = &builder->path_names;
    if (!VEC_RESERVE(names, path.depth))
        return false;
    for (size_t i = 0; i < path.depth; i++)
        names->at[names->count + i] = from->label_names[path.labels[i]];
    names->count += path.depth;
    return VEC_PUSH(&builder->paths, added);
}

static bool collect_paths(tree_builder *builder) {
    for (int side = BEFORE; side < SIDES; side++) {
        const view *shown = builder->sides[side].shown;
        id count = shown ? table_count(&shown->paths) : 0;
        for (id i = 0; i < count; i++)
            if (!collect_path(builder, side, i))
                return false;
    }
    const id *names = builder->path_names.at;
    for (size_t i = 0; i < builder->paths.count; i++) {
        builder->paths.at[i].names = names;
        names += builder->paths.at[i].depth;
    }
    return true;
}

static size_t shared_depth(const named_path *a, const named_path *b) {
    size_t most = MIN(a->depth, b->depth);
    size_t depth = 0;
    while (depth < most && a->names[depth] == b->names[depth])
        depth++;
    return depth;
}

static int by_path(const void *left, const void *right) {
    const named_path *a = left;
    const named_path *b = right;
    size_t depth = shared_depth(a, b);
    if (depth == a->depth || depth == b->depth)
        return ORDER(a->depth, b->depth);
    return ORDER(a->names[depth], b->names[depth]);
}

/* Adds a child to the deepest open node, or else the root, and opens it. The tree has room. */
static bool open_node(flame_tree *tree, id_list *open_nodes, id name) {
    id node_id = (id)tree->nodes.count;
    tree->nodes.at[node_id] = (flame_node){.name = name, .depth = (uint32_t)open_nodes->count};
    tree->nodes.count++;
    return VEC_PUSH(open_nodes, node_id);
}

/* The path's first `shared` names are those of the path before it, and have their nodes. */
static bool add_path(flame_tree *tree, id_list *open_nodes, const named_path *path, size_t shared) {
    open_nodes->count = 1 + shared; /* with the root */
    for (size_t i = shared; i < path->depth; i++)
        if (!open_node(tree, open_nodes, path->names[i]))
            return false;
    for (size_t depth = 0; depth <= path->depth; depth++) {
        flame_node *node = &tree->nodes.at[open_nodes->at[depth]];
        sum_add(&node->side[path->side], path->total);
    }
    id leaf = open_nodes->at[path->depth];
    tree->nodes.at[leaf].own_periods[path->side] += path->total.periods;
    if (path->side == AFTER)
        tree->node_of_path[path->path] = leaf;
    return true;
}

static bool add_nodes(tree_builder *builder, flame_tree *tree) {
    VEC_SORT(&builder->paths, by_path);
    /* At most, every name of every path has a node, and so has the root. */
    if (!VEC_RESERVE(&tree->nodes, builder->path_names.count + 1))
        return false;
    if (!open_node(tree, &builder->open_nodes, NO_ID))
        return false;
    const named_path *paths = builder->paths.at;
    for (size_t i = 0; i < builder->paths.count; i++) {
        size_t shared = i ? shared_depth(&paths[i - 1], &paths[i]) : 0;
        if (!add_path(tree, &builder->open_nodes, &paths[i], shared))
            return false;
    }
    return true;
}

static bool build(tree_builder *builder, flame_tree *tree) {
    for (int side = BEFORE; side < SIDES; side++)
        if (!collect_names(builder, &builder->sides[side]))
            return false;
    if (!number_names(builder, tree))
        return false;
    if (!collect_paths(builder))
        return false;
    /* One to spare here too. */
    tree->node_of_path = calloc(builder->paths.count + 1, sizeof(id));
    if (!tree->node_of_path)
        return false;
    return add_nodes(builder, tree);
}

static void builder_free(tree_builder *builder) {
    free(builder->sides[BEFORE].label_names);
    free(builder->names.at);
    free(builder->paths.at);
    free(builder->path_names.at);
    free(builder->open_nodes.at);
}

bool flame_tree_build(flame_tree *tree, const report *job) {
    tree_builder builder = {
        .sides = {[BEFORE] = {.shown = job->baseline}, [AFTER] = {.shown = job->shown}}};
    bool ok = build(&builder, tree);
    tree->name_of_label = builder.sides[AFTER].label_names;
    builder_free(&builder);
    tree->is_differential = job->baseline != NULL;
    if (!ok || !tree->is_differential)
        return ok;
    return note_changes_of_functions(tree, job);
}

void flame_tree_free(flame_tree *tree) {
    free(tree->names.at);
    free(tree->nodes.at);
    free(tree->name_of_label);
    free(tree->node_of_path);
}

bool flame_has_periods(const flame_tree *tree) {
    return is_slowed(tree->nodes.at[0].side[AFTER]);
}

uint64_t flame_amount_of(const flame_tree *tree, sample_sum samples) {
    bool is_of_time = flame_has_periods(tree) || tree->is_differential;
    return is_of_time ? samples.periods : samples.weight;
}

uint64_t flame_amount(const flame_tree *tree, const flame_node *node) {
    return flame_amount_of(tree, node->side[AFTER]);
}

/* The sum of both sides leaves room for what has gone as well as for what is new. */
static double sum_of_sides(const flame_tree *tree, const flame_node *node) {
    return value_of(node_amount(tree, node, BEFORE)) + value_of(node_amount(tree, node, AFTER));
}

double flame_width(const flame_tree *tree, const flame_node *node) {
    const flame_node *root = &tree->nodes.at[0];
    if (tree->is_differential)
        return fraction(sum_of_sides(tree, node), sum_of_sides(tree, root));
    return fraction((double)flame_amount(tree, node), (double)flame_amount(tree, root));
}

double flame_milliseconds(const flame_tree *tree, const flame_node *node, int side) {
    return 1000 * tree->compared.seconds[BEFORE] * value_of(node_amount(tree, node, side));
}

unsigned flame_colour(const flame_tree *tree, const flame_node *node) {
    if (node->name == NO_ID)
        return COLOUR_PLAIN;
    if (tree->is_differential)
        return colour_of_change(tree, node);
    return tree->names.at[node->name].colour;
}

/* Each is [text, colour, inlined]. The root's comes first, so the tree's count from 1. */
static void put_names(text *out, const flame_tree *tree) {
    text_format(out, "[\"all\",%d,0]", COLOUR_PLAIN);
    for (size_t i = 0; i < tree->names.count; i++) {
        const flame_name *name = &tree->names.at[i];
        text_put(out, ",[");
        put_json_string(out, name->text);
        put_json_field(out, name->colour);
        put_json_field(out, name->inlined);
        text_char(out, ']');
    }
}

bool flame_has_weights(const flame_tree *tree) {
    sample_sum all = tree->nodes.at[0].side[AFTER];
    return !tree->is_differential && !flame_has_periods(tree) && all.weight != all.count;
}

static bool has_own_amounts(const flame_tree *tree) {
    return flame_has_periods(tree) || flame_has_weights(tree);
}

/* One flat list, since there may be millions: of each node its depth, name and samples, its amount
 * if that is another number, and in a differential graph its periods before and its colour. */
static void put_nodes(text *out, const flame_tree *tree) {
    bool lists_amounts = has_own_amounts(tree);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const flame_node *node = &tree->nodes.at[i];
        if (i)
            text_char(out, ',');
        text_number(out, node->depth);
        put_json_field(out, node->name == NO_ID ? 0 : node->name + 1);
        put_json_field(out, node->side[AFTER].count);
        if (lists_amounts)
            put_json_field(out, flame_amount(tree, node));
        if (tree->is_differential) {
            put_json_field(out, node->side[BEFORE].periods);
            put_json_field(out, flame_colour(tree, node));
        }
    }
}

/* The time of each side's root. */
static void put_times(text *out, const flame_tree *tree) {
    enum { MICROSECOND_PLACES = 3 };
    const flame_node *root = &tree->nodes.at[0];
    text_put(out, "\"milliseconds\":{\"before\":");
    put_decimal(out, flame_milliseconds(tree, root, BEFORE), MICROSECOND_PLACES);
    text_put(out, ",\"after\":");
    put_decimal(out, flame_milliseconds(tree, root, AFTER), MICROSECOND_PLACES);
    text_put(out, "},");
}

void put_flame_data(text *out, const flame_tree *tree) {
    text_format(out, "{\"differential\":%d,\"weighted\":%d,", tree->is_differential,
                has_own_amounts(tree));
    if (tree->compared.basis == BY_TIME)
        put_times(out, tree);
    text_put(out, "\"names\":[");
    put_names(out, tree);
    text_put(out, "],\"nodes\":[");
    put_nodes(out, tree);
    text_put(out, "]}");
}
