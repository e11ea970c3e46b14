/* The target's code, compiled for the host and fed with random stacks. Under AddressSanitizer a
 * read outside the stack, or a write outside the buffer, fails. */
#include "unit.h"

#include "base/text.h"
#include "capture/compact/compact.h"
#include "scfw_console.h"
#include "scfw_printbuf.h"

enum { WORD = sizeof(uintptr_t), STACK_WORDS = 200, CODE_BYTES = 4096, SAMPLES = 3000 };

static uint16_t code_bytes[CODE_BYTES / 2];
static const scfw_range code = {.start = code_bytes, .end = code_bytes + CODE_BYTES / 2};
static text printed;
static word_list decoded;
static uint64_t decoded_samples;
static uint64_t decoded_periods;
static uint64_t random_state = 1;

static uintptr_t random_below(uintptr_t limit) {
    return next_random(&random_state) % limit;
}

static bool one_in(uintptr_t times) {
    return random_below(times) == 0;
}

/* Even, and with room for a call before it, so that it passes for a return address. */
static uintptr_t code_address(void) {
    enum { CALL_BYTES = 4 };
    return (uintptr_t)code_bytes + CALL_BYTES + 2 * random_below((CODE_BYTES - CALL_BYTES) / 2);
}

static void keep_line(const char *line, size_t size) {
    text_append(&printed, line, size);
}

/* Keeps each snapshot's PC, and then its words as address and value. */
static bool take_batch(void *self, sample_batch batch) {
    (void)self;
    decoded_samples += batch.count;
    for (size_t i = 0; i < batch.count; i++) {
        decoded_periods += batch.samples[i].amount.weight;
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
    decoded_periods = 0;
    decoded.count = 0;
    const char *at = strstr(printed.at, COMPACT_MARKER);
    while (at) {
        at += strlen(COMPACT_MARKER);
        compact_line line;
        line_label none = {0};
        assert_true(decode_compact_line((span){at, strcspn(at, "\n")}, &line));
        assert_true(compact_take(&reader, (found_line){.line = &line, .label = &none}));
        at = strstr(at, COMPACT_MARKER);
    }
    assert_true(compact_finish(&reader));
    compact_free(&reader);
    printed.count = 0;
    uint64_t lost = doubts_lost_samples(&doubts);
    doubts_free(&doubts);
    return lost;
}

static scfw_config config_for(const scfw_range *stack) {
    return (scfw_config){
        .code = &code, .code_count = 1, .stacks = stack, .stack_count = 1, .write = keep_line};
}

/* Changes only a few words, so that a sample shares entries with the one before. */
static void change_stack(uintptr_t *stack) {
    enum { MOST_CHANGES = 5, SMALL = 9 };
    for (uintptr_t left = random_below(MOST_CHANGES + 1); left > 0; left--) {
        uintptr_t stack_address = (uintptr_t)(stack + random_below(STACK_WORDS + 1));
        uintptr_t words[] = {code_address(), stack_address, random_below(SMALL),
                             random_below(SMALL), ~random_below(SMALL)};
        uintptr_t word = words[random_below(COUNT_OF(words))];
        stack[random_below(STACK_WORDS)] = word;
    }
}

/* The host does not learn where a stack lies, and puts its top at SNAPSHOT_STACK_TOP. */
static uint64_t as_reported(uintptr_t address, const uintptr_t *top) {
    return SNAPSHOT_STACK_TOP - ((uintptr_t)top - address);
}

/* The kept words as the host should report them: depth from the top, then the value. */
static void expect_sparse(const uintptr_t *stack, size_t bottom, uintptr_t pc,
                          word_list *expected) {
    const uintptr_t *top = stack + STACK_WORDS;
    assert_true(VEC_PUSH(expected, pc));
    for (const uintptr_t *slot = stack + bottom; slot < top; slot++) {
        uintptr_t word = *slot;
        bool is_code = word >= (uintptr_t)code.start && word <= (uintptr_t)code.end;
        bool points_up = word > (uintptr_t)slot && word <= (uintptr_t)top;
        if (!is_code && !points_up)
            continue;
        assert_true(VEC_PUSH(expected, as_reported((uintptr_t)slot, top)));
        assert_true(VEC_PUSH(expected, is_code ? word : as_reported(word, top)));
    }
}

TEST(sparse_samples_decode_to_what_was_on_the_stack) {
    enum { BUFFER_SIZE = 8000 };
    uintptr_t *stack = calloc(STACK_WORDS, sizeof *stack);
    uintptr_t *buffer = malloc(BUFFER_SIZE);
    scfw_range range = {.start = stack, .end = stack + STACK_WORDS};
    scfw_config config = config_for(&range);
    scfw_sampler sampler = {0};
    word_list expected = {0};
    assert_true(scfw_compact_init(&sampler, &config, &scfw_sparse_stacks, buffer, BUFFER_SIZE));
    scfw_start(&sampler, 1, "test");
    for (int i = 0; i < SAMPLES; i++) {
        size_t bottom = random_below(STACK_WORDS + 1);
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

/* An aligned address in the stack, or a little outside it. */
static uintptr_t address_near(const uintptr_t *stack) {
    enum { MARGIN_WORDS = 8 };
    uintptr_t lowest = (uintptr_t)stack - MARGIN_WORDS * WORD;
    return lowest + random_below(STACK_WORDS + 2 * MARGIN_WORDS) * WORD;
}

typedef enum { KEEP_IN_BUFFER, STREAM_TOO_SLOWLY } buffer_use;

static void sample_corrupt_contexts(scfw_sampler *sampler, uintptr_t *stack, buffer_use use) {
    scfw_start(sampler, 1, "test");
    for (int i = 0; i < SAMPLES; i++) {
        scfw_context context = {.pc = code_address(),
                                .link = code_address() + random_below(2),
                                .sp = address_near(stack),
                                .frame = address_near(stack)};
        if (one_in(4))
            context.sp += random_below(WORD);
        change_stack(stack);
        scfw_sample(sampler, &context, 1);
        if (use == STREAM_TOO_SLOWLY && one_in(20))
            scfw_compact_stream(sampler);
    }
    scfw_stop(sampler);
}

TEST(corrupt_registers_and_full_buffers_lose_no_count) {
    const scfw_stack_method *methods[] = {&scfw_sparse_stacks, &scfw_walked_stacks};
    uintptr_t *stack = calloc(STACK_WORDS, sizeof *stack);
    scfw_range range = {.start = stack, .end = stack + STACK_WORDS};
    scfw_config config = config_for(&range);
    /* From nearly the smallest buffer. The odd step varies the alignment and the method. */
    for (size_t size = 1103; size < 3000; size += 97) {
        uintptr_t *buffer = malloc(size);
        scfw_sampler sampler = {0};
        scfw_printbuf_init(&sampler, &config, buffer, size);
        sample_corrupt_contexts(&sampler, stack, KEEP_IN_BUFFER);
        assert_true(scfw_compact_init(&sampler, &config, methods[size % 2], buffer, size));
        sample_corrupt_contexts(&sampler, stack, STREAM_TOO_SLOWLY);
        scfw_compact_print(&sampler);
        uint64_t lost = decode_printed();
        assert_int_equal(lost + decoded_samples, SAMPLES);
        free(buffer);
    }
    free(stack);
}

static void start_test_timer(scfw_sampler *sampler, uint32_t period) {
    scfw_start(sampler, period, "test");
}

enum { STALL_SAMPLES = 500 };

/* Printing now and then falls far behind, and some samples are dropped. */
static void stream_in_fits(scfw_console *console, uintptr_t *stack) {
    enum { MOST_STEPS = 200 };
    for (int i = 0; i < SAMPLES; i++) {
        scfw_context context = {.pc = code_address(), .sp = address_near(stack)};
        change_stack(stack);
        scfw_sample(&console->sampler, one_in(50) ? NULL : &context, 1);
        bool is_stalled = i / STALL_SAMPLES % 3 == 1;
        for (uintptr_t left = is_stalled ? 0 : random_below(MOST_STEPS); left > 0; left--)
            scfw_console_step(console);
    }
    scfw_console_stop(console);
}

TEST(the_console_accounts_for_every_period) {
    enum { CLOCK_HZ = 100 };
    const bool streams = true;
    uintptr_t *stack = calloc(STACK_WORDS, sizeof *stack);
    scfw_range range = {.start = stack, .end = stack + STACK_WORDS};
    scfw_config config = config_for(&range);
    config.clock_hz = CLOCK_HZ;
    /* From nearly the smallest buffer. The odd step varies the alignment and the line's length. */
    for (size_t size = 1106; size < 9000; size += 397) {
        config.line_length = (uint8_t)size;
        scfw_console_config setup = {.config = &config,
                                     .buffer = malloc(size),
                                     .size = size,
                                     .start_timer = start_test_timer,
                                     .stop_timer = scfw_stop};
        scfw_console console = {.setup = &setup};
        assert_true(scfw_console_record(&console, 0, CLOCK_HZ, streams, &scfw_sparse_stacks));
        stream_in_fits(&console, stack);
        uint64_t lost = decode_printed();
        /* The periods since the last sample are in neither count. */
        assert_in_range(lost + decoded_periods, SAMPLES - STALL_SAMPLES / 4, SAMPLES);
        free(setup.buffer);
    }
    free(stack);
}

RUN_TESTS(cmocka_unit_test(the_console_accounts_for_every_period),
          cmocka_unit_test(sparse_samples_decode_to_what_was_on_the_stack),
          cmocka_unit_test(corrupt_registers_and_full_buffers_lose_no_count))
