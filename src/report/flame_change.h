/* The colours of a differential flame graph. */
#ifndef SCFW_REPORT_FLAME_CHANGE_H
#define SCFW_REPORT_FLAME_CHANGE_H

#include "report/flame_tree.h"

/* Gives each name of the tree the change that diff's table finds for it. */
bool note_changes_of_functions(flame_tree *tree, const report *job);
/* A node's share of its side, or by time its part of the baseline's time. */
amount node_amount(const flame_tree *tree, const flame_node *node, int side);
unsigned colour_of_change(const flame_tree *tree, const flame_node *node);

#endif
