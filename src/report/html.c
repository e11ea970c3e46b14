/* One offline page with the flame graph, the function table and the capture's health. */
#include "report/flame_tree.h"
#include "report/health.h"
#include "report/web_assets.h"

static void put_page(text *out, const report *job, flame_tree *tree) {
    text_put(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
    text_format(out, "<style>\n%s%s</style>\n", asset_flame_css, asset_page_css);
    text_put(out, asset_page_html);

    text_put(out, "<script type=\"application/json\" id=\"tree\">");
    put_flame_data(out, tree);
    text_put(out, "</script>\n");

    text_put(out, "<script type=\"application/json\" id=\"capture\">");
    put_health_json(out, job);
    text_put(out, "</script>\n");

    text_format(out, "<script>\n%s%s</script>\n</html>\n", asset_flame_js, asset_page_js);
}

bool write_html(const report *job) {
    flame_tree tree = {0};
    bool ok = flame_tree_build(&tree, job, FLAME_THREADS_SPLIT);
    if (ok)
        put_page(job->out, job, &tree);
    flame_tree_free(&tree);
    return ok;
}
