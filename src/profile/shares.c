#include "profile/shares.h"

static bool is_idle_path(const view *shown, const call_path *each) {
    for (size_t i = 0; i < each->depth; i++)
        if (label_at(shown, each->labels[i])->is_idle)
            return true;
    return false;
}

bool is_doubtful_path(const view *shown, const call_path *each) {
    for (size_t i = 0; i < each->depth; i++)
        if (label_at(shown, each->labels[i])->is_unknown)
            return true;
    return false;
}

bool label_matches(const view *shown, id index, const pattern *expression) {
    id owner = label_at(shown, index)->function;
    return pattern_matches(expression, label_text(shown, index)) ||
           (owner != NO_ID &&
            pattern_matches(expression,
                            string_at(shown->model, function_at(shown->model, owner)->name)));
}

/* While counting, row i is label i's, and its `label` holds the last path that it counted in. */
static bool start_rows(const view *shown, share_list *rows) {
    rows->count = 0;
    for (id i = 0; i < table_count(&shown->labels); i++)
        if (!VEC_PUSH(rows, ((share){.name = label_text(shown, i), .label = NO_ID})))
            return false;
    return true;
}

static bool is_first_in_path(share *row, id path_index) {
    bool is_first = row->label != path_index;
    row->label = path_index;
    return is_first;
}

static void finish_rows(share_list *rows) {
    size_t kept = 0;
    for (id i = 0; i < rows->count; i++) {
        rows->at[i].label = i;
        if (rows->at[i].total)
            rows->at[kept++] = rows->at[i];
    }
    rows->count = kept;
}

bool function_shares(const view *shown, id thread, share_list *rows) {
    if (!start_rows(shown, rows))
        return false;
    for (id index = 0; rows->count && index < table_count(&shown->paths); index++) {
        call_path each = path_at(shown, index);
        if (thread != EVERY_THREAD && each.thread != thread)
            continue;
        uint64_t count = each.total.count, busy = is_idle_path(shown, &each) ? 0 : count,
                 doubtful = is_doubtful_path(shown, &each) ? count : 0;
        rows->at[each.labels[each.depth - 1]].self += count;
        rows->at[each.labels[each.depth - 1]].busy_self += busy;
        for (size_t i = 0; i < each.depth; i++) {
            share *row = &rows->at[each.labels[i]];
            if (!is_first_in_path(row, index))
                continue;
            row->total += count;
            row->busy_total += busy;
            row->doubtful += doubtful;
        }
    }
    finish_rows(rows);
    return true;
}

bool neighbour_shares(const view *shown, const pattern *chosen, bool callers, share_list *rows,
                      uint64_t *samples) {
    bool *matches = calloc((size_t)table_count(&shown->labels) + 1, sizeof *matches);
    bool ok = matches && start_rows(shown, rows);
    for (id i = 0; ok && i < table_count(&shown->labels); i++)
        matches[i] = label_matches(shown, i, chosen);
    *samples = 0;
    for (id index = 0; ok && rows->count && index < table_count(&shown->paths); index++) {
        call_path each = path_at(shown, index);
        bool is_met = false;
        for (size_t i = 0; i < each.depth; i++) {
            size_t next = callers ? i - 1 : i + 1;
            is_met |= matches[each.labels[i]];
            if (matches[each.labels[i]] && next < each.depth &&
                is_first_in_path(&rows->at[each.labels[next]], index))
                rows->at[each.labels[next]].total += each.total.count;
        }
        *samples += is_met ? each.total.count : 0;
    }
    finish_rows(rows);
    free(matches);
    return ok;
}

static int by_total_first(const void *left, const void *right) {
    const share *a = left, *b = right;
    return a->total != b->total ? ORDER(b->total, a->total) : strcmp(a->name, b->name);
}

static int by_self_first(const void *left, const void *right) {
    const share *a = left, *b = right;
    return a->self != b->self ? ORDER(b->self, a->self) : by_total_first(left, right);
}

void sort_shares(share_list *rows, bool by_total) {
    VEC_SORT(rows, by_total ? by_total_first : by_self_first);
}

static int by_samples(const void *left, const void *right) {
    const thread_share *a = left, *b = right;
    return a->samples != b->samples ? ORDER(b->samples, a->samples) : ORDER(a->thread, b->thread);
}

bool thread_shares(const view *shown, thread_list *threads) {
    table seen = {0};
    bool ok = true;
    for (id index = 0; ok && index < table_count(&shown->paths); index++) {
        call_path each = path_at(shown, index);
        id entry = table_add(&seen, &each.thread, sizeof each.thread);
        ok = entry != NO_ID &&
             (entry < threads->count || VEC_PUSH(threads, ((thread_share){each.thread, 0})));
        if (ok)
            threads->at[entry].samples += each.total.count;
    }
    VEC_SORT(threads, by_samples);
    table_clear(&seen);
    return ok;
}
