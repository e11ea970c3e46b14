#include "report/report.h"

#include "resolve/namer.h"

#include <strings.h>

static const writer writers[] = {
    {SCFW_FORMAT_FOLDED, "folded", ".folded", 0, VIEW_FOLDED_NAMES, write_folded, NULL},
    {SCFW_FORMAT_SCRIPT, "script", ".script", DETAIL_ADDRESSES, 0, NULL, write_script_sample},
    {SCFW_FORMAT_DOCTOR, NULL, NULL, 0, 0, write_doctor, NULL},
};

const writer *writer_of(scfw_format format) {
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (writers[i].format == format)
            return &writers[i];
    return NULL;
}

bool scfw_format_by_name(const char *name, scfw_format *format) {
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (!writers[i].name || strcmp(writers[i].name, name) != 0)
            continue;
        *format = writers[i].format;
        return true;
    }
    return false;
}

bool scfw_format_by_path(const char *path, scfw_format *format) {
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
