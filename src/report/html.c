/* One offline page. web/page.html has its layout, with slots such as {{title}} that are filled
 * here. What is written here is whole without scripts, which add the timeline and all that is
 * interactive.
 */
#include "report/escape.h"
#include "report/flame_frames.h"
#include "report/flame_functions.h"
#include "report/page_header.h"
#include "report/page_timeline.h"
#include "report/web_assets.h"

#include <inttypes.h>

enum {
    /* In pixels: about what the graph gets beside the table on a laptop. It is scaled to fit. */
    GRAPH_WIDTH = 860,
    /* As in function_table.js. */
    TABLE_ROWS = 200,
};

typedef struct {
    const report *job;
    flame_tree tree;
    page_stacks stacks;
} page_parts;

static void put_scripts(text *out) {
    const char *const scripts[] = {
        asset_stacks_js,   asset_recordings_js,     asset_timeline_canvas_js,
        asset_timeline_js, asset_function_table_js, asset_function_panel_js,
        asset_page_js};
    put_flame_scripts(out);
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        text_put(out, scripts[i]);
}

static bool put_graph(text *out, const flame_tree *tree) {
    text_format(out, "<svg id=\"graph\" width=\"100%%\" viewBox=\"0 0 %d %u\">\n", GRAPH_WIDTH,
                flame_height(tree, GRAPH_WIDTH));
    if (!put_flame_frames(out, tree, (flame_area){.width = GRAPH_WIDTH}))
        return false;
    text_put(out, "</svg>");
    return true;
}

static void put_share(text *out, const flame_tree *tree, sample_sum samples) {
    uint64_t part = flame_amount_of(tree, samples);
    uint64_t whole = flame_amount(tree, &tree->nodes.at[0]);
    text_put(out, "<td style=\"--share:");
    put_flame_percent(out, part, whole);
    text_put(out, "\">");
    put_flame_percent(out, part, whole);
    text_format(out, " <span>%" PRIu64 " sample%s</span></td>", samples.count,
                plural(samples.count));
}

static bool put_functions(text *out, const flame_tree *tree) {
    flame_function_list functions = {0};
    bool ok = list_flame_functions(tree, &functions);
    for (size_t i = 0; i < MIN(functions.count, TABLE_ROWS); i++) {
        text_put(out, "<tr><td>");
        put_xml(out, span_of(functions.at[i].name));
        text_put(out, "</td>");
        put_share(out, tree, functions.at[i].self);
        put_share(out, tree, functions.at[i].total);
        text_put(out, "</tr>\n");
    }
    if (functions.count > TABLE_ROWS)
        text_format(out, "<tr><td colspan=\"3\">and %zu more</td></tr>\n",
                    functions.count - TABLE_ROWS);
    free(functions.at);
    return ok;
}

static bool fill_slot(const page_parts *parts, span slot) {
    const report *job = parts->job;
    const flame_tree *tree = &parts->tree;
    text *out = job->out;
    if (span_is(slot, "notes"))
        return put_page_notes(out, job);
    if (span_is(slot, "graph"))
        return put_graph(out, tree);
    if (span_is(slot, "functions"))
        return put_functions(out, tree);
    if (span_is(slot, "stacks"))
        return put_page_stacks(job, &parts->stacks, tree);
    if (span_is(slot, "timeline"))
        return put_page_timeline(job, &parts->stacks, tree);

    if (span_is(slot, "title"))
        put_page_title(out, job->model);
    else if (span_is(slot, "styles"))
        text_format(out, "%s%s", asset_flame_css, asset_page_css);
    else if (span_is(slot, "figures"))
        put_page_figures(out, job, tree);
    else if (span_is(slot, "tree"))
        put_flame_data(out, tree);
    else if (span_is(slot, "scripts"))
        put_scripts(out);
    return true;
}

static bool put_page(page_parts *parts) {
    const report *job = parts->job;
    if (!flame_tree_build(&parts->tree, job))
        return false;
    if (!page_stacks_build(&parts->stacks, job->shown, &parts->tree))
        return false;
    const char *rest = asset_page_html;
    for (const char *opening = strstr(rest, "{{"); opening; opening = strstr(rest, "{{")) {
        const char *name = opening + strlen("{{");
        const char *closing = strstr(name, "}}");
        text_append(job->out, rest, (size_t)(opening - rest));
        if (!fill_slot(parts, (span){.at = name, .size = (size_t)(closing - name)}))
            return false;
        rest = closing + strlen("}}");
    }
    text_put(job->out, rest);
    return true;
}

bool write_html(const report *job) {
    page_parts parts = {.job = job};
    bool ok = put_page(&parts);
    page_stacks_free(&parts.stacks);
    flame_tree_free(&parts.tree);
    return ok;
}
