#include "stream/sample.h"

#include <string.h>

bool append_words(word_list *key, const void *bytes, size_t size) {
    size_t count = size / sizeof *key->at;
    if (!count)
        return true;
    if (!VEC_RESERVE(key, count))
        return false;
    memcpy(key->at + key->count, bytes, size);
    key->count += count;
    return true;
}

bool sample_append_key(const sample *raw, word_list *key) {
    /* A snapshot's depth is 0, which keeps the two forms apart. */
    uint32_t head[] = {raw->flags, raw->depth};
    if (!append_words(key, head, sizeof head))
        return false;
    const stack_snapshot *snapshot = raw->snapshot;
    if (!snapshot)
        return append_words(key, raw->addresses, raw->depth * sizeof *raw->addresses);
    if (!append_words(key, &snapshot->registers, sizeof snapshot->registers))
        return false;
    return append_words(key, snapshot->words, snapshot->word_count * sizeof *snapshot->words);
}
