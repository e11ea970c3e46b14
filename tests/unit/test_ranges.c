/* The index of address ranges and the sort under it, against the plainest ways to do their jobs. */
#include "unit.h"

#include "image/key_sort.h"
#include "image/ranges.h"

/* Ranges crowd into the bottom, the middle and the top of the address space, so that they overlap
 * and the buckets between them are empty. */
static const uint64_t regions[] = {0, 0x80000000, UINT64_MAX - 2000};
enum { REGION_SIZE = 1000, LONGEST_RANGE = 90, MOST_RANGES = 60, SEEDS = 300 };

static range_list random_ranges(uint64_t seed) {
    size_t count = seed % MOST_RANGES;
    size_t regions_used = 1 + seed % COUNT_OF(regions);
    range_list ranges = {0};
    for (id i = 0; i < count; i++) {
        uint64_t region = regions[next_random(&seed) % regions_used];
        uint64_t start = region + next_random(&seed) % REGION_SIZE;
        uint64_t size = next_random(&seed) % LONGEST_RANGE;
        range added = {.start = start, .end = start + size, .value = i};
        assert_true(VEC_PUSH(&ranges, added));
    }
    return ranges;
}

static id linear_scan(const range_list *ranked, uint64_t address) {
    for (size_t i = 0; i < ranked->count; i++)
        if (ranked->at[i].start <= address && address < ranked->at[i].end)
            return ranked->at[i].value;
    return NO_ID;
}

static void check_region(const range_index *index, const range_list *ranked, uint64_t region) {
    enum { BEFORE = 5, AFTER = 200 };
    for (uint64_t i = 0; i < BEFORE + REGION_SIZE + AFTER; i++) {
        uint64_t address = region - BEFORE + i;
        assert_int_equal(range_index_find(index, address), linear_scan(ranked, address));
    }
}

TEST(index_agrees_with_a_linear_scan) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        range_list ranked = random_ranges(seed);
        range_index index = {0};
        assert_true(range_index_build(&index, &ranked));
        for (size_t i = 0; i < COUNT_OF(regions); i++)
            check_region(&index, &ranked, regions[i]);
        range_index_free(&index);
        free(ranked.at);
    }
}

static uint64_t start_of(const void *item) {
    return ((const range *)item)->start;
}

static int by_start_then_value(const void *left, const void *right) {
    const range *a = left;
    const range *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->value, b->value);
}

TEST(sort_agrees_with_qsort_and_keeps_the_order_of_ties) {
    static const item_order by_start = {.item_size = sizeof(range), .key_of = start_of};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        range_list found = random_ranges(seed);
        range_list expected = random_ranges(seed);
        assert_true(sort_items(found.at, found.count, &by_start));
        VEC_SORT(&expected, by_start_then_value);
        for (size_t i = 0; i < MIN(found.count, expected.count); i++)
            assert_int_equal(found.at[i].value, expected.at[i].value);
        free(found.at);
        free(expected.at);
    }
}

RUN_TESTS(cmocka_unit_test(index_agrees_with_a_linear_scan),
          cmocka_unit_test(sort_agrees_with_qsort_and_keeps_the_order_of_ties))
