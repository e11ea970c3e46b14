#include "base/table.h"

#include <string.h>

enum { FIRST_BLOCK_SIZE = 2048, LARGEST_BLOCK_SIZE = 1 << 20 };

static uint64_t mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ state >> 29;
}

static uint32_t hash_bytes(const char *bytes, size_t size) {
    uint64_t state = size, other = 0, words[2] = {0};
    /* Two chains of multiplications run side by side. */
    for (; size >= sizeof words; size -= sizeof words, bytes += sizeof words) {
        memcpy(words, bytes, sizeof words);
        state = mix(state, words[0]);
        other = mix(other, words[1]);
    }
    if (size & 8) {
        memcpy(words, bytes + size - 8, 8);
        state = mix(state, words[0]);
    }
    for (size &= 7; size; size--)
        other = (other << 8 | other >> 56) ^ (uint8_t)bytes[size - 1];
    return (uint32_t)(mix(mix(state, 0), other) * 0x9e3779b97f4a7c15U >> 32);
}

/* Slots hold id + 1, so that zeroed memory is empty. */
static table_slot *probe(const table *map, uint32_t hash, const void *key, size_t size) {
    for (size_t at = hash;; at++) {
        table_slot *slot = &map->slots[at & (map->slot_count - 1)];
        if (!slot->entry || (slot->hash == hash && table_key_size(map, slot->entry - 1) == size &&
                             (!size || !memcmp(table_key(map, slot->entry - 1), key, size))))
            return slot;
    }
}

static bool double_slots(table *map) {
    size_t count = MAX(map->slot_count * 2, 64);
    table_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < map->slot_count; i++) {
        if (!map->slots[i].entry)
            continue;
        size_t at = map->slots[i].hash;
        while (slots[at & (count - 1)].entry)
            at++;
        slots[at & (count - 1)] = map->slots[i];
    }
    free(map->slots);
    map->slots = slots;
    map->slot_count = count;
    return true;
}

static char *allocate_entry(table *map, size_t size) {
    if (size > map->spare_size) {
        size_t usual = MIN(FIRST_BLOCK_SIZE + map->bytes, LARGEST_BLOCK_SIZE);
        size_t block_size = MAX(size, usual);
        char *block = VEC_RESERVE(&map->blocks, 1) ? calloc(1, block_size) : NULL;
        if (!block)
            return NULL;
        map->spare = map->blocks.at[map->blocks.count++] = block;
        map->spare_size = block_size;
        map->bytes += block_size;
    }
    map->spare += size;
    map->spare_size -= size;
    return map->spare - size;
}

id table_add(table *map, const void *key, size_t size) {
    if (map->entries.count * 2 >= map->slot_count && !double_slots(map))
        return NO_ID;
    uint32_t hash = hash_bytes(key, size);
    table_slot *slot = probe(map, hash, key, size);
    if (slot->entry)
        return slot->entry - 1;

    uint64_t stored_size = size;
    char *entry = allocate_entry(map, sizeof stored_size + map->value_size + (size / 8 + 1) * 8);
    if (!entry || !VEC_PUSH(&map->entries, entry))
        return NO_ID;
    memcpy(entry, &stored_size, sizeof stored_size);
    if (size)
        memcpy(entry + sizeof stored_size + map->value_size, key, size);
    *slot = (table_slot){hash, table_count(map)};
    return slot->entry - 1;
}

void *table_put(table *map, const void *key, size_t size) {
    id entry = table_add(map, key, size);
    return entry == NO_ID ? NULL : table_value(map, entry);
}

id table_find(const table *map, const void *key, size_t size) {
    return map->slots ? probe(map, hash_bytes(key, size), key, size)->entry - 1 : NO_ID;
}

void table_clear(table *map) {
    for (size_t i = 0; i < map->blocks.count; i++)
        free(map->blocks.at[i]);
    free(map->blocks.at);
    free(map->entries.at);
    free(map->slots);
    *map = (table){.value_size = map->value_size};
}
