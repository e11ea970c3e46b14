/* The table of output formats, and the ways to find a row. */
#include "report/report.h"

#include <strings.h>

/* The first suffix that fits wins. */
static const writer writers[] = {
    {.format = SCFW_FORMAT_FOLDED,
     .role = ROLE_PROFILE,
     .name = "folded",
     .suffix = ".folded",
     .style = VIEW_FOLDED_NAMES,
     .write = write_folded},
    {.format = SCFW_FORMAT_SCRIPT,
     .role = ROLE_PROFILE,
     .name = "script",
     .suffix = ".script",
     .detail = DETAIL_ADDRESSES,
     .write_sample = write_script_sample},
    {.format = SCFW_FORMAT_SVG,
     .role = ROLE_PROFILE,
     .name = "svg",
     .suffix = ".svg",
     .style = VIEW_SPLIT_INLINED | VIEW_MARKS_GUESSES,
     .write = write_svg},
    {.format = SCFW_FORMAT_HTML,
     .role = ROLE_PROFILE,
     .name = "html",
     .suffix = ".html",
     .optional_detail = DETAIL_SOURCES | DETAIL_TIMES,
     .style = VIEW_SPLIT_INLINED | VIEW_SPLIT_THREADS | VIEW_MARKS_GUESSES,
     .write = write_html},
    {.format = SCFW_FORMAT_PPROF,
     .role = ROLE_PROFILE,
     .name = "pprof",
     .suffix = ".pb.gz",
     .detail = DETAIL_ADDRESSES | DETAIL_SOURCES,
     .write = write_pprof},
    {.format = SCFW_FORMAT_SPEEDSCOPE,
     .role = ROLE_PROFILE,
     .name = "speedscope",
     .suffix = ".speedscope.json",
     .detail = DETAIL_TIMES,
     .style = VIEW_SPLIT_THREADS | VIEW_SPLIT_FIRMWARE_CPUS | VIEW_MARKS_GUESSES,
     .write = write_speedscope},
    {.format = SCFW_FORMAT_TRACE,
     .role = ROLE_PROFILE,
     .name = "trace",
     /* It has no suffix, since "run.trace.json" has to stay our JSON. */
     .detail = DETAIL_TIMES,
     .style = VIEW_SPLIT_THREADS | VIEW_SPLIT_CPUS | VIEW_MARKS_GUESSES,
     .write = write_trace},
    {.format = SCFW_FORMAT_JSON,
     .role = ROLE_PROFILE,
     .name = "json",
     .suffix = ".json",
     .style = VIEW_SPLIT_THREADS | VIEW_SPLIT_CPUS,
     .write = write_json},
    {.format = SCFW_FORMAT_CBOR,
     .role = ROLE_PROFILE,
     .name = "cbor",
     .suffix = ".cbor",
     .detail = EVERY_DETAIL,
     .style = VIEW_SPLIT_TASKS,
     .write = write_saved},
    {.format = SCFW_FORMAT_TOP,
     .role = ROLE_PROFILE,
     .style = VIEW_SPLIT_THREADS | VIEW_MARKS_GUESSES,
     .write = write_top},
    {.format = SCFW_FORMAT_DIFF,
     .role = ROLE_DIFF,
     .style = VIEW_MARKS_GUESSES,
     .write = write_diff},
    {.format = SCFW_FORMAT_DIFF_SVG,
     .role = ROLE_DIFF,
     .style = VIEW_SPLIT_INLINED | VIEW_MARKS_GUESSES,
     .write = write_svg},
    {.format = SCFW_FORMAT_DIFF_FOLDED,
     .role = ROLE_DIFF,
     .style = VIEW_FOLDED_NAMES,
     .write = write_diff_folded},
    {.format = SCFW_FORMAT_CHECK,
     .role = ROLE_CHECK,
     .detail = DETAIL_ALL_NAMES,
     .style = VIEW_WHOLE_STACKS,
     .write = write_check},
    {.format = SCFW_FORMAT_CHECK_JUNIT,
     .role = ROLE_CHECK,
     .detail = DETAIL_ALL_NAMES,
     .style = VIEW_WHOLE_STACKS,
     .write = write_check_junit},
    {.format = SCFW_FORMAT_CHECK_MARKDOWN,
     .role = ROLE_CHECK,
     .detail = DETAIL_ALL_NAMES,
     .style = VIEW_WHOLE_STACKS,
     .write = write_check_markdown},
    {.format = SCFW_FORMAT_ANNOTATE,
     .role = ROLE_PROFILE,
     .detail = DETAIL_ADDRESSES | DETAIL_SOURCES,
     .write = write_annotation},
    {.format = SCFW_FORMAT_DOCTOR, .role = ROLE_PROFILE, .write = write_doctor},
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

static bool ends_in_any_case(const char *path, const char *suffix) {
    size_t size = strlen(path);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcasecmp(path + size - suffix_size, suffix) == 0;
}

bool scfw_format_by_path(const char *path, scfw_format *format) {
    if (!path || !format)
        return false;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const char *suffix = writers[i].suffix;
        if (!suffix || !ends_in_any_case(path, suffix))
            continue;
        *format = writers[i].format;
        return true;
    }
    return false;
}
