#include "image/ranges.h"

typedef struct {
    uint64_t start;
    id rank;
} arrival;

static int by_start(const void *left, const void *right) {
    const arrival *a = left, *b = right;
    return ORDER(a->start, b->start);
}

/* The ranks of the ranges that have started, as a binary heap with the best on top. */
static void heap_push(id_list *heap, id rank) {
    size_t at = heap->count++;
    for (; at && heap->at[(at - 1) / 2] > rank; at = (at - 1) / 2)
        heap->at[at] = heap->at[(at - 1) / 2];
    heap->at[at] = rank;
}

static void heap_pop(id_list *heap) {
    id last = heap->at[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->at[child + 1] < heap->at[child];
        if (heap->at[child] > last)
            break;
        heap->at[at] = heap->at[child];
    }
    heap->at[at] = last;
}

static bool sweep(range_list *flat, const range_list *ranked, const arrival *arrivals,
                  id_list *open) {
    uint64_t address = 0;
    for (size_t next = 0; next < ranked->count || open->count;) {
        if (!open->count)
            address = arrivals[next].start;
        while (next < ranked->count && arrivals[next].start <= address)
            heap_push(open, arrivals[next++].rank);
        while (open->count && ranked->at[open->at[0]].end <= address)
            heap_pop(open);
        if (!open->count)
            continue;
        range part = ranked->at[open->at[0]];
        part.start = address;
        address = part.end = next < ranked->count ? MIN(part.end, arrivals[next].start) : part.end;
        if (!VEC_PUSH(flat, part))
            return false;
    }
    return true;
}

static bool fill_buckets(range_index *index) {
    const range *ranges = index->ranges.at;
    size_t count = index->ranges.count;
    if (!count)
        return true;
    uint64_t extent = ranges[count - 1].end - 1 - ranges->start;
    while (extent >> index->shift >= 4 * count)
        index->shift++;
    size_t bucket_count = (size_t)(extent >> index->shift) + 1;
    index->buckets = calloc(bucket_count + 1, sizeof *index->buckets);
    if (!index->buckets)
        return false;
    id first = 0;
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        while (ranges[first].end <= ranges->start + ((uint64_t)bucket << index->shift))
            first++;
        index->buckets[bucket] = first;
    }
    index->buckets[bucket_count] = (id)count - 1;
    index->bucket_count = bucket_count;
    return true;
}

bool range_index_build(range_index *index, const range_list *ranked) {
    arrival *arrivals = calloc(ranked->count + 1, sizeof *arrivals);
    id_list open = {.at = calloc(ranked->count + 1, sizeof(id))};
    bool ok = arrivals && open.at;
    if (ok) {
        for (id rank = 0; rank < ranked->count; rank++)
            arrivals[rank] = (arrival){ranked->at[rank].start, rank};
        qsort(arrivals, ranked->count, sizeof *arrivals, by_start);
        ok = sweep(&index->ranges, ranked, arrivals, &open) && fill_buckets(index);
    }
    free(arrivals);
    free(open.at);
    return ok;
}

void range_index_free(range_index *index) {
    free(index->ranges.at);
    free(index->buckets);
    *index = (range_index){0};
}
