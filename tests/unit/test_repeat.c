/* The sampler's repeats, against bytes written out from docs/compact-format.md. */
#include "../../target/src/timed_repeat.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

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

static void assert_ends_in(const group *open, const char *expected) {
    size_t size = strlen(expected);
    assert_memory_equal(open->bytes + open->size - size, expected, size);
}

static void repeats_the_original_that_shares_most(void **state) {
    (void)state;
    group open = {0};
    add(&open, "\1control-a");
    add(&open, "\1logging-format");
    add(&open, "\1control-z");
    assert_ends_in(&open, "format\340\11z");
    add(&open, "\1logging-for-x");
    assert_ends_in(&open, "\340\11z\341\14-x");
}

static void leaves_other_samples_as_they_are(void **state) {
    (void)state;
    group open = {0};
    add(&open, "\1control-a");
    add(&open, "\4control-a");
    add(&open, "\1contrast");
    assert_ends_in(&open, "\1control-a\4control-a\1contrast");
}

static void repeats_only_the_first_sixteen(void **state) {
    (void)state;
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_the_original_that_shares_most),
        cmocka_unit_test(leaves_other_samples_as_they_are),
        cmocka_unit_test(repeats_only_the_first_sixteen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
