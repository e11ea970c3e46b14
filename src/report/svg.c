/* A flame graph that is whole without scripts, and with them zooms and searches. */
#include "report/escape.h"
#include "report/flame_tree.h"
#include "report/run_lengths.h"
#include "report/web_assets.h"

#include <inttypes.h>

/* Sizes in pixels. flame.js and graph.js redraw the graph, and have the same ones. */
enum {
    PAGE_WIDTH = 1200,
    MARGIN = 12,
    GRAPH_WIDTH = PAGE_WIDTH - 2 * MARGIN,
    HEADER_HEIGHT = 64,
    FOOTER_HEIGHT = 34,
    HEADING_BASELINE = 28,
    NOTE_BASELINE = 47,
    SECOND_NOTE_BASELINE = 60,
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

static void put_percent(text *out, uint64_t part, uint64_t whole) {
    put_decimal(out, 100 * fraction((double)part, (double)whole), 1);
    text_char(out, '%');
}

static void put_amount(text *out, const flame_tree *tree, const flame_node *node, int side) {
    const flame_node *root = &tree->nodes.at[0];
    if (tree->compared.basis == BY_TIME) {
        put_decimal(out, flame_milliseconds(tree, node, side), 1);
        text_put(out, " ms");
    } else if (side == BEFORE) {
        put_percent(out, node->side[BEFORE].periods, root->side[BEFORE].periods);
    } else {
        put_percent(out, flame_amount(tree, node), flame_amount(tree, root));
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

/* `left` is a share of the graph's width, and `top` is in pixels. */
static void put_frame(text *out, const flame_tree *tree, const flame_node *node, double left,
                      unsigned top) {
    static const flame_name root_name = {.text = "all"};
    const flame_name *name = node->name == NO_ID ? &root_name : &tree->names.at[node->name];
    double width = flame_width(tree, node) * GRAPH_WIDTH;
    double gap = width > 2 * FRAME_GAP ? FRAME_GAP : 0;

    text_format(out, "<g class=\"frame c%u%s\" transform=\"translate(", flame_colour(tree, node),
                name->inlined ? " inlined" : "");
    put_decimal(out, MARGIN + left * GRAPH_WIDTH, 1);
    text_char(out, ',');
    text_number(out, top);
    text_put(out, ")\">");
    put_tooltip(out, tree, node, name);
    text_format(out, "<rect rx=\"3\" height=\"%d\" width=\"", ROW_HEIGHT - FRAME_GAP);
    put_decimal(out, width - gap, 1);
    text_format(out, "\"/><text x=\"%d\" y=\"%d\">", TEXT_INSET, TEXT_BASELINE);
    put_caption(out, name->text, width);
    text_put(out, "</text></g>\n");
}

static bool is_visible(const flame_tree *tree, const flame_node *node) {
    return flame_width(tree, node) * GRAPH_WIDTH >= thinnest_frame;
}

static uint32_t deepest_visible(const flame_tree *tree) {
    uint32_t deepest = 0;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const flame_node *node = &tree->nodes.at[i];
        if (node->depth > deepest && is_visible(tree, node))
            deepest = node->depth;
    }
    return deepest;
}

static bool put_frames(text *out, const flame_tree *tree, uint32_t deepest) {
    /* Where the next frame starts, in each row and in the one beyond the deepest. */
    double *next_left = calloc((size_t)deepest + 2, sizeof *next_left);
    if (!next_left)
        return false;
    text_format(out, "<g id=\"frames\" transform=\"translate(0,%d)\">\n", HEADER_HEIGHT);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const flame_node *node = &tree->nodes.at[i];
        if (node->depth > deepest)
            continue;
        double left = next_left[node->depth];
        next_left[node->depth + 1] = left; /* its children come next */
        next_left[node->depth] += flame_width(tree, node);
        if (is_visible(tree, node))
            put_frame(out, tree, node, left, (deepest - node->depth) * ROW_HEIGHT);
    }
    text_put(out, "</g>\n");
    free(next_left);
    return true;
}

static void put_heading(text *out, const report *job) {
    const profile *model = job->model;
    text_format(out, "<text class=\"heading\" x=\"%d\" y=\"%d\">%s", MARGIN, HEADING_BASELINE,
                job->baseline ? "Differential flame graph" : "Flame graph");
    if (table_count(&model->firmwares)) {
        const firmware *first = table_key(&model->firmwares, 0);
        text_put(out, " of ");
        put_xml(out, span_of(string_at(model, first->name)));
    }
    text_put(out, "</text>\n");
}

/* The lines under the heading. */
static void put_note(text *out, const report *job) {
    const profile *model = job->model;
    uint64_t lost_samples = doubts_lost_samples(job->doubts);
    text_format(out, "<text class=\"note\" x=\"%d\" y=\"%d\">%" PRIu64 " samples", MARGIN,
                NOTE_BASELINE, job->shown->total.count);
    if (profile_rate(model) > 0)
        text_format(out, " at %.0f Hz", profile_rate(model));
    if (is_slowed(job->shown->total))
        text_format(out, " (%s, to %.0f effective samples)",
                    has_unlike_rates(model) ? "weighed by time" : "slowed down",
                    effective_samples(job->shown->total));
    if (lost_samples)
        text_format(out, ", %" PRIu64 " lost", lost_samples);
    if (job->baseline)
        text_format(out,
                    ", %" PRIu64 " before. Red grew, blue shrank, dashed is gone, grey is noise. "
                    "Width is the mean of both %s",
                    job->baseline->total.count, job->gating->basis == BY_TIME ? "times" : "shares");
    else if (job->shown->options->inlines)
        text_put(out, ". Inlined frames are green and in italics");
    text_put(out, ".</text>\n");
    if (!job->baseline)
        return;
    text_format(out, "<text class=\"note\" x=\"%d\" y=\"%d\">", MARGIN, SECOND_NOTE_BASELINE);
    put_run_lengths(job, "");
    text_put(out, "</text>\n");
}

static void put_doubts(text *out, const doubt_list *doubts) {
    text sentence = {0};
    text_put(out, "<desc>");
    for (size_t i = 0; i < doubts->entries.count; i++) {
        put_xml(out, span_of(describe_doubt(&doubts->entries.at[i], &sentence)));
        text_char(out, '\n');
    }
    text_put(out, "</desc>\n");
    if (sentence.failed)
        out->failed = true;
    free(sentence.at);
}

static void put_opening(text *out, unsigned height) {
    text_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    text_format(out,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                "viewBox=\"0 0 %d %u\">\n",
                PAGE_WIDTH, height, PAGE_WIDTH, height);
    text_format(out, "<style>%s</style>\n", asset_flame_css);
    text_put(out, "<rect class=\"backdrop\" width=\"100%\" height=\"100%\"/>\n");
}

static void put_scripts(text *out, const flame_tree *tree) {
    text_put(out, "<script type=\"application/json\" id=\"tree\">");
    put_flame_data(out, tree);
    text_put(out, "</script>\n");
    text_format(out, "<script><![CDATA[\n%s%s]]></script>\n", asset_flame_js, asset_graph_js);
}

static bool put_document(const report *job, const flame_tree *tree) {
    text *out = job->out;
    uint32_t deepest = deepest_visible(tree);
    put_opening(out, HEADER_HEIGHT + (deepest + 1) * ROW_HEIGHT + FOOTER_HEIGHT);
    put_doubts(out, job->doubts);
    put_heading(out, job);
    put_note(out, job);
    if (!put_frames(out, tree, deepest))
        return false;
    put_scripts(out, tree);
    text_put(out, "</svg>\n");
    return true;
}

bool write_svg(const report *job) {
    flame_tree tree = {0};
    bool ok = flame_tree_build(&tree, job, FLAME_THREADS_MERGED);
    if (ok)
        ok = put_document(job, &tree);
    flame_tree_free(&tree);
    return ok;
}
