#include "analysis/doctor/findings.h"

#include <stdarg.h>
#include <stdio.h>

static void append(finding_list *list, text *words, const char *format, va_list values) {
    char piece[DIAG_MESSAGE_SIZE];
    vsnprintf(piece, sizeof piece, format, values);
    text_put(words, piece);
    if (words->failed)
        list->failed = true;
}

static setup_finding *last_finding(finding_list *list) {
    return &list->entries.at[list->entries.count - 1];
}

void start_finding(finding_list *list, setup_status status, const char *topic, const char *format,
                   ...) {
    setup_finding added = {.status = status, .topic = topic};
    if (!VEC_PUSH(&list->entries, added)) {
        list->failed = true;
        return;
    }
    va_list values;
    va_start(values, format);
    append(list, &last_finding(list)->detail, format, values);
    va_end(values);
}

void add_detail(finding_list *list, const char *format, ...) {
    if (list->failed)
        return;
    va_list values;
    va_start(values, format);
    append(list, &last_finding(list)->detail, format, values);
    va_end(values);
}

void add_fix(finding_list *list, const char *format, ...) {
    if (list->failed)
        return;
    va_list values;
    va_start(values, format);
    append(list, &last_finding(list)->fix, format, values);
    va_end(values);
}

void finding_list_free(finding_list *list) {
    for (size_t i = 0; i < list->entries.count; i++) {
        free(list->entries.at[i].detail.at);
        free(list->entries.at[i].fix.at);
    }
    free(list->entries.at);
}
