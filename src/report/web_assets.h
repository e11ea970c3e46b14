/* The files of src/report/web, which the build turns into strings. */
#ifndef SCFW_REPORT_WEB_ASSETS_H
#define SCFW_REPORT_WEB_ASSETS_H

extern const char asset_flame_css[], asset_flame_js[], asset_graph_js[], asset_page_css[],
    asset_page_html[], asset_page_js[];

#endif
