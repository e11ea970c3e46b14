/* The files of src/report/web, which the build turns into strings. */
#ifndef SCFW_REPORT_WEB_ASSETS_H
#define SCFW_REPORT_WEB_ASSETS_H

#include "base/text.h"

/* For both the SVG and the page. */
extern const char asset_flame_css[], asset_elements_js[], asset_format_js[], asset_call_tree_js[],
    asset_search_js[], asset_address_js[], asset_flame_js[];
/* For the SVG. */
extern const char asset_graph_css[], asset_graph_js[];
/* For the page. */
extern const char asset_page_html[], asset_page_css[], asset_stacks_js[], asset_recordings_js[],
    asset_timeline_canvas_js[], asset_timeline_js[], asset_function_table_js[],
    asset_function_panel_js[], asset_page_js[];

/* The scripts share one scope, and each comes after those that it uses. */
static inline void put_flame_scripts(text *out) {
    const char *const scripts[] = {asset_elements_js, asset_format_js,  asset_call_tree_js,
                                   asset_search_js,   asset_address_js, asset_flame_js};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        text_put(out, scripts[i]);
}

#endif
