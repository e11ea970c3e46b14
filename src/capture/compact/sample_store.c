#include "capture/compact/sample_store.h"

store_level store_level_of(const sample_store *store) {
    return (store_level){.samples = store->samples.count,
                         .addresses = store->addresses.count,
                         .snapshots = store->snapshots.count,
                         .stack_words = store->stack_words.count,
                         .gaps = store->gaps.count,
                         .events = store->events.count};
}

void store_roll_back(sample_store *store, store_level level) {
    store->samples.count = level.samples;
    store->addresses.count = level.addresses;
    store->snapshots.count = level.snapshots;
    store->stack_words.count = level.stack_words;
    store->gaps.count = level.gaps;
    store->events.count = level.events;
}

static stack_snapshot *next_snapshot(sample_store *store, store_level *used) {
    stack_snapshot *snapshot = &store->snapshots.at[used->snapshots];
    snapshot->words = store->stack_words.at + used->stack_words;
    used->snapshots++;
    used->stack_words += snapshot->word_count;
    return snapshot;
}

sample_batch store_as_batch(sample_store *store, const dump_info *dump) {
    store_level used = {0};
    for (size_t i = 0; i < store->samples.count; i++) {
        sample *current = &store->samples.at[i];
        if (current->flags & SAMPLE_WITHOUT_STACK)
            continue;
        if (current->depth) {
            current->addresses = store->addresses.at + used.addresses;
            used.addresses += current->depth;
            continue;
        }
        const stack_snapshot *caller = NULL;
        if (current->flags & SAMPLE_IN_SYSTEM_CALL)
            caller = next_snapshot(store, &used);
        stack_snapshot *snapshot = next_snapshot(store, &used);
        snapshot->caller = caller;
        current->snapshot = snapshot;
    }
    return (sample_batch){.samples = store->samples.at,
                          .count = store->samples.count,
                          .events = store->events.at,
                          .event_count = store->events.count,
                          .dump = dump};
}

void store_free(sample_store *store) {
    free(store->samples.at);
    free(store->addresses.at);
    free(store->snapshots.at);
    free(store->stack_words.at);
    free(store->gaps.at);
    free(store->events.at);
    free(store->spelled_out.at);
}
