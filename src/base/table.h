/* A hash table from byte strings to dense ids, each with a fixed-size value.
 *
 * Keys and values are owned by the table, 8-byte aligned, and never move. A key is followed by a
 * NUL, so a table of strings needs nothing more. A zeroed table is empty and has no values. */
#ifndef SCFW_BASE_TABLE_H
#define SCFW_BASE_TABLE_H

#include "base/vec.h"

#include <stdint.h>

typedef uint32_t id;
#define NO_ID UINT32_MAX

typedef VEC(id) id_list;

typedef struct {
    uint32_t hash;
    id entry;
} table_slot;

typedef struct {
    size_t value_size; /* a multiple of 8 */
    VEC(char *) entries;
    VEC(char *) blocks;
    table_slot *slots;
    size_t slot_count;
    char *spare;
    size_t spare_size;
    size_t bytes;
} table;

#define TABLE_OF(type) ((table){.value_size = (sizeof(type) + 7) / 8 * 8})

/* The key's id, adding it with a zeroed value if need be. NO_ID when memory runs out. */
id table_add(table *map, const void *key, size_t size);
/* The same, giving the value, or NULL. */
void *table_put(table *map, const void *key, size_t size);
id table_find(const table *map, const void *key, size_t size);
/* Leaves the table empty and usable. */
void table_clear(table *map);

static inline id table_count(const table *map) {
    return (id)map->entries.count;
}

static inline void *table_value(const table *map, id entry) {
    return map->entries.at[entry] + sizeof(uint64_t);
}

static inline const void *table_key(const table *map, id entry) {
    return (char *)table_value(map, entry) + map->value_size;
}

static inline size_t table_key_size(const table *map, id entry) {
    return (size_t) * (const uint64_t *)(const void *)map->entries.at[entry];
}

#endif
