#include "report/flame_frames.h"

#include "report/escape.h"

/* Sizes in pixels. flame.js has the same ones. */
enum {
    ROW_HEIGHT = 20,
    FRAME_GAP = 1,
    CHARACTER_WIDTH = 7, /* of flame.css's monospace font: 0.6 em at 11.5 px */
    TEXT_INSET = 5,
    TEXT_BASELINE = 14,
};

/* Two letters and an ellipsis are the least that tells names apart. */
enum { SHORTEST_CAPTION = 3 };

/* A thinner frame is hardly visible, and leaving it out bounds the frames in a row. */
static const double thinnest_frame = 0.4;

/* Some viewers block styles as well as scripts, and would draw black on black. */
#define PLAIN_FILL "wheat"
#define PLAIN_FONT "font-family=\"monospace\" font-size=\"11.5\""

#define ELLIPSIS "\xe2\x80\xa6" /* U+2026 */

/* As much of the name as fits in a frame of that width. */
static void put_caption(text *out, const char *name, double width) {
    double text_width = MAX(width - 2 * TEXT_INSET, 0);
    size_t room = (size_t)text_width / CHARACTER_WIDTH;
    if (room < SHORTEST_CAPTION)
        return;
    span caption = span_of(name);
    if (caption.size <= room) {
        put_xml(out, caption);
        return;
    }
    caption.size = room - 1;
    while (caption.size && is_utf8_continuation(name[caption.size]))
        caption.size--;
    if (!caption.size)
        return;
    put_xml(out, caption);
    text_put(out, ELLIPSIS);
}

void put_flame_percent(text *out, uint64_t part, uint64_t whole) {
    put_decimal(out, 100 * fraction((double)part, (double)whole), 1);
    text_char(out, '%');
}

static void put_amount(text *out, const flame_tree *tree, const flame_node *node, int side) {
    const flame_node *root = &tree->nodes.at[0];
    if (tree->compared.basis == BY_TIME) {
        put_decimal(out, flame_milliseconds(tree, node, side), 1);
        text_put(out, " ms");
    } else if (side == BEFORE) {
        put_flame_percent(out, node->side[BEFORE].periods, root->side[BEFORE].periods);
    } else {
        put_flame_percent(out, flame_amount(tree, node), flame_amount(tree, root));
    }
}

static void put_tooltip(text *out, const flame_tree *tree, const flame_node *node,
                        const flame_name *name) {
    text_put(out, "<title>");
    put_xml(out, span_of(name->text));
    if (name->inlined)
        text_put(out, " [inlined]");
    text_put(out, " (");
    text_number(out, node->side[AFTER].count);
    text_put(out, " samples, ");
    put_amount(out, tree, node, AFTER);
    if (tree->is_differential) {
        text_put(out, ", was ");
        put_amount(out, tree, node, BEFORE);
    }
    text_put(out, ")</title>");
}

/* In pixels. */
typedef struct {
    double left, width;
    unsigned top;
} frame_box;

static void put_frame(text *out, const flame_tree *tree, const flame_node *node, frame_box box) {
    static const flame_name root_name = {.text = "all"};
    const flame_name *name = node->name == NO_ID ? &root_name : &tree->names.at[node->name];
    double gap = box.width > 2 * FRAME_GAP ? FRAME_GAP : 0;

    text_format(out, "<g class=\"frame c%u%s\" transform=\"translate(", flame_colour(tree, node),
                name->inlined ? " inlined" : "");
    put_decimal(out, box.left, 1);
    text_char(out, ',');
    text_number(out, box.top);
    text_put(out, ")\">");
    put_tooltip(out, tree, node, name);
    text_format(out, "<rect fill=\"" PLAIN_FILL "\" rx=\"3\" height=\"%d\" width=\"",
                ROW_HEIGHT - FRAME_GAP);
    put_decimal(out, box.width - gap, 1);
    text_format(out, "\"/><text x=\"%d\" y=\"%d\">", TEXT_INSET, TEXT_BASELINE);
    put_caption(out, name->text, box.width);
    text_put(out, "</text></g>\n");
}

static uint32_t deepest_visible(const flame_tree *tree, unsigned width) {
    uint32_t deepest = 0;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const flame_node *node = &tree->nodes.at[i];
        if (node->depth > deepest && flame_width(tree, node) * width >= thinnest_frame)
            deepest = node->depth;
    }
    return deepest;
}

unsigned flame_height(const flame_tree *tree, unsigned width) {
    return (deepest_visible(tree, width) + 1) * ROW_HEIGHT;
}

bool put_flame_frames(text *out, const flame_tree *tree, flame_area area) {
    uint32_t deepest = deepest_visible(tree, area.width);
    /* Where the next frame starts, in each row and in the one beyond the deepest. */
    double *next_left = calloc((size_t)deepest + 2, sizeof *next_left);
    if (!next_left)
        return false;
    text_format(out, "<g id=\"frames\" " PLAIN_FONT " transform=\"translate(%u,%u)\">\n", area.left,
                area.top);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const flame_node *node = &tree->nodes.at[i];
        if (node->depth > deepest)
            continue;
        frame_box box = {.left = next_left[node->depth],
                         .width = flame_width(tree, node) * area.width,
                         .top = (deepest - node->depth) * ROW_HEIGHT};
        next_left[node->depth + 1] = box.left; /* its children come next */
        next_left[node->depth] += box.width;
        if (box.width >= thinnest_frame)
            put_frame(out, tree, node, box);
    }
    text_put(out, "</g>\n");
    free(next_left);
    return true;
}
