#include "match/evidence.h"

#include "match/chain_tests.h"
#include "unwind/scan.h"

#include <inttypes.h>

/* A flipped bit shows in one sample, and moved code in each one that passes through it. Stacks
 * share their outer words, so two flips are alike now and then, and more in a long dump. */
enum { MOST_RARE_REPEATS = 2, SAMPLES_PER_FURTHER_REPEAT = 1000 };
enum { LEAST_FREQUENT_REPEATS = 4, LEAST_FREQUENT_PERCENT = 1 };

typedef struct {
    uint64_t repeats;     /* the most samples in which it has failed with any one callee */
    bool is_inside_chain; /* in some sample it is not the root */
    bool is_displaced;    /* in some sample */
} failure;

/* It is a table's key, so it has no padding. */
typedef struct {
    uint64_t kind;
    uint64_t address;
} test_key;

static test_count *count_of(evidence *totals, test_kind kind) {
    switch (kind) {
    case TEST_INSIDE:
        return &totals->inside;
    case TEST_RETURN_ADDRESS:
        return &totals->return_addresses;
    case TEST_PC:
        return &totals->pcs;
    case TEST_LEAF_CALL:
        return &totals->leaf_calls;
    case TEST_AFTER_SLIP:
        return &totals->after_slip;
    default:
        return &totals->outer_calls;
    }
}

static bool count_pass(evidence *totals, test_result result) {
    test_key key = {.kind = result.kind, .address = result.address};
    id next_entry = table_count(&totals->passes);
    id entry = table_add(&totals->passes, &key, sizeof key);
    if (entry == next_entry)
        count_of(totals, result.kind)->tested++;
    return entry != NO_ID;
}

/* An address fails a test once, whatever lies below it in however many samples. */
static bool count_failure(evidence *totals, test_result result, uint64_t samples) {
    uint64_t repeat_key[] = {result.kind, result.address, result.callee};
    uint64_t *repeats = table_put(&totals->repeats, repeat_key, sizeof repeat_key);
    if (!repeats)
        return false;
    *repeats += samples;

    test_key key = {.kind = result.kind, .address = result.address};
    failure *known = table_put(&totals->failures, &key, sizeof key);
    if (!known)
        return false;
    if (known->repeats == 0) {
        test_count *count = count_of(totals, result.kind);
        count->tested++;
        count->failed++;
    }
    known->repeats = MAX(known->repeats, *repeats);
    if (!result.is_about_root)
        known->is_inside_chain = true;
    if (result.is_displaced)
        known->is_displaced = true;
    return true;
}

/* The results of a chain that stands for several equal samples. */
typedef struct {
    evidence *totals;
    uint64_t samples;
} result_counter;

static bool count_result(void *self, test_result result) {
    const result_counter *counter = self;
    if (result.failed)
        return count_failure(counter->totals, result, counter->samples);
    return count_pass(counter->totals, result);
}

/* Anew after each batch, since the limits grow with the samples. */
static void classify_failures(evidence *totals) {
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++) {
        count_of(totals, kind)->rare = 0;
        count_of(totals, kind)->frequent = 0;
        count_of(totals, kind)->displaced = 0;
    }
    uint64_t most_rare = MOST_RARE_REPEATS + totals->samples / SAMPLES_PER_FURTHER_REPEAT;
    uint64_t least_frequent =
        MAX(LEAST_FREQUENT_REPEATS, totals->samples * LEAST_FREQUENT_PERCENT / 100);
    for (id entry = 0; entry < table_count(&totals->failures); entry++) {
        const test_key *key = table_key(&totals->failures, entry);
        const failure *known = table_value(&totals->failures, entry);
        test_count *count = count_of(totals, (test_kind)key->kind);
        if (known->repeats <= most_rare)
            count->rare++;
        if (known->repeats < least_frequent || !known->is_inside_chain)
            continue;
        count->frequent++;
        if (known->is_displaced)
            count->displaced++;
    }
}

/* Equal samples of a batch. */
typedef struct {
    const sample *first;
    uint64_t count;
} sample_group;

typedef struct {
    table groups;
    word_list key; /* room to build one */
} sample_groups;

static bool group_samples(sample_groups *set, sample_batch batch) {
    for (size_t i = 0; i < batch.count; i++) {
        uint64_t candidates[DEPTH_LIMIT];
        sample walked = scan_sample(&batch.samples[i], candidates);
        set->key.count = 0;
        if (!sample_append_key(&walked, &set->key))
            return false;
        sample_group *group =
            table_put(&set->groups, set->key.at, set->key.count * sizeof *set->key.at);
        if (!group)
            return false;
        if (!group->first)
            group->first = &batch.samples[i];
        group->count++;
    }
    return true;
}

static bool add_groups(evidence *totals, const image_list *images, const table *groups,
                       chain *scratch) {
    for (id entry = 0; entry < table_count(groups); entry++) {
        const sample_group *group = table_value(groups, entry);
        uint64_t candidates[DEPTH_LIMIT];
        /* A snapshot's evidence is all its words, since unwinding keeps only those that fit. */
        sample walked = scan_sample(group->first, candidates);
        if (!locate_chain(images, &walked, scratch))
            return false;
        result_counter counter = {.totals = totals, .samples = group->count};
        result_sink results = {.self = &counter, .take = count_result};
        bool is_flawed;
        if (!test_chain(images, scratch, &results, &is_flawed))
            return false;
    }
    return true;
}

static bool add_batch(evidence *totals, const image_list *images, sample_batch batch,
                      chain *scratch, sample_groups *set) {
    if (!group_samples(set, batch))
        return false;
    if (!add_groups(totals, images, &set->groups, scratch))
        return false;
    totals->samples += batch.count;
    classify_failures(totals);
    return true;
}

evidence evidence_new(void) {
    return (evidence){.failures = TABLE_OF(failure), .repeats = TABLE_OF(uint64_t)};
}

bool evidence_add_batch(evidence *totals, const image_list *images, sample_batch batch,
                        chain *scratch) {
    sample_groups set = {.groups = TABLE_OF(sample_group)};
    bool ok = add_batch(totals, images, batch, scratch, &set);
    table_clear(&set.groups);
    free(set.key.at);
    return ok;
}

void evidence_free(evidence *totals) {
    table_clear(&totals->passes);
    table_clear(&totals->failures);
    table_clear(&totals->repeats);
}

void describe_evidence(const evidence *totals, const char *separator, text *out) {
    test_count calls = {.tested = totals->leaf_calls.tested + totals->outer_calls.tested,
                        .failed = totals->leaf_calls.failed + totals->outer_calls.failed};
    const struct {
        test_count count;
        const char *finding;
    } rows[] = {
        {.count = totals->return_addresses, .finding = "distinct return addresses follow no call"},
        {.count = totals->after_slip,
         .finding = "distinct words after possible slips of the unwinder follow no call"},
        {.count = totals->pcs, .finding = "distinct PCs start no instruction"},
        {.count = calls, .finding = "direct calls cannot lead to the frame below them"},
        {.count = totals->inside, .finding = "distinct addresses lie outside its code"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!rows[i].count.failed)
            continue;
        text_format(out, "%s%" PRIu64 " of %" PRIu64 " %s", separator, rows[i].count.failed,
                    rows[i].count.tested, rows[i].finding);
        separator = ", ";
    }
}
