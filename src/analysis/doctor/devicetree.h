/* Reads the zephyr.dts that a Zephyr build writes. That is the merged tree as text: it has no
 * includes, overlays or expressions, and its numbers are in hex. A build has no binary form of it,
 * which libfdt would need. */
#ifndef SCFW_ANALYSIS_DOCTOR_DEVICETREE_H
#define SCFW_ANALYSIS_DOCTOR_DEVICETREE_H

#include "base/span.h"
#include "base/table.h"
#include "base/vec.h"

typedef struct {
    span name;
    span value; /* as written, such as `< 0x8 0x0 >`; empty if it has none */
} tree_property;

typedef struct {
    span heading; /* its labels and its name, such as `timer0: timer@40008000` */
    id parent;    /* NO_ID for the root */
    VEC(tree_property) properties;
} tree_node;

/* A zeroed one is empty. */
typedef VEC(tree_node) devicetree;

/* The tree borrows `contents`, in which comments and line ends become blanks. Whatever cannot be
 * understood is passed over. */
bool devicetree_read(devicetree *tree, char *contents, size_t size);
void devicetree_free(devicetree *tree);

/* These return NULL if there is no such node, and the functions below take that for a node without
 * properties. */
const tree_node *node_with_label(const devicetree *tree, span label);
const tree_node *chosen_node(const devicetree *tree, const char *role);
const tree_node *parent_node(const devicetree *tree, const tree_node *node);
const tree_node *interrupt_controller_of(const devicetree *tree, const tree_node *node);

/* Its first label, or else its name. */
span node_name(const tree_node *node);
bool node_is_enabled(const tree_node *node);
/* Whether one of its `compatible` strings contains `part`. */
bool node_is_compatible(const tree_node *node, const char *part);
bool node_has(const tree_node *node, const char *property);
/* Empty if it has no such property. */
span node_value(const tree_node *node, const char *property);
uint32_t node_number(const tree_node *node, const char *property, uint32_t if_absent);

/* Consumes the next number of a value. */
bool take_cell(span *value, uint32_t *cell);

#endif
