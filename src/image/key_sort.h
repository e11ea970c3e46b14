/* Sorting by a number, such as an address, in linear time. With qsort, sorting is most of the work
 * of loading an ELF. Both functions return false when memory runs out. */
#ifndef SCFW_IMAGE_KEY_SORT_H
#define SCFW_IMAGE_KEY_SORT_H

#include "base/table.h"

typedef struct {
    uint64_t key;
    id index; /* of whatever has that key */
} sort_key;

/* Ascending. Equal keys keep their order. */
bool sort_keys(sort_key *keys, size_t count);

typedef struct {
    size_t item_size;
    uint64_t (*key_of)(const void *item);
    /* Orders items with equal keys, as for qsort. NULL: they keep their order. */
    int (*break_tie)(const void *left, const void *right);
} item_order;

bool sort_items(void *items, size_t count, const item_order *order);

#endif
