/* Maps addresses to values through disjoint, sorted ranges, in about constant time. */
#ifndef SCFW_IMAGE_RANGES_H
#define SCFW_IMAGE_RANGES_H

#include "base/table.h"

typedef struct {
    uint64_t start, end;
    id value;
} range;

typedef VEC(range) range_list;

typedef struct {
    range_list ranges;
    id *buckets; /* the first range that ends after each bucket's start */
    size_t bucket_count;
    unsigned shift;
} range_index;

/* Where ranges overlap, the one that comes first in `ranked` wins. */
bool range_index_build(range_index *index, const range_list *ranked);
void range_index_free(range_index *index);

static inline id range_index_find(const range_index *index, uint64_t address) {
    const range *ranges = index->ranges.at;
    if (!index->bucket_count)
        return NO_ID;
    uint64_t bucket = (address - ranges->start) >> index->shift;
    if (bucket >= index->bucket_count)
        return NO_ID;
    size_t low = index->buckets[bucket], high = index->buckets[bucket + 1];
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return ranges[low].start <= address && address < ranges[low].end ? ranges[low].value : NO_ID;
}

#endif
