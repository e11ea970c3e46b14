/* A flame graph that is whole without scripts, and with them zooms and searches. */
#include "report/escape.h"
#include "report/flame_tree.h"
#include "report/web_assets.h"

#include <inttypes.h>

/* As in flame.js and graph.js. */
enum {
    WIDTH = 1200,
    MARGIN = 12,
    ROW = 20,
    HEADER = 64,
    FOOTER = 34,
    CHARACTER = 7,
    TEXT_INSET = 5
};
static const double thinnest = 0.4, graph_width = WIDTH - 2 * MARGIN;

static void put_caption(text *out, const char *name, double width) {
    size_t room = width < 2 * TEXT_INSET + 3 * CHARACTER
                      ? 0
                      : (size_t)(width - 2 * TEXT_INSET) / CHARACTER,
           size = strlen(name);
    if (size > room)
        size = room ? room - 1 : 0;
    while (size && (name[size] & 0xc0) == 0x80)
        size--;
    put_xml(out, (span){name, size});
    text_put(out, size && name[size] ? "\xe2\x80\xa6" : "");
}

static void put_percent(text *out, uint64_t part, uint64_t whole) {
    put_decimal(out, 100 * share_of((proportion){(double)part, (double)whole}), 1);
    text_char(out, '%');
}

static void put_frame(text *out, const flame_tree *tree, const flame_node *node, double left,
                      unsigned top) {
    const flame_name *name =
        node->name == NO_ID ? &(flame_name){.text = "all"} : &tree->names.at[node->name];
    const tally *all = tree->nodes.at->side;
    double width = flame_width(tree, node) * graph_width;
    text_format(out, "<g class=\"frame c%u%s\" transform=\"translate(", flame_colour(tree, node),
                name->inlined ? " inlined" : "");
    put_decimal(out, MARGIN + left * graph_width, 1);
    text_format(out, ",%u)\"><title>", top);
    put_xml(out, span_of(name->text));
    text_format(out, "%s (%" PRIu64 " samples, ", name->inlined ? " [inlined]" : "",
                node->side[AFTER].count);
    put_percent(out, node->side[AFTER].weight, all[AFTER].weight);
    text_put(out, tree->is_differential ? ", was " : "");
    if (tree->is_differential)
        put_percent(out, node->side[BEFORE].count, all[BEFORE].count);
    text_format(out, ")</title><rect rx=\"3\" height=\"%d\" width=\"", ROW - 1);
    put_decimal(out, width > 2 ? width - 1 : width, 1);
    text_format(out, "\"/><text x=\"%d\" y=\"14\">", TEXT_INSET);
    put_caption(out, name->text, width);
    text_put(out, "</text></g>\n");
}

static bool is_visible(const flame_tree *tree, const flame_node *node) {
    return flame_width(tree, node) * graph_width >= thinnest;
}

static bool put_frames(text *out, const flame_tree *tree, uint32_t deepest) {
    double *next_left = calloc((size_t)deepest + 2, sizeof *next_left);
    for (size_t i = 0; next_left && i < tree->nodes.count; i++) {
        const flame_node *node = &tree->nodes.at[i];
        if (node->depth > deepest)
            continue;
        double left = next_left[node->depth + 1] = next_left[node->depth];
        next_left[node->depth] += flame_width(tree, node);
        if (is_visible(tree, node))
            put_frame(out, tree, node, left, (deepest - node->depth) * ROW);
    }
    free(next_left);
    return next_left != NULL;
}

static void put_heading(text *out, const report *job) {
    const profile *model = job->model;
    text_format(out, "<text class=\"heading\" x=\"%d\" y=\"28\">%s", MARGIN,
                job->baseline ? "Differential flame graph" : "Flame graph");
    if (table_count(&model->firmwares)) {
        text_put(out, " of ");
        put_xml(out, span_of(string_at(model,
                                       ((const firmware *)table_key(&model->firmwares, 0))->name)));
    }
    text_format(out, "</text>\n<text class=\"note\" x=\"%d\" y=\"47\">%" PRIu64 " samples", MARGIN,
                job->shown->total.count);
    if (profile_rate(model) > 0)
        text_format(out, " at %.0f Hz", profile_rate(model));
    if (model->health.lost_samples)
        text_format(out, ", %" PRIu64 " lost", model->health.lost_samples);
    if (job->baseline)
        text_format(out,
                    ", %" PRIu64 " before. Red grew, blue shrank, dashed is gone, grey is noise. "
                    "Width is the mean of both shares",
                    job->baseline->total.count);
    else if (job->shown->options->inlines)
        text_put(out, ". Inlined frames are green and in italics");
    text_put(out, ".</text>\n");
}

bool write_svg(const report *job) {
    flame_tree tree = {0};
    text *out = job->out;
    uint32_t deepest = 0;
    bool ok = flame_tree_build(&tree, job, false);
    for (size_t i = 0; ok && i < tree.nodes.count; i++)
        if (tree.nodes.at[i].depth > deepest && is_visible(&tree, &tree.nodes.at[i]))
            deepest = tree.nodes.at[i].depth;
    unsigned height = HEADER + (deepest + 1) * ROW + FOOTER;
    if (ok) {
        text_format(
            out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
            "width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\">\n<style>%s</style>\n<rect "
            "class=\"backdrop\" width=\"100%%\" height=\"100%%\"/>\n",
            WIDTH, height, WIDTH, height, asset_flame_css);
        put_heading(out, job);
        text_format(out, "<g id=\"frames\" transform=\"translate(0,%d)\">\n", HEADER);
        ok = put_frames(out, &tree, deepest);
        text_put(out, "</g>\n<script type=\"application/json\" id=\"tree\">");
        put_flame_data(out, &tree);
        text_format(out, "</script>\n<script><![CDATA[\n%s%s]]></script>\n</svg>\n", asset_flame_js,
                    asset_graph_js);
    }
    flame_tree_free(&tree);
    return ok;
}
