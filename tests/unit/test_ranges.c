#include "unit.h"

#include "image/ranges.h"

static id linear_scan(const range_list *ranked, uint64_t address) {
    for (size_t i = 0; i < ranked->count; i++)
        if (ranked->at[i].start <= address && address < ranked->at[i].end)
            return ranked->at[i].value;
    return NO_ID;
}

TEST(index_agrees_with_a_linear_scan) {
    static const uint64_t regions[] = {0, 0x80000000, UINT64_MAX - 2000};
    for (uint64_t seed = 0; seed < 300; seed++) {
        uint64_t random = seed;
        range_list ranked = {0};
        range_index index = {0};
        for (id i = 0; i < seed % 60; i++) {
            uint64_t start =
                regions[next_random(&random) % (1 + seed % 3)] + next_random(&random) % 1000;
            assert_true(VEC_PUSH(&ranked, ((range){start, start + next_random(&random) % 90, i})));
        }
        assert_true(range_index_build(&index, &ranked));
        for (size_t region = 0; region < COUNT_OF(regions); region++)
            for (uint64_t address = regions[region] - 5; address != regions[region] + 1200;
                 address++)
                assert_int_equal(range_index_find(&index, address), linear_scan(&ranked, address));
        range_index_free(&index);
        free(ranked.at);
    }
}

RUN_TESTS(cmocka_unit_test(index_agrees_with_a_linear_scan))
