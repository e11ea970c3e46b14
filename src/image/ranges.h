/* Maps addresses to values through disjoint, sorted ranges, in about constant time. */
#ifndef SCFW_IMAGE_RANGES_H
#define SCFW_IMAGE_RANGES_H

#include "base/table.h"

typedef struct {
    uint64_t start, end; /* `end` is not in it */
    id value;
} range;

typedef VEC(range) range_list;

typedef struct {
    range_list ranges;
    /* The addresses from the first range's start on are cut into buckets of equal size. For each,
     * this holds the first range that ends after the bucket's start; one more names the last. */
    id *buckets;
    size_t bucket_count;
    unsigned shift; /* a bucket has 1 << shift addresses */
} range_index;

/* Where ranges overlap, the one that comes first in `ranked` wins. */
bool range_index_build(range_index *index, const range_list *ranked);
void range_index_free(range_index *index);

/* NO_ID if no range holds the address. */
static inline id range_index_find(const range_index *index, uint64_t address) {
    const range *ranges = index->ranges.at;
    if (!index->bucket_count)
        return NO_ID;
    /* An address below the first range wraps around, and is in no range of its bucket. */
    uint64_t bucket = (address - ranges->start) >> index->shift;
    if (bucket >= index->bucket_count)
        return NO_ID;
    size_t low = index->buckets[bucket];
    size_t high = index->buckets[bucket + 1];
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const range *found = &ranges[low];
    return found->start <= address && address < found->end ? found->value : NO_ID;
}

#endif
