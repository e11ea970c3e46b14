#include "base/vec.h"

#include <stdint.h>
#include <string.h>

/* Spares a short array its first four doublings. */
enum { SMALLEST_CAPACITY = 16 };

bool vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t doubled = MAX(*capacity * 2, SMALLEST_CAPACITY);
    size_t grown = MAX(doubled, wanted);
    if (grown > SIZE_MAX / item_size)
        return false;
    /* The pointer is of any type, and C lets only memcpy read and write it as a void pointer. */
    void *block;
    memcpy(&block, items, sizeof block);
    block = realloc(block, grown * item_size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return true;
}
