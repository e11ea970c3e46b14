/* One offline page with the flame graph, the function table and the capture's health. */
#include "report/flame_tree.h"
#include "report/health.h"
#include "report/web_assets.h"

bool write_html(const report *job) {
    flame_tree tree = {0};
    text *out = job->out;
    bool ok = flame_tree_build(&tree, job, true);
    if (ok) {
        text_format(out,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta "
                    "charset=\"utf-8\">\n<style>\n%s%s</style>\n%s",
                    asset_flame_css, asset_page_css, asset_page_html);
        text_put(out, "<script type=\"application/json\" id=\"tree\">");
        put_flame_data(out, &tree);
        text_put(out, "</script>\n<script type=\"application/json\" id=\"capture\">");
        put_health_json(out, job);
        text_format(out, "</script>\n<script>\n%s%s</script>\n</html>\n", asset_flame_js,
                    asset_page_js);
    }
    flame_tree_free(&tree);
    return ok;
}
