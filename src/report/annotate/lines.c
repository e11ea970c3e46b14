/* A function's samples by source line. Below a line stand those of the code inlined there. */
#include "report/annotate/tables.h"

#include <inttypes.h>

/* Shown before and after a sampled line; as many as diff shows. */
enum { CONTEXT_LINES = 3 };

typedef struct {
    const counted_line *line;
    const char *function, *source; /* by which the order is the same for a saved profile */
} line_row;

typedef struct {
    const report *job;
    const annotation *counted;
    VEC(line_row) rows; /* sorted */
} line_table;

static int by_position(const void *left, const void *right) {
    const line_row *a = left;
    const line_row *b = right;
    int order = strcmp(a->function, b->function);
    if (!order)
        order = strcmp(a->source, b->source);
    return order ? order : ORDER(a->line->key.number, b->line->key.number);
}

static bool sort_rows(line_table *lines, const annotated_function *shown) {
    for (id i = 0; i < table_count(&shown->lines); i++) {
        const counted_line *line = table_value(&shown->lines, i);
        const char *path = string_at(lines->job->model, line->key.source);
        line_row row = {.line = line,
                        .function = label_text(&lines->counted->names, line->key.label),
                        .source = path ? path : ""};
        if (!VEC_PUSH(&lines->rows, row))
            return false;
    }
    VEC_SORT(&lines->rows, by_position);
    return true;
}

static const source_text *file_of(const report *job, const counted_line *line) {
    return source_of_frame(job->sources, frame_at(job->model, line->frame));
}

static bool put_inlined_position(const report *job, const line_row *row) {
    const source_text *file = file_of(job, row->line);
    if (!file)
        return false;
    text_put(job->out, " (");
    text_put_printable(job->out, base_name(row->source));
    text_format(job->out, ":%" PRIu32 "%s)", row->line->key.number,
                file->is_newer ? ", newer than the ELF" : "");
    span words;
    if (source_text_line(file, row->line->key.number, &words)) {
        text_put(job->out, "  ");
        put_without_tabs(job->out, span_trim(words));
    }
    return true;
}

/* The recursion is as deep as the inlining, which a stack's depth bounds. */
static bool put_inlined_lines(const line_table *lines, const counted_line *outer, int depth) {
    const report *job = lines->job;
    for (size_t i = 0; i < lines->rows.count; i++) {
        const line_row *row = &lines->rows.at[i];
        if (row->line->key.inlined_at != outer->index)
            continue;
        put_counts(job, &row->line->samples);
        text_format(job->out, "%6s  %*s> %s", "", 2 * depth, "", row->function);
        if (row->line->key.source != NO_ID && !put_inlined_position(job, row))
            return false;
        text_char(job->out, '\n');
        if (!put_inlined_lines(lines, row->line, depth + 1))
            return false;
    }
    return true;
}

static void put_line(const report *job, const source_text *file, uint32_t number,
                     const code_samples *samples) {
    put_counts(job, samples);
    text_format(job->out, "%6" PRIu32, number);
    span words;
    if (source_text_line(file, number, &words) && words.size) {
        text_put(job->out, "  ");
        put_without_tabs(job->out, words);
    }
    text_char(job->out, '\n');
}

/* Where the rows of one file have got to. */
typedef struct {
    const source_text *file; /* NULL before the first */
    uint64_t last_sampled;   /* 0 before the first */
} file_position;

/* The lines from `first` up to, but not including, `end`, as far as the file has them. */
static void put_context(const report *job, const source_text *file, uint64_t first, uint64_t end) {
    for (uint64_t number = first; number < end && number <= file->lines.count; number++)
        put_line(job, file, (uint32_t)number, &(code_samples){0});
}

static void end_file(const report *job, file_position at) {
    if (at.file)
        put_context(job, at.file, at.last_sampled + 1, at.last_sampled + 1 + CONTEXT_LINES);
}

static void put_context_before(const report *job, file_position at, uint64_t number) {
    uint64_t first = number > CONTEXT_LINES ? number - CONTEXT_LINES : 1;
    if (!at.last_sampled) {
        put_context(job, at.file, first, number);
        return;
    }
    /* An ellipsis for a single line would save nothing. */
    if (first <= at.last_sampled + CONTEXT_LINES + 2) {
        put_context(job, at.file, at.last_sampled + 1, number);
        return;
    }
    end_file(job, at);
    if (at.file->path)
        put_ellipsis(job);
    put_context(job, at.file, first, number);
}

static void put_file_heading(text *out, const source_text *file) {
    text_char(out, '\n');
    put_count_headings(out);
    text_format(out, "%6s  ", "line");
    text_put_printable(out, file->path ? file->path : file->build_path);
    if (!file->path)
        text_put(out, " (not found)");
    if (file->is_newer)
        text_put(out, " (newer than the ELF)");
    text_char(out, '\n');
}

static bool put_sampled_line(const line_table *lines, const counted_line *line, file_position *at) {
    const report *job = lines->job;
    const source_text *file = file_of(job, line);
    if (!file)
        return false;
    if (file != at->file) {
        end_file(job, *at);
        put_file_heading(job->out, file);
        *at = (file_position){.file = file};
    }
    put_context_before(job, *at, line->key.number);
    put_line(job, file, line->key.number, &line->samples);
    at->last_sampled = line->key.number;
    if (file->path && line->key.number > file->lines.count)
        text_put(job->out, "The file has no such line, so it is not the one that was built.\n");
    return put_inlined_lines(lines, line, 0);
}

static bool put_rows(const line_table *lines) {
    const counted_line *without_line = NULL;
    file_position at = {0};
    for (size_t i = 0; i < lines->rows.count; i++) {
        const counted_line *line = lines->rows.at[i].line;
        if (line->key.inlined_at != NO_ID)
            continue;
        if (line->key.source == NO_ID)
            without_line = line;
        else if (!put_sampled_line(lines, line, &at))
            return false;
    }
    end_file(lines->job, at);
    if (!at.file || !without_line)
        return true;
    put_counts(lines->job, &without_line->samples);
    text_format(lines->job->out, "%6s  (code that the compiler gave no line)\n", "?");
    return put_inlined_lines(lines, without_line, 0);
}

bool put_line_table(const report *job, const annotation *counted, const annotated_function *shown) {
    line_table lines = {.job = job, .counted = counted};
    bool ok = sort_rows(&lines, shown);
    if (ok)
        ok = put_rows(&lines);
    free(lines.rows.at);
    return ok;
}
