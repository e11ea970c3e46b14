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

static bool append_snapshot(const stack_snapshot *snapshot, word_list *key) {
    if (!append_words(key, &snapshot->registers, sizeof snapshot->registers))
        return false;
    return append_words(key, snapshot->words, snapshot->word_count * sizeof *snapshot->words);
}

static bool append_caller(const stack_snapshot *kernel, word_list *key) {
    uint64_t head[] = {kernel->caller_flags, kernel->caller->word_count};
    if (!append_words(key, head, sizeof head))
        return false;
    return append_snapshot(kernel->caller, key);
}

bool sample_append_key(const sample *raw, word_list *key) {
    /* A snapshot's depth is 0, which keeps the two forms apart. */
    uint32_t head[] = {raw->flags, raw->depth};
    if (!append_words(key, head, sizeof head))
        return false;
    const stack_snapshot *snapshot = raw->snapshot;
    if (!snapshot)
        return append_words(key, raw->addresses, raw->depth * sizeof *raw->addresses);
    if (snapshot->caller && !append_caller(snapshot, key))
        return false;
    return append_snapshot(snapshot, key);
}
