/* The sampler's repeats, against bytes written out from docs/compact-format.md. */
#include "unit.h"

#include "../../target/src/timed_repeat.h"

#include <string.h>

typedef struct {
    scfw_originals originals;
    uint8_t bytes[1024];
    size_t size;
} group;

static void add(group *open, const char *sample) {
    uint8_t *start = open->bytes + open->size;
    size_t size = strlen(sample);
    for (size_t i = 0; i < size; i++)
        start[i] = (uint8_t)sample[i];
    uint8_t *end = scfw_shorten_sample(&open->originals, start, start + size);
    open->size = (size_t)(end - open->bytes);
}

/* The tests spell bytes in octal: \340 is the head 224, and \11 a count of 9. */
static void assert_ends_in(const group *open, const char *expected) {
    size_t size = strlen(expected);
    assert_memory_equal(open->bytes + open->size - size, expected, size);
}

TEST(repeats_the_original_that_shares_most) {
    group open = {0};
    add(&open, "\1control-a");
    add(&open, "\1logging-format");
    add(&open, "\1control-z");
    assert_ends_in(&open, "format\340\11z");
    add(&open, "\1logging-for-x");
    assert_ends_in(&open, "\340\11z\341\14-x");
}

TEST(leaves_other_samples_as_they_are) {
    group open = {0};
    add(&open, "\1control-a");
    add(&open, "\4control-a");
    add(&open, "\1contrast");
    assert_ends_in(&open, "\1control-a\4control-a\1contrast");
}

TEST(repeats_only_the_first_sixteen) {
    group open = {0};
    char sample[] = "\1?-thread-stack";
    for (int round = 0; round < 2; round++) {
        for (int thread = 0; thread <= SCFW_ORIGINAL_LIMIT; thread++) {
            sample[1] = (char)('a' + thread);
            add(&open, sample);
        }
    }
    assert_ends_in(&open, "\356\17\357\17\1q-thread-stack");
}

RUN_TESTS(cmocka_unit_test(repeats_the_original_that_shares_most),
          cmocka_unit_test(leaves_other_samples_as_they_are),
          cmocka_unit_test(repeats_only_the_first_sixteen))
