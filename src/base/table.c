#include "base/table.h"

#include <string.h>

enum {
    /* Blocks grow with the table, so that a small one stays small and a large one wastes little. */
    FIRST_BLOCK_SIZE = 2048,
    LARGEST_BLOCK_SIZE = 1 << 20,
    FIRST_SLOT_COUNT = 64,
    SLOTS_FOR_EACH_ENTRY = 2, /* at least, which keeps the runs of used slots short */
    CACHE_LINE_SIZE = 64,
};

/* 2^64 divided by the golden ratio. A product with it spreads each bit over all higher ones. */
static const uint64_t spreader = 0x9e3779b97f4a7c15U;

/* The shift brings the well-mixed high bits down, for the next product to spread. */
static uint64_t mix(uint64_t state, uint64_t word) {
    enum { FOLD_BITS = 29 };
    state = (state ^ word) * spreader;
    return state ^ (state >> FOLD_BITS);
}

static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint64_t last_bytes_as_word(const char *bytes, size_t size) {
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++)
        word = word << 8 | (uint8_t)bytes[i];
    return word;
}

static inline uint32_t hash_bytes(const char *bytes, size_t size) {
    enum { WORD = sizeof(uint64_t) };
    /* Two chains of products, which the CPU runs side by side. */
    uint64_t even = size;
    uint64_t odd = 0;
    while (size >= 2 * WORD) {
        even = mix(even, word_at(bytes));
        odd = mix(odd, word_at(bytes + WORD));
        bytes += 2 * WORD;
        size -= 2 * WORD;
    }
    if (size >= WORD) {
        even = mix(even, word_at(bytes));
        bytes += WORD;
        size -= WORD;
    }
    odd ^= last_bytes_as_word(bytes, size);
    uint64_t both = mix(mix(even, 0), odd);
    return (uint32_t)(both * spreader >> 32);
}

static table_slot *slot_at(const table *map, size_t index) {
    return &map->slots[index & (map->slot_count - 1)];
}

static bool has_key(const table *map, id entry, const void *key, size_t size) {
    if (table_key_size(map, entry) != size)
        return false;
    return !size || !memcmp(table_key(map, entry), key, size);
}

/* The key's slot, or the empty one where it belongs. */
static inline table_slot *probe(const table *map, uint32_t hash, const void *key, size_t size) {
    for (size_t index = hash;; index++) {
        table_slot *slot = slot_at(map, index);
        if (!slot->id_plus_one)
            return slot;
        if (slot->hash == hash && has_key(map, slot->id_plus_one - 1, key, size))
            return slot;
    }
}

static void move_slot(table *map, table_slot moved) {
    size_t index = moved.hash;
    while (slot_at(map, index)->id_plus_one)
        index++;
    *slot_at(map, index) = moved;
}

static bool double_slots(table *map) {
    table_slot *old_slots = map->slots;
    size_t old_count = map->slot_count;
    size_t count = MAX(old_count * 2, FIRST_SLOT_COUNT);
    table_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    map->slots = slots;
    map->slot_count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old_slots[i].id_plus_one)
            move_slot(map, old_slots[i]);
    free(old_slots);
    return true;
}

static bool reserve_slots(table *map, size_t new_entries) {
    while ((map->entries.count + new_entries) * SLOTS_FOR_EACH_ENTRY > map->slot_count)
        if (!double_slots(map))
            return false;
    return true;
}

static bool add_block(table *map, size_t least_size) {
    size_t usual_size = MIN(FIRST_BLOCK_SIZE + map->bytes, LARGEST_BLOCK_SIZE);
    size_t size = MAX(least_size, usual_size);
    if (!VEC_RESERVE(&map->blocks, 1))
        return false;
    char *block = calloc(1, size);
    if (!block)
        return false;
    map->blocks.at[map->blocks.count] = block;
    map->blocks.count++;
    map->spare = block;
    map->spare_size = size;
    map->bytes += size;
    return true;
}

static id add_entry(table *map, const void *key, size_t key_size) {
    size_t size = sizeof(table_entry) + map->value_size + TABLE_ALIGNED(key_size + sizeof "");
    if (size > map->spare_size && !add_block(map, size))
        return NO_ID;
    table_entry *entry = (table_entry *)(void *)map->spare;
    id added = table_count(map);
    if (!VEC_PUSH(&map->entries, entry))
        return NO_ID;
    map->spare += size;
    map->spare_size -= size;
    entry->key_size = key_size;
    if (key_size)
        memcpy((void *)table_key(map, added), key, key_size);
    return added;
}

/* A slot has to be reserved. */
static inline id add_hashed(table *map, uint32_t hash, const void *key, size_t size) {
    table_slot *slot = probe(map, hash, key, size);
    if (slot->id_plus_one)
        return slot->id_plus_one - 1;
    id added = add_entry(map, key, size);
    if (added != NO_ID)
        *slot = (table_slot){.hash = hash, .id_plus_one = added + 1};
    return added;
}

id table_add(table *map, const void *key, size_t size) {
    if (!reserve_slots(map, 1))
        return NO_ID;
    return add_hashed(map, hash_bytes(key, size), key, size);
}

void *table_put(table *map, const void *key, size_t size) {
    id entry = table_add(map, key, size);
    return entry == NO_ID ? NULL : table_value(map, entry);
}

id table_find(const table *map, const void *key, size_t size) {
    if (!map->slots)
        return NO_ID;
    const table_slot *slot = probe(map, hash_bytes(key, size), key, size);
    return slot->id_plus_one ? slot->id_plus_one - 1 : NO_ID;
}

/* The entry in the hash's own slot is most often the one wanted. */
static void prefetch_entry(const table *map, uint32_t hash) {
    const table_slot *slot = slot_at(map, hash);
    if (!slot->id_plus_one)
        return;
    uintptr_t entry = (uintptr_t)map->entries.at[slot->id_plus_one - 1];
    __builtin_prefetch((const void *)entry);
    __builtin_prefetch((const void *)(entry + CACHE_LINE_SIZE));
    __builtin_prefetch((const void *)(entry + 2 * CACHE_LINE_SIZE));
}

bool table_put_group(table *map, table_request *requests, size_t count) {
    uint32_t hashes[TABLE_GROUP_LIMIT];
    if (!reserve_slots(map, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_bytes(requests[i].key, requests[i].size);
        __builtin_prefetch(slot_at(map, hashes[i]));
    }
    for (size_t i = 0; i < count; i++)
        prefetch_entry(map, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        id entry = add_hashed(map, hashes[i], requests[i].key, requests[i].size);
        if (entry == NO_ID)
            return false;
        requests[i].value = table_value(map, entry);
    }
    return true;
}

void table_clear(table *map) {
    for (size_t i = 0; i < map->blocks.count; i++)
        free(map->blocks.at[i]);
    free(map->blocks.at);
    free(map->entries.at);
    free(map->slots);
    *map = (table){.value_size = map->value_size};
}
