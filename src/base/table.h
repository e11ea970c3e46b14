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

/* The value comes next, and then the key. */
typedef struct {
    uint64_t key_size;
} table_entry;

typedef struct {
    uint32_t hash;
    id id_plus_one; /* so that zeroed memory is empty */
} table_slot;

typedef struct {
    size_t value_size;          /* a multiple of TABLE_ALIGNMENT */
    VEC(table_entry *) entries; /* by id */
    table_slot *slots;
    size_t slot_count; /* a power of two, or 0 */

    VEC(char *) blocks; /* from which the entries are cut */
    char *spare;        /* the unused end of the last block */
    size_t spare_size;
    size_t bytes; /* in all blocks */
} table;

enum { TABLE_ALIGNMENT = 8 };
#define TABLE_ALIGNED(size) (((size) + TABLE_ALIGNMENT - 1) / TABLE_ALIGNMENT * TABLE_ALIGNMENT)
#define TABLE_OF(type) ((table){.value_size = TABLE_ALIGNED(sizeof(type))})

/* The key's id, adding it with a zeroed value if need be. NO_ID when memory runs out. */
id table_add(table *map, const void *key, size_t size);
/* The same, giving the value, or NULL. */
void *table_put(table *map, const void *key, size_t size);
id table_find(const table *map, const void *key, size_t size);
/* Leaves the table empty and usable. */
void table_clear(table *map);

/* Few enough for what is fetched to stay in the first-level cache. */
enum { TABLE_GROUP_LIMIT = 32 };

typedef struct {
    const void *key;
    size_t size;
    void *value; /* the result */
} table_request;

/* table_put for up to TABLE_GROUP_LIMIT keys. In a table that outgrows the CPU's caches this is
 * much faster, since the waits for memory overlap. */
bool table_put_group(table *map, table_request *requests, size_t count);

static inline id table_count(const table *map) {
    return (id)map->entries.count;
}

static inline void *table_value(const table *map, id entry) {
    return map->entries.at[entry] + 1;
}

static inline const void *table_key(const table *map, id entry) {
    return (char *)table_value(map, entry) + map->value_size;
}

static inline size_t table_key_size(const table *map, id entry) {
    return (size_t)map->entries.at[entry]->key_size;
}

#endif
