#include "report/sorted_lines.h"

void put_folded_path(text *out, const view *shown, const call_path *each) {
    for (size_t i = 0; i < each->depth; i++) {
        if (i)
            text_char(out, ';');
        text_put(out, label_text(shown, each->labels[i]));
    }
}

static int bytewise(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool write_sorted_lines(text *lines, text *out) {
    VEC(const char *) sorted = {0};
    bool ok = !lines->failed;
    for (size_t at = 0; ok && at < lines->count; at += strlen(lines->at + at) + 1)
        ok = VEC_PUSH(&sorted, lines->at + at);
    VEC_SORT(&sorted, bytewise);
    for (size_t i = 0; ok && i < sorted.count; i++) {
        text_put(out, sorted.at[i]);
        text_char(out, '\n');
    }
    free(sorted.at);
    free(lines->at);
    return ok;
}
