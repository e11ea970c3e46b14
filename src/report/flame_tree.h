/* The call tree behind a flame graph, of one view or of two, with children in name order. */
#ifndef SCFW_REPORT_FLAME_TREE_H
#define SCFW_REPORT_FLAME_TREE_H

#include "report/report.h"

/* The classes .c0 to .c23 of flame.css. */
enum {
    COLOUR_CALLED = 0,
    CALLED_COLOURS = 12,
    COLOUR_INLINED = 12,
    INLINED_COLOURS = 4,
    COLOUR_PLAIN = 16,
    COLOUR_GREW = 17,   /* plus a shade */
    COLOUR_SHRANK = 20, /* plus a shade */
    COLOUR_GONE = 23
};

typedef struct {
    const char *text;
    bool inlined;
    unsigned colour; /* unless the graph is differential */
    double change;   /* in a differential graph, its function's if that is clear, and otherwise 0 */
    share_kind changed_measure;
} flame_name;

typedef struct {
    id name; /* an index of the tree's names; NO_ID for the root */
    uint32_t depth;
    sample_sum side[SIDES]; /* with its descendants' */
    uint64_t own_periods[SIDES];
} flame_node;

/* Starts zeroed. The names are borrowed from the views. */
typedef struct {
    VEC(flame_name) names;
    VEC(flame_node) nodes; /* parents before their children; the first is the root */
    id *name_of_label;     /* by the labels of the report's own view, an index of `names` */
    id *node_of_path;      /* by that view's paths, the node that each ends in */
    bool is_differential;
    comparison compared; /* if it is; without rows, and with the critical value for a node */
} flame_tree;

bool flame_tree_build(flame_tree *tree, const report *job);
void flame_tree_free(flame_tree *tree);

/* Whether shares follow periods that are not the samples, as when the sampler slowed down. */
bool flame_has_periods(const flame_tree *tree);
/* Whether they follow the weights that perf gave its samples. */
bool flame_has_weights(const flame_tree *tree);
/* What a node's share is made of: its periods, or the weight that perf or folded text gave. */
uint64_t flame_amount(const flame_tree *tree, const flame_node *node);
uint64_t flame_amount_of(const flame_tree *tree, sample_sum samples);
/* As a share of the root's. */
double flame_width(const flame_tree *tree, const flame_node *node);
/* For a graph that compares time. */
double flame_milliseconds(const flame_tree *tree, const flame_node *node, int side);
/* The number of a colour in flame.css. */
unsigned flame_colour(const flame_tree *tree, const flame_node *node);
/* The JSON that call_tree.js reads. */
void put_flame_data(text *out, const flame_tree *tree);

#endif
