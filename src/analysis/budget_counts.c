/* Each label is matched once, which gives a set of budgets. A path hits the union of the sets of
 * its labels. */
#include "analysis/budget_counts.h"

#include "base/pattern_index.h"

typedef struct {
    const pattern_set *set; /* in the batch's `sets`, or NULL if no budget matches */
    bool is_unknown;        /* the label's, copied so that the walk reads only this small array */
} label_match;

/* The samples for each value of one byte of a set. Counting by byte takes one addition for eight
 * budgets, however many of them a path hits. */
typedef struct {
    sample_sum certain[UCHAR_MAX + 1];
    sample_sum doubtful[UCHAR_MAX + 1]; /* in paths with an unknown or a missing frame */
} byte_histogram;

/* As many budgets as one pattern_index holds. */
typedef struct {
    const view *shown;
    const budget *budgets;
    size_t count;
    pattern_index *index;
    table sets; /* the distinct pattern_sets of the labels */
    label_match *labels;
    pattern_set named; /* the budgets that match some function */
    byte_histogram *histograms;
    size_t histogram_count; /* the bytes of a set that are in use */
} budget_batch;

/* Matches the label, and its function's bare name. */
static bool match_label(budget_batch *batch, id label_id) {
    static const pattern_set empty;
    pattern_set matches = empty;
    const char *full_name = label_text(batch->shown, label_id);
    const char *bare_name = label_function_name(batch->shown, label_id);
    pattern_index_match(batch->index, full_name, &matches);
    if (bare_name && strcmp(bare_name, full_name) != 0)
        pattern_index_match(batch->index, bare_name, &matches);

    label_match *result = &batch->labels[label_id];
    result->is_unknown = label_at(batch->shown, label_id)->is_unknown;
    result->set = NULL;
    if (memcmp(&matches, &empty, sizeof matches) == 0)
        return true;
    pattern_set_add_all(&batch->named, &matches);
    id set_id = table_add(&batch->sets, &matches, sizeof matches);
    if (set_id == NO_ID)
        return false;
    result->set = table_key(&batch->sets, set_id);
    return true;
}

/* A budget may be about a function that was never sampled. */
static void match_image_functions(budget_batch *batch) {
    const profile *model = batch->shown->model;
    id next_function = 0;
    for (size_t i = 0; i < batch->count; i++) {
        while (!pattern_set_has(&batch->named, i) &&
               next_function < table_count(&model->image_functions)) {
            const id *name = table_key(&model->image_functions, next_function);
            pattern_index_match(batch->index, string_at(model, *name), &batch->named);
            next_function++;
        }
    }
}

static void count_path(budget_batch *batch, const call_path *path) {
    pattern_set hit = {0};
    bool is_doubtful = false;
    for (size_t i = 0; i < path->depth; i++) {
        label_match matched = batch->labels[path->labels[i]];
        is_doubtful |= matched.is_unknown;
        if (matched.set)
            pattern_set_add_all(&hit, matched.set);
    }
    size_t bytes_in_use = batch->histogram_count;
    sample_sum samples = path->total;
    for (size_t i = 0; i < bytes_in_use; i++) {
        byte_histogram *histogram = &batch->histograms[i];
        sample_sum *by_value = is_doubtful ? histogram->doubtful : histogram->certain;
        sum_add(&by_value[hit.bytes[i]], samples);
    }
}

static budget_count count_of_budget(const budget_batch *batch, size_t number) {
    const byte_histogram *histogram = &batch->histograms[number / CHAR_BIT];
    unsigned bit = 1U << number % CHAR_BIT;
    budget_count count = {.names_a_function = pattern_set_has(&batch->named, number)};
    for (unsigned value = 0; value <= UCHAR_MAX; value++) {
        if (value & bit) {
            sum_add(&count.hits, histogram->certain[value]);
            sum_add(&count.hits, histogram->doubtful[value]);
        } else {
            sum_add(&count.doubtful, histogram->doubtful[value]);
        }
    }
    return count;
}

/* The caller frees the batch, also after a failure. */
static bool count_batch(budget_batch *batch, budget_count *counts) {
    const view *shown = batch->shown;
    batch->index = pattern_index_new();
    /* One to spare, since calloc may return NULL for none. */
    batch->labels = calloc((size_t)table_count(&shown->labels) + 1, sizeof *batch->labels);
    batch->histogram_count = (batch->count + CHAR_BIT - 1) / CHAR_BIT;
    batch->histograms = calloc(batch->histogram_count, sizeof *batch->histograms);
    if (!batch->index || !batch->labels || !batch->histograms)
        return false;

    for (size_t i = 0; i < batch->count; i++)
        if (!pattern_index_add(batch->index, batch->budgets[i].frames))
            return false;
    for (id i = 0; i < table_count(&shown->labels); i++)
        if (!match_label(batch, i))
            return false;
    match_image_functions(batch);

    for (id i = 0; i < table_count(&shown->paths); i++) {
        call_path path = path_at(shown, i);
        count_path(batch, &path);
    }
    for (size_t i = 0; i < batch->count; i++)
        counts[i] = count_of_budget(batch, i);
    return true;
}

static void batch_free(budget_batch *batch) {
    pattern_index_free(batch->index);
    table_clear(&batch->sets);
    free(batch->labels);
    free(batch->histograms);
}

bool count_budgets(const view *shown, const budget_list *budgets, budget_count *counts) {
    for (size_t first = 0; first < budgets->count; first += PATTERN_INDEX_CAPACITY) {
        budget_batch batch = {.shown = shown,
                              .budgets = budgets->at + first,
                              .count = MIN(budgets->count - first, PATTERN_INDEX_CAPACITY)};
        bool ok = count_batch(&batch, counts + first);
        batch_free(&batch);
        if (!ok)
            return false;
    }
    return true;
}
