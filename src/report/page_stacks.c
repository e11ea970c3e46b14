#include "report/page_stacks.h"

#include "report/escape.h"
#include "report/json_fields.h"

/* A row's key. From KEY_LINES on come the lines of its callers, where those are known. */
enum { KEY_NODE, KEY_THREAD, KEY_IS_IDLE, KEY_LEAF_LINE, KEY_LINES };

/* In bytes. Two lines on the page; a longer one is generated code or a table. */
enum { LONGEST_SOURCE_TEXT = 200 };

typedef struct {
    id name;   /* an index of the tree's names */
    id source; /* the path, a string */
    uint32_t number;
} source_line;

/* Sets *line_id to NO_ID if the frame has no line. */
static bool find_line(page_stacks *stacks, view *shown, const flame_tree *tree, id frame_id,
                      id *line_id) {
    const frame *step = frame_at(shown->model, frame_id);
    *line_id = NO_ID;
    if (step->source == NO_ID || !step->line)
        return true;
    /* view_fill has made the label, so this cannot fail. */
    id label_id = view_label_of_frame(shown, frame_id);
    source_line line = {
        .name = tree->name_of_label[label_id], .source = step->source, .number = step->line};
    *line_id = table_add(&stacks->lines, &line, sizeof line);
    if (*line_id == NO_ID)
        return false;
    id *a_frame = table_value(&stacks->lines, *line_id);
    *a_frame = frame_id;
    return true;
}

/* Without --inline, the time of inlined code lies on the line that calls it. */
static bool add_lines_to_key(page_stacks *stacks, view *shown, const flame_tree *tree,
                             const stack *sampled) {
    bool is_leaf = true;
    for (size_t i = 0; i < sampled->depth; i++) {
        if (!view_shows(shown, sampled->frames[i]))
            continue;
        id line_id;
        if (!find_line(stacks, shown, tree, sampled->frames[i], &line_id))
            return false;
        if (is_leaf)
            stacks->key.at[KEY_LEAF_LINE] = line_id;
        else if (line_id != NO_ID && !VEC_PUSH(&stacks->key, line_id))
            return false;
        is_leaf = false;
    }
    return true;
}

static id find_thread(page_stacks *stacks, const profile *model, stack_owner owner) {
    const char *name = thread_name(model, owner);
    if (!name)
        name = "[no thread]";
    return table_add(&stacks->threads, name, strlen(name));
}

static bool add_stack(page_stacks *stacks, view *shown, const flame_tree *tree, id stack_id) {
    stack sampled = stack_at(shown->model, stack_id);
    found_path found = {.path = NO_ID};
    stacks->row_of_stack[stack_id] = NO_ID;
    if (sampled.total.count && !view_find_path(shown, &sampled, &found))
        return false;
    if (found.path == NO_ID)
        return true;

    id_list *key = &stacks->key;
    key->count = KEY_LINES;
    key->at[KEY_NODE] = tree->node_of_path[found.path];
    key->at[KEY_THREAD] = find_thread(stacks, shown->model, sampled.owner);
    key->at[KEY_IS_IDLE] = found.is_idle;
    key->at[KEY_LEAF_LINE] = NO_ID;
    if (key->at[KEY_THREAD] == NO_ID)
        return false;
    if (!add_lines_to_key(stacks, shown, tree, &sampled))
        return false;
    id row = table_add(&stacks->rows, key->at, key->count * sizeof(id));
    if (row == NO_ID)
        return false;
    sum_add(table_value(&stacks->rows, row), sampled.total);
    stacks->row_of_stack[stack_id] = row;
    return true;
}

bool page_stacks_build(page_stacks *stacks, view *shown, const flame_tree *tree) {
    id count = table_count(&shown->model->stacks);
    stacks->rows = TABLE_OF(sample_sum);
    stacks->lines = TABLE_OF(id);
    /* One to spare, since calloc may return NULL for none. */
    stacks->row_of_stack = calloc((size_t)count + 1, sizeof(id));
    if (!stacks->row_of_stack || !VEC_RESERVE(&stacks->key, KEY_LINES))
        return false;
    for (id i = 0; i < count; i++)
        if (!add_stack(stacks, shown, tree, i))
            return false;
    return true;
}

void page_stacks_free(page_stacks *stacks) {
    table_clear(&stacks->rows);
    table_clear(&stacks->threads);
    table_clear(&stacks->lines);
    free(stacks->row_of_stack);
    free(stacks->key.at);
}

static void put_threads(text *out, const table *threads) {
    for (id i = 0; i < table_count(threads); i++) {
        if (i)
            text_char(out, ',');
        put_json_string(out, table_key(threads, i));
    }
}

/* Two more fields: the line's text, and a remark on it. Either may be null. */
static bool put_source_text(const report *job, const frame *step) {
    const source_text *file = source_of_frame(job->sources, step);
    if (!file)
        return false;
    span words;
    if (!source_text_line(file, step->line, &words)) {
        text_put(job->out, ",null,\"text not found\"");
        return true;
    }
    words = span_trim(words);
    char shown[LONGEST_SOURCE_TEXT + 1] = {0};
    memcpy(shown, words.at, MIN(words.size, LONGEST_SOURCE_TEXT));
    for (char *tab = strchr(shown, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
    text_char(job->out, ',');
    put_json_string(job->out, shown);
    text_put(job->out, file->is_newer ? ",\"newer than the ELF\"" : ",null");
    return true;
}

/* Each is [name, file, number]. Pages get shared, so the folders of the build stay out, and so does
 * the text unless it is asked for. */
static bool put_lines(const report *job, const table *lines) {
    text *out = job->out;
    for (id i = 0; i < table_count(lines); i++) {
        const source_line *line = table_key(lines, i);
        text_put(out, i ? ",[" : "[");
        text_number(out, line->name + 1); /* in the script the root's name comes first */
        text_char(out, ',');
        put_json_string(out, base_name(string_at(job->model, line->source)));
        put_json_field(out, line->number);
        const id *a_frame = table_value(lines, i);
        if (job->tables->shows_source && !put_source_text(job, frame_at(job->model, *a_frame)))
            return false;
        text_char(out, ']');
    }
    return true;
}

static void warn_of_missing_text(const report *job, const table *lines) {
    if (!table_count(lines))
        diag_warn(job->log, "no sample has a line, so --source adds nothing; give the capture with "
                            "an ELF that was built with -g");
    warn_of_source_files(job->sources);
}

/* Each is [samples, amount], and then its key. */
static void put_rows(text *out, const table *rows, const flame_tree *tree) {
    for (id row = 0; row < table_count(rows); row++) {
        const sample_sum *samples = table_value(rows, row);
        const id *key = table_key(rows, row);
        text_put(out, row ? ",[" : "[");
        text_number(out, samples->count);
        put_json_field(out, flame_amount_of(tree, *samples));
        for (size_t i = 0; i < table_key_size(rows, row) / sizeof(id); i++)
            put_json_index_field(out, key[i]);
        text_char(out, ']');
    }
}

bool put_page_stacks(const report *job, const page_stacks *stacks, const flame_tree *tree) {
    enum { MILLIHERTZ_PLACES = 3 };
    text *out = job->out;
    text_put(out, "{\"periodsPerSecond\":");
    put_decimal(out, profile_period_rate(job->model), MILLIHERTZ_PLACES);
    text_put(out, ",\"threads\":[");
    put_threads(out, &stacks->threads);
    text_put(out, "],\"lines\":[");
    if (!put_lines(job, &stacks->lines))
        return false;
    if (job->tables->shows_source)
        warn_of_missing_text(job, &stacks->lines);
    text_put(out, "],\"stacks\":[");
    put_rows(out, &stacks->rows, tree);
    text_put(out, "]}");
    return true;
}
