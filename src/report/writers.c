#include "report/report.h"

#include <strings.h>

/* The first suffix that fits wins. */
static const writer writers[] = {
    {SCFW_FORMAT_FOLDED, ROLE_PROFILE, "folded", ".folded", 0, VIEW_FOLDED_NAMES, write_folded,
     NULL},
    {SCFW_FORMAT_SCRIPT, ROLE_PROFILE, "script", ".script", DETAIL_ADDRESSES, 0, NULL,
     write_script_sample},
    {SCFW_FORMAT_SVG, ROLE_PROFILE, "svg", ".svg", 0, VIEW_SPLIT_INLINED, write_svg, NULL},
    {SCFW_FORMAT_HTML, ROLE_PROFILE, "html", ".html", 0, VIEW_SPLIT_INLINED | VIEW_SPLIT_THREADS,
     write_html, NULL},
    {SCFW_FORMAT_PPROF, ROLE_PROFILE, "pprof", ".pb.gz", DETAIL_ADDRESSES | DETAIL_SOURCES, 0,
     write_pprof, NULL},
    {SCFW_FORMAT_SPEEDSCOPE, ROLE_PROFILE, "speedscope", ".speedscope.json", 0, VIEW_SPLIT_THREADS,
     write_speedscope, NULL},
    {SCFW_FORMAT_JSON, ROLE_PROFILE, "json", ".json", 0, VIEW_SPLIT_THREADS, write_json, NULL},
    {SCFW_FORMAT_CBOR, ROLE_PROFILE, "cbor", ".cbor", EVERY_DETAIL, VIEW_SPLIT_TASKS, write_saved,
     NULL},
    {SCFW_FORMAT_TOP, ROLE_PROFILE, NULL, NULL, 0, VIEW_SPLIT_THREADS, write_top, NULL},
    {SCFW_FORMAT_DIFF, ROLE_DIFF, NULL, NULL, 0, 0, write_diff, NULL},
    {SCFW_FORMAT_DIFF_SVG, ROLE_DIFF, NULL, NULL, 0, VIEW_SPLIT_INLINED, write_svg, NULL},
    {SCFW_FORMAT_DIFF_FOLDED, ROLE_DIFF, NULL, NULL, 0, VIEW_FOLDED_NAMES, write_diff_folded, NULL},
    {SCFW_FORMAT_CHECK, ROLE_CHECK, NULL, NULL, DETAIL_ALL_NAMES, 0, write_check, NULL},
    {SCFW_FORMAT_CHECK_JUNIT, ROLE_CHECK, NULL, NULL, DETAIL_ALL_NAMES, 0, write_check_junit, NULL},
    {SCFW_FORMAT_CHECK_MARKDOWN, ROLE_CHECK, NULL, NULL, DETAIL_ALL_NAMES, 0, write_check_markdown,
     NULL},
    {SCFW_FORMAT_DOCTOR, ROLE_PROFILE, NULL, NULL, 0, 0, write_doctor, NULL},
};

const writer *writer_of(scfw_format format) {
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (writers[i].format == format)
            return &writers[i];
    return NULL;
}

bool scfw_format_by_name(const char *name, scfw_format *format) {
    if (!name || !format)
        return false;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (!writers[i].name || strcmp(writers[i].name, name) != 0)
            continue;
        *format = writers[i].format;
        return true;
    }
    return false;
}

bool scfw_format_by_path(const char *path, scfw_format *format) {
    if (!path || !format)
        return false;
    size_t size = strlen(path);
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const char *suffix = writers[i].suffix;
        if (!suffix || size < strlen(suffix) ||
            strcasecmp(path + size - strlen(suffix), suffix) != 0)
            continue;
        *format = writers[i].format;
        return true;
    }
    return false;
}
