/* Which symbol names which address. */
#include "image/aliases.h"
#include "image/inner_labels.h"
#include "image/key_sort.h"

static uint64_t start_of_symbol(const void *item) {
    return ((const symbol *)item)->start;
}

/* Among symbols at one address, the one that should name it comes first. */
static int by_preference(const void *left, const void *right) {
    const symbol *a = left;
    const symbol *b = right;
    if (a->sized != b->sized)
        return a->sized ? -1 : 1;
    if (a->sized && a->end != b->end)
        return ORDER(a->end, b->end);
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    if (a->binding != b->binding)
        return ORDER(a->binding, b->binding);
    size_t a_underscores = strspn(a->name, "_");
    size_t b_underscores = strspn(b->name, "_");
    if (a_underscores != b_underscores)
        return ORDER(a_underscores, b_underscores);
    int alphabetical = strcmp(a->name, b->name);
    if (alphabetical != 0)
        return alphabetical;
    return ORDER(a->table_order, b->table_order);
}

static uint64_t start_of_mapping(const void *item) {
    return ((const mapping *)item)->start;
}

/* Of two mapping symbols at one address the last is in force, and that should be the code's. */
static int data_first(const void *left, const void *right) {
    bool is_left_data = ((const mapping *)left)->content == MAPPING_DATA;
    bool is_right_data = ((const mapping *)right)->content == MAPPING_DATA;
    if (is_left_data == is_right_data)
        return 0;
    return is_left_data ? -1 : 1;
}

static uint64_t size_of_range(const void *item) {
    const range *addresses = item;
    return addresses->end - addresses->start;
}

static const item_order symbol_order = {
    .item_size = sizeof(symbol), .key_of = start_of_symbol, .break_tie = by_preference};
static const item_order mapping_order = {
    .item_size = sizeof(mapping), .key_of = start_of_mapping, .break_tie = data_first};
static const item_order smallest_first = {.item_size = sizeof(range), .key_of = size_of_range};

static bool add_range_of(const image *program, size_t index, range_list *ranked) {
    const symbol *named = &program->symbols.at[index];
    range addresses = {.start = named->start, .end = named->end, .value = (id)index};
    return VEC_PUSH(ranked, addresses);
}

/* A function that lies inside another outranks it. */
static bool add_sized(const image *program, range_list *ranked) {
    for (size_t i = 0; i < program->symbols.count; i++) {
        if (!program->symbols.at[i].sized)
            continue;
        if (!add_range_of(program, i, ranked))
            return false;
    }
    return sort_items(ranked->at, ranked->count, &smallest_first);
}

/* Symbols `first` up to `next` are all those at one address. */
static bool add_unsized_at_one_address(image *program, size_t first, size_t next,
                                       range_list *ranked) {
    symbol *symbols = program->symbols.at;
    uint64_t next_start = next < program->symbols.count ? symbols[next].start : UINT64_MAX;
    bool has_function = symbols[first].sized;
    for (size_t i = first; i < next; i++) {
        symbol *label = &symbols[i];
        if (label->sized || label->kind == SYMBOL_DATA)
            continue;
        /* A region's label should not name the padding after the region's first function. */
        if (label->kind == SYMBOL_LINKER_LABEL && has_function)
            continue;
        label->end = MIN(label->section_end, next_start);
        if (label->end <= label->start)
            continue;
        if (!add_range_of(program, i, ranked))
            return false;
    }
    return true;
}

/* A symbol without a size reaches to the next symbol, or to the end of its section. */
static bool add_unsized(image *program, range_list *ranked) {
    const symbol *symbols = program->symbols.at;
    size_t first = 0;
    while (first < program->symbols.count) {
        size_t next = first + image_symbols_at_start_of(program, &symbols[first]).count;
        if (!add_unsized_at_one_address(program, first, next, ranked))
            return false;
        first = next;
    }
    return true;
}

static bool rank_and_index(image *program, range_list *ranked) {
    if (!add_sized(program, ranked))
        return false;
    if (!add_unsized(program, ranked))
        return false;
    return range_index_build(&program->index, ranked);
}

static void choose_among_aliases(image *program) {
    size_t first = 0;
    while (first < program->symbols.count) {
        symbol *aliases = &program->symbols.at[first];
        size_t count = image_symbols_at_start_of(program, aliases).count;
        put_best_alias_first(aliases, count);
        first += count;
    }
}

bool image_index(image *program) {
    if (!sort_items(program->symbols.at, program->symbols.count, &symbol_order))
        return false;
    if (!sort_items(program->mappings.at, program->mappings.count, &mapping_order))
        return false;
    choose_among_aliases(program);
    if (!drop_inner_labels(program))
        return false;
    range_list ranked = {0};
    bool ok = rank_and_index(program, &ranked);
    free(ranked.at);
    return ok;
}

/* The script takes the first function in table order, and leaves the Thumb bit in its value. */
static bool rank_and_index_as_script(image *program, sort_key *order, range_list *ranked) {
    for (id i = 0; i < program->symbols.count; i++)
        order[i] = (sort_key){.key = program->symbols.at[i].table_order, .index = i};
    if (!sort_keys(order, program->symbols.count))
        return false;
    for (size_t i = 0; i < program->symbols.count; i++) {
        const symbol *function = &program->symbols.at[order[i].index];
        if (!function->known_to_script)
            continue;
        uint64_t thumb_bit = function->thumb ? 1 : 0;
        range addresses = {.start = function->start + thumb_bit,
                           .end = function->end + thumb_bit,
                           .value = order[i].index};
        if (!VEC_PUSH(ranked, addresses))
            return false;
    }
    return range_index_build(&program->script_index, ranked);
}

static bool build_script_index(image *program) {
    sort_key *order = calloc(program->symbols.count + 1, sizeof *order);
    if (!order)
        return false;
    range_list ranked = {0};
    bool ok = rank_and_index_as_script(program, order, &ranked);
    free(ranked.at);
    free(order);
    return ok;
}

bool image_script_symbol(image *program, uint64_t address, const symbol **found) {
    if (!program->script_index.buckets && !build_script_index(program))
        return false;
    id index = range_index_find(&program->script_index, address);
    *found = index == NO_ID ? NULL : &program->symbols.at[index];
    return true;
}
