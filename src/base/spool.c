#include "base/spool.h"

/* A usual log fits, and so needs no disk. */
enum { MEMORY_LIMIT = 1 << 18 };

static bool append_to_file(spool *copy, span bytes) {
    if (!copy->file.is_open && !os_open_scratch(&copy->file))
        return false;
    return os_write_all(copy->file, bytes.at, bytes.size);
}

bool spool_append(spool *copy, span bytes) {
    size_t in_memory = MIN(bytes.size, MEMORY_LIMIT - copy->memory.count);
    text_append(&copy->memory, bytes.at, in_memory);
    span rest = span_from(bytes, in_memory);
    if (rest.size && !copy->is_incomplete)
        copy->is_incomplete = !append_to_file(copy, rest);
    return !copy->memory.failed;
}

bool spool_read(const spool *copy, uint64_t offset, void *buffer, size_t capacity, size_t *size) {
    *size = 0;
    if (copy->is_incomplete)
        return false;
    if (offset < copy->memory.count) {
        *size = MIN(capacity, copy->memory.count - (size_t)offset);
        memcpy(buffer, copy->memory.at + offset, *size);
        return true;
    }
    if (!copy->file.is_open)
        return true;
    return os_read_at(copy->file, offset - copy->memory.count, buffer, capacity, size);
}

void spool_clear(spool *copy) {
    free(copy->memory.at);
    os_close(&copy->file);
    *copy = (spool){0};
}
