#include "profile/shares.h"

static bool is_idle_path(const view *shown, const call_path *path) {
    for (size_t i = 0; i < path->depth; i++)
        if (label_at(shown, path->labels[i])->is_idle)
            return true;
    return false;
}

bool is_doubtful_path(const view *shown, const call_path *path) {
    for (size_t i = 0; i < path->depth; i++)
        if (label_at(shown, path->labels[i])->is_unknown)
            return true;
    return false;
}

/* While counting, there is a row for every label, at the label's id. */
static bool start_rows(const view *shown, share_list *rows) {
    rows->count = 0;
    for (id i = 0; i < table_count(&shown->labels); i++) {
        share row = {.name = label_text(shown, i), .label = i, .last_path = NO_ID};
        if (!VEC_PUSH(rows, row))
            return false;
    }
    return true;
}

static void drop_empty_rows(share_list *rows) {
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (!rows->at[i].total.count)
            continue;
        rows->at[kept] = rows->at[i];
        kept++;
    }
    rows->count = kept;
}

static void count_functions(const view *shown, id path_id, const call_path *path, share *rows) {
    sample_sum samples = path->total;
    sample_sum busy = is_idle_path(shown, path) ? (sample_sum){0} : samples;
    bool is_doubtful = is_doubtful_path(shown, path);
    share *leaf = &rows[path_leaf(path)];
    sum_add(&leaf->self, samples);
    sum_add(&leaf->busy_self, busy);
    for (size_t i = 0; i < path->depth; i++) {
        share *row = &rows[path->labels[i]];
        if (row->last_path == path_id)
            continue;
        row->last_path = path_id;
        sum_add(&row->total, samples);
        sum_add(&row->busy_total, busy);
        if (is_doubtful)
            sum_add(&row->doubtful, samples);
    }
}

static bool is_in_group(const call_path *path, const thread_share *group) {
    if (group->cpu != NO_ID && path->cpu != group->cpu)
        return false;
    return group->thread == EVERY_THREAD || path->thread == group->thread;
}

bool function_shares(const view *shown, id thread, share_list *rows) {
    thread_share group = {.thread = thread, .cpu = NO_ID};
    return function_shares_in(shown, &group, rows);
}

bool function_shares_in(const view *shown, const thread_share *group, share_list *rows) {
    if (!start_rows(shown, rows))
        return false;
    if (!rows->count)
        return true;
    for (id i = 0; i < table_count(&shown->paths); i++) {
        call_path path = path_at(shown, i);
        if (is_in_group(&path, group))
            count_functions(shown, i, &path, rows->at);
    }
    drop_empty_rows(rows);
    return true;
}

/* For each label, whether it or its function's bare name matches. The caller frees the array. */
static bool *match_labels(const view *shown, const pattern *expression) {
    bool *matches = calloc(table_count(&shown->labels), sizeof *matches);
    if (!matches)
        return NULL;
    for (id i = 0; i < table_count(&shown->labels); i++) {
        const char *bare_name = label_function_name(shown, i);
        matches[i] = pattern_matches(expression, label_text(shown, i));
        if (!matches[i] && bare_name)
            matches[i] = pattern_matches(expression, bare_name);
    }
    return matches;
}

/* The label next to the one at `depth`, or NO_ID at the end of the path. */
static id neighbour_at(const call_path *path, size_t depth, neighbour_kind kind) {
    if (kind == NEIGHBOUR_CALLER)
        return depth > 0 ? path->labels[depth - 1] : NO_ID;
    return depth + 1 < path->depth ? path->labels[depth + 1] : NO_ID;
}

/* Returns the path's samples if it has a matching frame, and otherwise none. */
static sample_sum count_neighbours(const view *shown, id path_id, const bool *matches,
                                   neighbour_kind kind, share *rows) {
    call_path path = path_at(shown, path_id);
    sample_sum samples = {0};
    for (size_t i = 0; i < path.depth; i++) {
        if (!matches[path.labels[i]])
            continue;
        samples = path.total;
        id neighbour = neighbour_at(&path, i, kind);
        if (neighbour == NO_ID || rows[neighbour].last_path == path_id)
            continue;
        rows[neighbour].last_path = path_id;
        sum_add(&rows[neighbour].total, samples);
    }
    return samples;
}

bool neighbour_shares(const view *shown, const pattern *chosen, neighbour_kind kind,
                      share_list *rows, sample_sum *samples) {
    *samples = (sample_sum){0};
    if (!start_rows(shown, rows))
        return false;
    if (!rows->count)
        return true;
    bool *matches = match_labels(shown, chosen);
    if (!matches)
        return false;
    for (id i = 0; i < table_count(&shown->paths); i++)
        sum_add(samples, count_neighbours(shown, i, matches, kind, rows->at));
    drop_empty_rows(rows);
    free(matches);
    return true;
}

static int by_total_first(const void *left, const void *right) {
    const share *a = left;
    const share *b = right;
    if (a->total.periods != b->total.periods)
        return ORDER(b->total.periods, a->total.periods);
    return strcmp(a->name, b->name);
}

static int by_self_first(const void *left, const void *right) {
    const share *a = left;
    const share *b = right;
    if (a->self.periods != b->self.periods)
        return ORDER(b->self.periods, a->self.periods);
    return by_total_first(left, right);
}

void sort_shares(share_list *rows, share_kind first_key) {
    VEC_SORT(rows, first_key == SHARE_TOTAL ? by_total_first : by_self_first);
}

static int by_periods(const void *left, const void *right) {
    const thread_share *a = left;
    const thread_share *b = right;
    if (a->samples.periods != b->samples.periods)
        return ORDER(b->samples.periods, a->samples.periods);
    if (a->thread != b->thread)
        return ORDER(a->thread, b->thread);
    return ORDER(a->cpu, b->cpu);
}

static int by_cpu(const void *left, const void *right) {
    const thread_share *a = left;
    const thread_share *b = right;
    return ORDER(a->cpu, b->cpu);
}

/* A thread's id in `seen` is the number of its row. */
static bool count_thread(call_path path, table *seen, thread_list *threads) {
    const id key[] = {path.thread, path.cpu};
    id number = table_add(seen, key, sizeof key);
    if (number == NO_ID)
        return false;
    if (number == threads->count) {
        thread_share added = {.thread = path.thread, .cpu = path.cpu};
        if (!VEC_PUSH(threads, added))
            return false;
    }
    sum_add(&threads->at[number].samples, path.total);
    return true;
}

bool thread_shares(const view *shown, thread_list *threads) {
    table seen = {0};
    bool ok = true;
    for (id i = 0; ok && i < table_count(&shown->paths); i++)
        ok = count_thread(path_at(shown, i), &seen, threads);
    VEC_SORT(threads, by_periods);
    table_clear(&seen);
    return ok;
}

bool cpu_shares(const view *shown, thread_list *cpus) {
    table seen = {0};
    bool ok = true;
    for (id i = 0; ok && i < table_count(&shown->paths); i++) {
        call_path path = path_at(shown, i);
        path.thread = EVERY_THREAD;
        ok = count_thread(path, &seen, cpus);
    }
    VEC_SORT(cpus, by_cpu);
    table_clear(&seen);
    return ok;
}
