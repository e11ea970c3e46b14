#include "base/vec.h"

#include <stdint.h>
#include <string.h>

/* Spares a short array its first four doublings. */
enum { SMALLEST_CAPACITY = 16 };

static bool resize(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    /* The pointer is of any type, and C lets only memcpy read and write it as a void pointer. */
    void *block;
    memcpy(&block, items, sizeof block);
    block = realloc(block, wanted * item_size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return true;
}

bool vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t doubled = MAX(*capacity * 2, SMALLEST_CAPACITY);
    size_t grown = MAX(doubled, wanted);
    if (grown > SIZE_MAX / item_size)
        return false;
    return resize(items, capacity, grown, item_size);
}

void vec_shrink(void *items, size_t *capacity, size_t count, size_t item_size) {
    if (count && count < *capacity)
        resize(items, capacity, count, item_size);
}
