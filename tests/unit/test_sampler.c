/* The target's code, compiled for the host and fed with random stacks. Under AddressSanitizer a
 * read outside the stack, or a write outside the buffer, fails. */
#include "unit.h"

#include "base/text.h"
#include "capture/compact/compact.h"
#include "scfw_compact.h"
#include "scfw_printbuf.h"

enum { STACK_WORDS = 200, CODE_BYTES = 4096, SAMPLES = 3000 };

static uint16_t code_bytes[CODE_BYTES / 2];
static const scfw_range code = {code_bytes, code_bytes + CODE_BYTES / 2};
static text printed;
static word_list decoded;
static uint64_t decoded_samples;
static uint64_t random_state = 1;

static uintptr_t below(uintptr_t limit) {
    return next_random(&random_state) % limit;
}

static uintptr_t code_address(void) {
    return (uintptr_t)code_bytes + 4 + 2 * below(CODE_BYTES / 2 - 2);
}

static void keep_line(const char *line, size_t size) {
    text_append(&printed, line, size);
}

/* Keeps each snapshot's PC, and then its words as address and value. */
static bool take_batch(void *self, sample_batch batch) {
    (void)self;
    decoded_samples += batch.count;
    for (size_t i = 0; i < batch.count; i++) {
        const stack_snapshot *snapshot = batch.samples[i].snapshot;
        if (!snapshot)
            continue;
        assert_true(VEC_PUSH(&decoded, snapshot->registers.pc));
        for (size_t word = 0; word < snapshot->word_count; word++) {
            assert_true(VEC_PUSH(&decoded, snapshot->words[word].address));
            assert_true(VEC_PUSH(&decoded, snapshot->words[word].value));
        }
    }
    return true;
}

/* Returns how many samples the recording says were lost. */
static uint64_t decode_printed(void) {
    diag log = {0};
    doubt_list doubts = {0};
    sample_sink sink = {.take = take_batch};
    reader_input input = {.file = "test", .log = &log, .sink = &sink, .doubts = &doubts};
    compact_reader reader = {.input = &input};
    decoded_samples = 0;
    decoded.count = 0;
    for (const char *at = printed.at; (at = strstr(at, COMPACT_MARKER));) {
        at += strlen(COMPACT_MARKER);
        assert_true(compact_take(&reader, (span){at, strcspn(at, "\n")}, 1));
    }
    assert_true(compact_finish(&reader));
    compact_free(&reader);
    printed.count = 0;
    uint64_t lost = doubts_lost_samples(&doubts);
    doubts_free(&doubts);
    return lost;
}

static void change_stack(uintptr_t *stack) {
    for (uintptr_t changes = below(6); changes; changes--) {
        uintptr_t words[] = {code_address(), (uintptr_t)(stack + below(STACK_WORDS + 1)), below(9),
                             below(9), ~below(9)};
        stack[below(STACK_WORDS)] = words[below(COUNT_OF(words))];
    }
}

/* The kept words as the host should report them: depth from the top, then the value. */
static void expect_sparse(const uintptr_t *stack, size_t bottom, uintptr_t pc,
                          word_list *expected) {
    const uintptr_t *top = stack + STACK_WORDS;
    assert_true(VEC_PUSH(expected, pc));
    for (const uintptr_t *slot = stack + bottom; slot < top; slot++) {
        bool is_code = *slot - (uintptr_t)code_bytes <= CODE_BYTES;
        if (!is_code && (*slot <= (uintptr_t)slot || *slot > (uintptr_t)top))
            continue;
        assert_true(VEC_PUSH(expected, SNAPSHOT_STACK_TOP - ((uintptr_t)top - (uintptr_t)slot)));
        assert_true(
            VEC_PUSH(expected, is_code ? *slot : SNAPSHOT_STACK_TOP - ((uintptr_t)top - *slot)));
    }
}

TEST(sparse_samples_decode_to_what_was_on_the_stack) {
    uintptr_t *stack = calloc(STACK_WORDS, sizeof *stack), *buffer = malloc(8000);
    scfw_range range = {stack, stack + STACK_WORDS};
    scfw_config config = {&code, &range, 1, 1, .write = keep_line};
    scfw_sampler sampler = {0};
    word_list expected = {0};
    assert_true(scfw_compact_init(&sampler, &config, &scfw_sparse_stacks, buffer, 8000));
    scfw_start(&sampler, 1, "test");
    for (int i = 0; i < SAMPLES; i++) {
        size_t bottom = below(STACK_WORDS + 1);
        scfw_context context = {.pc = code_address(), .sp = (uintptr_t)(stack + bottom)};
        change_stack(stack);
        expect_sparse(stack, bottom, context.pc, &expected);
        scfw_sample(&sampler, &context, 1);
        while (scfw_compact_stream(&sampler)) {
        }
    }
    scfw_stop(&sampler);
    scfw_compact_print(&sampler);
    assert_int_equal(decode_printed(), 0);

    assert_int_equal(decoded_samples, SAMPLES);
    assert_int_equal(decoded.count, expected.count);
    assert_memory_equal(decoded.at, expected.at, expected.count * sizeof *expected.at);
    free(expected.at);
    free(buffer);
    free(stack);
}

static void sample_corrupt_contexts(scfw_sampler *sampler, uintptr_t *stack, bool streams) {
    scfw_start(sampler, 1, "test");
    for (int i = 0; i < SAMPLES; i++) {
        uintptr_t near = (uintptr_t)stack - 64, reach = STACK_WORDS * sizeof *stack + 128;
        scfw_context context = {.pc = code_address(),
                                .link = code_address() + below(2),
                                .sp = near + (below(reach) & ~below(2) * 8),
                                .frame = near + below(reach / 8) * 8};
        if (below(4))
            context.sp = near + below(reach / 8) * 8;
        change_stack(stack);
        scfw_sample(sampler, &context, 1);
        if (streams && !below(20))
            scfw_compact_stream(sampler);
    }
    scfw_stop(sampler);
}

TEST(corrupt_registers_and_full_buffers_lose_no_count) {
    const scfw_stack_method *methods[] = {&scfw_sparse_stacks, &scfw_walked_stacks};
    uintptr_t *stack = calloc(STACK_WORDS, sizeof *stack);
    scfw_range range = {stack, stack + STACK_WORDS};
    scfw_config config = {&code, &range, 1, 1, .write = keep_line};
    for (size_t size = 1200; size < 3000; size += 97) {
        uintptr_t *buffer = malloc(size);
        scfw_sampler sampler = {0};
        scfw_printbuf_init(&sampler, &config, buffer, size);
        sample_corrupt_contexts(&sampler, stack, false);
        assert_true(scfw_compact_init(&sampler, &config, methods[size % 2], buffer, size));
        sample_corrupt_contexts(&sampler, stack, true);
        scfw_compact_print(&sampler);
        uint64_t lost = decode_printed();
        assert_int_equal(lost + decoded_samples, SAMPLES);
        free(buffer);
    }
    free(stack);
}

RUN_TESTS(cmocka_unit_test(sparse_samples_decode_to_what_was_on_the_stack),
          cmocka_unit_test(corrupt_registers_and_full_buffers_lose_no_count))
