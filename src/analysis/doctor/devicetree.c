#include "analysis/doctor/devicetree.h"

/* Real trees nest less than ten deep. This bounds the search through a node's parents. */
enum { DEPTH_LIMIT = 64 };

/* The size of the string or the comment at the start, or else 1. One without an end takes all. */
static size_t size_of_piece(span rest) {
    span after = rest;
    if (span_take(&after, "/*"))
        return span_take_through(&after, "*/") ? rest.size - after.size : rest.size;
    if (rest.at[0] != '"')
        return 1;
    for (size_t i = 1; i < rest.size; i++) {
        if (rest.at[i] == '"')
            return i + 1;
        if (rest.at[i] == '\\')
            i++;
    }
    return rest.size;
}

static void blank_comments_and_line_ends(char *contents, size_t size) {
    size_t offset = 0;
    while (offset < size) {
        span rest = {.at = contents + offset, .size = size - offset};
        size_t piece = size_of_piece(rest);
        if (span_starts(rest, "/*") || rest.at[0] == '\n' || rest.at[0] == '\r')
            memset(contents + offset, ' ', piece);
        offset += piece;
    }
}

/* Consumes the text up to the next `{`, `}` or `;`, and returns that character, or 0 at the end. */
static char take_statement(span *rest, span *statement) {
    size_t size = 0;
    while (size < rest->size) {
        char next = rest->at[size];
        if (next == '{' || next == '}' || next == ';') {
            *statement = span_trim(span_first(*rest, size));
            *rest = span_from(*rest, size + 1);
            return next;
        }
        size += size_of_piece(span_from(*rest, size));
    }
    return 0;
}

static bool add_property(tree_node *node, span statement) {
    tree_property property = {.name = statement};
    const char *equals = span_find(statement, "=");
    if (equals) {
        property.name = span_trim(span_before(statement, equals));
        property.value = span_trim(span_after(statement, equals));
    }
    return VEC_PUSH(&node->properties, property);
}

bool devicetree_read(devicetree *tree, char *contents, size_t size) {
    blank_comments_and_line_ends(contents, size);
    span rest = {.at = contents, .size = size};
    span statement = {0};
    id open_node = NO_ID;
    for (;;) {
        char mark = take_statement(&rest, &statement);
        if (!mark)
            return true;
        if (mark == '{') {
            tree_node child = {.heading = statement, .parent = open_node};
            if (!VEC_PUSH(tree, child))
                return false;
            open_node = (id)(tree->count - 1);
            continue;
        }
        if (open_node == NO_ID)
            continue;
        if (mark == '}')
            open_node = tree->at[open_node].parent;
        else if (statement.size && !add_property(&tree->at[open_node], statement))
            return false;
    }
}

void devicetree_free(devicetree *tree) {
    for (size_t i = 0; i < tree->count; i++)
        free(tree->at[i].properties.at);
    free(tree->at);
}

static const tree_property *find_property(const tree_node *node, const char *name) {
    if (!node)
        return NULL;
    for (size_t i = 0; i < node->properties.count; i++)
        if (span_is(node->properties.at[i].name, name))
            return &node->properties.at[i];
    return NULL;
}

bool node_has(const tree_node *node, const char *property) {
    return find_property(node, property) != NULL;
}

span node_value(const tree_node *node, const char *property) {
    const tree_property *found = find_property(node, property);
    return found ? found->value : span_of("");
}

bool take_cell(span *value, uint32_t *cell) {
    uint64_t number;
    if (!span_take_through(value, "0x") || !span_take_hex(value, &number))
        return false;
    *cell = (uint32_t)number;
    return true;
}

uint32_t node_number(const tree_node *node, const char *property, uint32_t if_absent) {
    span value = node_value(node, property);
    uint32_t cell;
    return take_cell(&value, &cell) ? cell : if_absent;
}

bool node_is_enabled(const tree_node *node) {
    return !node_has(node, "status") || span_starts(node_value(node, "status"), "\"ok");
}

bool node_is_compatible(const tree_node *node, const char *part) {
    return span_find(node_value(node, "compatible"), part) != NULL;
}

span node_name(const tree_node *node) {
    const char *colon = span_find(node->heading, ":");
    return colon ? span_before(node->heading, colon) : node->heading;
}

static bool has_label(const tree_node *node, span label) {
    span rest = node->heading;
    for (const char *colon = span_find(rest, ":"); colon; colon = span_find(rest, ":")) {
        span own = span_trim(span_before(rest, colon));
        if (own.size == label.size && memcmp(own.at, label.at, own.size) == 0)
            return true;
        rest = span_after(rest, colon);
    }
    return false;
}

const tree_node *node_with_label(const devicetree *tree, span label) {
    for (size_t i = 0; i < tree->count; i++)
        if (has_label(&tree->at[i], label))
            return &tree->at[i];
    return NULL;
}

static bool is_label_character(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/* For a value such as `&timer0` or `< &nvic >`. */
static const tree_node *referenced_node(const devicetree *tree, span value) {
    if (!span_take_through(&value, "&"))
        return NULL;
    return node_with_label(tree, span_first(value, span_run(value, is_label_character)));
}

const tree_node *chosen_node(const devicetree *tree, const char *role) {
    for (size_t i = 0; i < tree->count; i++)
        if (span_is(tree->at[i].heading, "chosen"))
            return referenced_node(tree, node_value(&tree->at[i], role));
    return NULL;
}

const tree_node *parent_node(const devicetree *tree, const tree_node *node) {
    return node && node->parent != NO_ID ? &tree->at[node->parent] : NULL;
}

const tree_node *interrupt_controller_of(const devicetree *tree, const tree_node *node) {
    for (int depth = 0; node && depth < DEPTH_LIMIT; depth++) {
        if (node_has(node, "interrupt-parent"))
            return referenced_node(tree, node_value(node, "interrupt-parent"));
        node = parent_node(tree, node);
    }
    return NULL;
}
