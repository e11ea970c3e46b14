#include "image/ranges.h"

#include "image/key_sort.h"

/* More buckets leave fewer ranges to search in each. At four bytes a bucket, this many take less
 * memory than the ranges do. */
enum { MOST_BUCKETS_PER_RANGE = 4 };

/* A range's rank is its place in `ranked`. These keep ranks in a binary heap, the lowest on top. */
static void heap_push(id_list *heap, id rank) {
    size_t at = heap->count;
    heap->count++;
    while (at > 0) {
        size_t parent = (at - 1) / 2;
        if (heap->at[parent] < rank)
            break;
        heap->at[at] = heap->at[parent];
        at = parent;
    }
    heap->at[at] = rank;
}

static void heap_pop(id_list *heap) {
    heap->count--;
    id last = heap->at[heap->count];
    size_t at = 0;
    while (2 * at + 1 < heap->count) {
        size_t child = 2 * at + 1;
        if (child + 1 < heap->count && heap->at[child + 1] < heap->at[child])
            child++;
        if (heap->at[child] > last)
            break;
        heap->at[at] = heap->at[child];
        at = child;
    }
    heap->at[at] = last;
}

/* Goes up through the addresses, and gives each stretch to the best range that has started and not
 * ended. `starts` has each range's start and rank, ascending. `started` is an empty heap. */
static bool flatten(range_list *flat, const range_list *ranked, const sort_key *starts,
                    id_list *started) {
    uint64_t address = 0;
    size_t next = 0;
    while (next < ranked->count || started->count) {
        if (!started->count)
            address = starts[next].key;
        while (next < ranked->count && starts[next].key <= address) {
            heap_push(started, starts[next].index);
            next++;
        }
        while (started->count && ranked->at[started->at[0]].end <= address)
            heap_pop(started);
        if (!started->count)
            continue;

        const range *best = &ranked->at[started->at[0]];
        range stretch = {.start = address, .end = best->end, .value = best->value};
        if (next < ranked->count)
            stretch.end = MIN(stretch.end, starts[next].key);
        if (!VEC_PUSH(flat, stretch))
            return false;
        address = stretch.end;
    }
    return true;
}

static bool sort_and_flatten(range_list *flat, const range_list *ranked, sort_key *starts,
                             id_list *started) {
    for (id rank = 0; rank < ranked->count; rank++)
        starts[rank] = (sort_key){.key = ranked->at[rank].start, .index = rank};
    if (!sort_keys(starts, ranked->count))
        return false;
    return flatten(flat, ranked, starts, started);
}

static bool fill_buckets(range_index *index) {
    const range *ranges = index->ranges.at;
    size_t count = index->ranges.count;
    if (!count)
        return true;
    uint64_t lowest = ranges[0].start;
    uint64_t last_offset = ranges[count - 1].end - 1 - lowest;
    while (last_offset >> index->shift >= MOST_BUCKETS_PER_RANGE * count)
        index->shift++;
    size_t bucket_count = (size_t)(last_offset >> index->shift) + 1;
    index->buckets = calloc(bucket_count + 1, sizeof *index->buckets);
    if (!index->buckets)
        return false;

    id first = 0;
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        uint64_t bucket_start = lowest + ((uint64_t)bucket << index->shift);
        while (ranges[first].end <= bucket_start)
            first++;
        index->buckets[bucket] = first;
    }
    index->buckets[bucket_count] = (id)count - 1;
    index->bucket_count = bucket_count;
    return true;
}

bool range_index_build(range_index *index, const range_list *ranked) {
    if (!ranked->count)
        return true;
    sort_key *starts = calloc(ranked->count, sizeof *starts);
    id_list started = {.at = calloc(ranked->count, sizeof(id))};
    bool ok = false;
    if (starts && started.at)
        ok = sort_and_flatten(&index->ranges, ranked, starts, &started);
    free(starts);
    free(started.at);
    if (!ok)
        return false;
    return fill_buckets(index);
}

void range_index_free(range_index *index) {
    free(index->ranges.at);
    free(index->buckets);
    *index = (range_index){0};
}
