#include "base/vec.h"

#include <stdint.h>
#include <string.h>

bool vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t grown = MAX(MAX(*capacity * 2, wanted), 16);
    if (grown > SIZE_MAX / item_size)
        return false;
    void *block;
    memcpy(&block, items, sizeof block);
    block = realloc(block, grown * item_size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return true;
}
