/* Each frame is matched once, which gives a set of budgets. A stack hits the union of the sets of
 * its frames, also of those that the view does not show. */
#include "analysis/budget_counts.h"

#include "analysis/budget_matches.h"

/* The samples for each value of one byte of a set. Counting by byte takes one addition for eight
 * budgets, however many of them a stack hits. */
typedef struct {
    sample_sum certain[UCHAR_MAX + 1];
    sample_sum doubtful[UCHAR_MAX + 1]; /* in stacks with an unknown or a missing frame */
    sample_sum possible[UCHAR_MAX + 1]; /* in the other stacks, by what they may or may not hit */
} byte_histogram;

typedef struct {
    const budget_match *match; /* in the batch's `matches`, or NULL if no budget matches */
    bool is_matched;
    bool is_unknown;
    bool may_be_hit; /* the match has `possible` budgets, as few do */
} frame_entry;

/* As many budgets as one pattern_index holds. */
typedef struct {
    view *probe; /* selects the stacks as the view does */
    const budget *budgets;
    budget_count *counts;
    size_t count;
    budget_matcher matcher;
    table matches;       /* the distinct budget_matches of the frames */
    frame_entry *frames; /* by id */
    byte_histogram *histograms;
    size_t histogram_count; /* the bytes of a set that are in use */
} budget_batch;

static const char *name_of_frame(const profile *model, id frame_id) {
    return string_at(model, function_at(model, frame_at(model, frame_id)->function)->name);
}

/* Notes the names that explain a budget's count. `visible` is the frame that stands for the code
 * in the view: for a hidden inlined call, the function that holds it. */
static bool note_hidden_hits(budget_batch *batch, const budget_match *match, id visible) {
    pattern_set evident = {0};
    if (!match_as_shown(&batch->matcher, visible, &evident))
        return false;
    const char *name = name_of_frame(batch->probe->model, visible);
    for (size_t i = 0; i < batch->count; i++) {
        budget_count *count = &batch->counts[i];
        bool is_evident = pattern_set_has(&evident, i);
        if (!count->shown_as && !is_evident && pattern_set_has(&match->hits, i))
            count->shown_as = name;
        if (!count->confused_with && pattern_set_has(&match->possible, i))
            count->confused_with = is_evident ? folded_twin_of(&batch->matcher, visible) : name;
    }
    return true;
}

static id visible_frame(const view *probe, const stack *sampled, size_t depth) {
    while (depth + 1 < sampled->depth && !view_shows(probe, sampled->frames[depth]))
        depth++;
    return sampled->frames[depth];
}

/* Masked time may be a handler's, or that of a function called in a critical section. */
static bool could_be_any_function(const profile *model, id frame_id) {
    const function *owner = function_at(model, frame_at(model, frame_id)->function);
    if (owner->flags & FUNCTION_UNKNOWN)
        return true;
    return strcmp(string_at(model, owner->name), MASKED_FRAME_NAME) == 0;
}

static bool fill_frame_entry(budget_batch *batch, const stack *sampled, size_t depth) {
    const profile *model = batch->probe->model;
    id frame_id = sampled->frames[depth];
    frame_entry *entry = &batch->frames[frame_id];
    entry->is_matched = true;
    entry->is_unknown = could_be_any_function(model, frame_id);

    pattern_set own = {0};
    budget_match match;
    if (!match_as_shown(&batch->matcher, frame_id, &own))
        return false;
    if (!match_frame(&batch->matcher, frame_id, &own, &match))
        return false;
    entry->may_be_hit = !pattern_set_is_empty(&match.possible);
    if (pattern_set_is_empty(&match.hits) && !entry->may_be_hit)
        return true;
    id match_id = table_add(&batch->matches, &match, sizeof match);
    if (match_id == NO_ID)
        return false;
    entry->match = table_key(&batch->matches, match_id);

    id visible = visible_frame(batch->probe, sampled, depth);
    if (visible == frame_id && memcmp(&own, &match.hits, sizeof own) == 0 && !entry->may_be_hit)
        return true;
    return note_hidden_hits(batch, &match, visible);
}

typedef struct {
    budget_match match;
    bool is_doubtful; /* it has an unknown or a missing frame */
    bool may_be_hit;  /* as for a frame */
} stack_match;

static bool match_frames(budget_batch *batch, const stack *sampled, stack_match *found) {
    for (size_t i = 0; i < sampled->depth; i++) {
        const frame_entry *entry = &batch->frames[sampled->frames[i]];
        if (!entry->is_matched && !fill_frame_entry(batch, sampled, i))
            return false;
        found->is_doubtful |= entry->is_unknown;
        if (!entry->match)
            continue;
        pattern_set_add_all(&found->match.hits, &entry->match->hits);
        if (!entry->may_be_hit)
            continue;
        found->may_be_hit = true;
        pattern_set_add_all(&found->match.possible, &entry->match->possible);
    }
    return true;
}

/* [truncated] and the thread. A budget may name [interrupt] even where threads are not shown. */
static bool match_roots(budget_batch *batch, const stack *sampled, stack_match *found) {
    view *probe = batch->probe;
    budget_matcher *matcher = &batch->matcher;
    size_t first_root = probe->key.count;
    if (!view_push_roots(probe, sampled, sampled->depth))
        return false;
    for (size_t i = first_root; i < probe->key.count; i++) {
        found->is_doubtful |= label_at(probe, probe->key.at[i])->is_unknown;
        if (!match_name(matcher, label_text(probe, probe->key.at[i]), &found->match.hits))
            return false;
    }
    if (sampled->owner.flags & STACK_INTERRUPT) {
        pattern_set_add_all(&found->match.hits, &matcher->of_interrupt);
        pattern_set_add_all(&matcher->named, &matcher->of_interrupt);
    }
    return true;
}

static void add_to_histograms(budget_batch *batch, const stack_match *found, sample_sum samples) {
    size_t bytes_in_use = batch->histogram_count;
    bool is_doubtful = found->is_doubtful;
    for (size_t i = 0; i < bytes_in_use; i++) {
        byte_histogram *histogram = &batch->histograms[i];
        sample_sum *by_value = is_doubtful ? histogram->doubtful : histogram->certain;
        sum_add(&by_value[found->match.hits.bytes[i]], samples);
    }
    if (is_doubtful || !found->may_be_hit)
        return;
    pattern_set possible = found->match.possible;
    pattern_set_remove_all(&possible, &found->match.hits);
    for (size_t i = 0; i < bytes_in_use; i++)
        sum_add(&batch->histograms[i].possible[possible.bytes[i]], samples);
}

static bool count_stack(budget_batch *batch, const stack *sampled) {
    size_t depth;
    bool is_kept;
    if (!view_select(batch->probe, sampled, &depth, &is_kept))
        return false;
    if (!is_kept || !sampled->total.count)
        return true;
    stack_match found = {0};
    if (!match_frames(batch, sampled, &found) || !match_roots(batch, sampled, &found))
        return false;
    add_to_histograms(batch, &found, sampled->total);
    return true;
}

/* A budget may be about a frame of our own, which a healthy capture lacks. But only our sampler,
 * which keeps time, could have given the last three. */
static void name_own_frames(budget_batch *batch) {
    static const char *const names[] = {"[unknown]", TRUNCATED_FRAME_NAME, "[profiler]", "[asleep]",
                                        MASKED_FRAME_NAME};
    enum { OF_ANY_CAPTURE = 2 };
    size_t count = batch->probe->model->timing.recorded_ns ? COUNT_OF(names) : OF_ANY_CAPTURE;
    for (size_t i = 0; i < batch->count; i++)
        for (size_t k = 0; k < count; k++)
            if (strcmp(batch->budgets[i].frames->source, names[k]) == 0)
                pattern_set_add(&batch->matcher.named, i);
}

static bool are_all_named(const budget_batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        if (!pattern_set_has(&batch->matcher.named, i))
            return false;
    return true;
}

/* Or it may be about a function that the filters leave out. */
static bool name_filtered_functions(budget_batch *batch, const view *shown) {
    if (are_all_named(batch))
        return true;
    pattern_set unused = {0};
    for (id i = 0; i < table_count(&shown->labels); i++) {
        const char *bare_name = label_function_name(shown, i);
        if (!match_name(&batch->matcher, label_text(shown, i), &unused))
            return false;
        if (bare_name && !match_name(&batch->matcher, bare_name, &unused))
            return false;
    }
    return true;
}

/* Or about one that was never sampled. */
static void name_image_functions(budget_batch *batch) {
    const profile *model = batch->probe->model;
    budget_matcher *matcher = &batch->matcher;
    id next_function = 0;
    for (size_t i = 0; i < batch->count; i++) {
        while (!pattern_set_has(&matcher->named, i) &&
               next_function < table_count(&model->image_functions)) {
            const id *name = table_key(&model->image_functions, next_function);
            pattern_index_match(matcher->index, string_at(model, *name), &matcher->named);
            next_function++;
        }
    }
}

static void sum_up(const budget_batch *batch, size_t number) {
    const byte_histogram *histogram = &batch->histograms[number / CHAR_BIT];
    unsigned bit = 1U << number % CHAR_BIT;
    budget_count *count = &batch->counts[number];
    count->names_a_function = pattern_set_has(&batch->matcher.named, number);
    for (unsigned value = 0; value <= UCHAR_MAX; value++) {
        if (value & bit) {
            sum_add(&count->hits, histogram->certain[value]);
            sum_add(&count->hits, histogram->doubtful[value]);
            sum_add(&count->doubtful, histogram->possible[value]);
        } else {
            sum_add(&count->doubtful, histogram->doubtful[value]);
        }
    }
}

/* The caller frees the batch, also after a failure. */
static bool count_batch(budget_batch *batch, const view *shown) {
    const profile *model = shown->model;
    if (!budget_matcher_init(&batch->matcher, batch->probe, batch->budgets, batch->count))
        return false;
    /* One to spare, since calloc may return NULL for none. */
    batch->frames = calloc((size_t)table_count(&model->frames) + 1, sizeof *batch->frames);
    batch->histogram_count = (batch->count + CHAR_BIT - 1) / CHAR_BIT;
    batch->histograms = calloc(batch->histogram_count, sizeof *batch->histograms);
    if (!batch->frames || !batch->histograms)
        return false;

    for (id i = 0; i < table_count(&model->stacks); i++) {
        stack sampled = stack_at(model, i);
        if (!count_stack(batch, &sampled))
            return false;
    }
    name_own_frames(batch);
    if (!name_filtered_functions(batch, shown))
        return false;
    name_image_functions(batch);
    for (size_t i = 0; i < batch->count; i++)
        sum_up(batch, i);
    return true;
}

static void batch_free(budget_batch *batch) {
    budget_matcher_free(&batch->matcher);
    table_clear(&batch->matches);
    free(batch->frames);
    free(batch->histograms);
}

bool count_budgets(const view *shown, const budget_list *budgets, budget_count *counts) {
    /* Selecting counts idle samples, so it gets a view of its own. */
    view probe = view_empty(shown->model, shown->options, VIEW_WHOLE_STACKS);
    probe.qualifiers = shown->qualifiers;
    bool ok = true;
    for (size_t first = 0; ok && first < budgets->count; first += PATTERN_INDEX_CAPACITY) {
        budget_batch batch = {.probe = &probe,
                              .budgets = budgets->at + first,
                              .counts = counts + first,
                              .count = MIN(budgets->count - first, PATTERN_INDEX_CAPACITY)};
        ok = count_batch(&batch, shown);
        batch_free(&batch);
    }
    view_free(&probe);
    return ok;
}
