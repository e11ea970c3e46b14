/* The real-time console's steps, slices and replies, on a simulated clock and UART. */
#include "unit.h"

#include "base/text.h"
#include "scfw_console.h"

/* The clock and the timer both count microseconds. */
enum { TICKS_PER_SECOND = 1000000, PERIOD = 10000, BYTE_TIME = 87, SEND_TIME = 5 };
enum { SWITCH_TIME = 100 }; /* the default of switch_us */

static uint32_t now;
static uint32_t wire_is_free_at;
static uint32_t sample_is_due_at;
static text printed;
static uint16_t code_bytes[2048];
static uintptr_t stack[32];
static uintptr_t buffer[1024];

static uint32_t read_clock(void) {
    return now;
}

/* A polled UART: one byte is on the wire, and one more may wait for it. */
static size_t send_byte(const char *bytes, size_t size) {
    (void)size;
    if ((int32_t)(wire_is_free_at - now) < 0)
        wire_is_free_at = now;
    if (wire_is_free_at - now > BYTE_TIME)
        now = wire_is_free_at - BYTE_TIME;
    wire_is_free_at += BYTE_TIME;
    now += SEND_TIME;
    text_append(&printed, bytes, 1);
    return 1;
}

static void start_timer(scfw_sampler *sampler, uint32_t period) {
    scfw_start(sampler, period, "test");
    sample_is_due_at = now + period;
}

static const scfw_range code = {.start = code_bytes, .end = code_bytes + COUNT_OF(code_bytes)};
static const scfw_range stacks = {.start = stack, .end = stack + COUNT_OF(stack)};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = &stacks,
                                   .stack_count = 1,
                                   .clock_hz = TICKS_PER_SECOND};
static const scfw_real_time_config real_time = {
    .send = send_byte, .clock = read_clock, .clock_hz = TICKS_PER_SECOND};
static const scfw_console_config setup = {.config = &config,
                                          .buffer = buffer,
                                          .size = sizeof buffer,
                                          .start_timer = start_timer,
                                          .stop_timer = scfw_stop};

/* The clock is about to wrap. */
static scfw_console new_console(void) {
    now = UINT32_MAX - TICKS_PER_SECOND;
    wire_is_free_at = now;
    printed.count = 0;
    return (scfw_console){.setup = &setup, .real_time = &real_time};
}

static void type(scfw_console *console, const char *line) {
    for (const char *next = line; *next; next++)
        scfw_console_receive(console, *next);
}

static void let_time_pass(scfw_console *console, uint32_t ticks) {
    now += ticks;
    while (console->sampler.running && (int32_t)(now - sample_is_due_at) >= 0) {
        scfw_context context = {.pc = (uintptr_t)code_bytes, .sp = (uintptr_t)stack};
        scfw_sample(&console->sampler, &context, PERIOD);
        sample_is_due_at += PERIOD;
    }
}

/* Returns how many steps it took. */
static unsigned step_to_the_end(scfw_console *console) {
    unsigned steps = 0;
    for (;;) {
        uint32_t wait = scfw_console_step(console);
        if (wait == SCFW_UNTIL_COMMAND)
            return steps;
        let_time_pass(console, wait);
        steps++;
    }
}

static bool ends_with(const char *ending) {
    size_t size = strlen(ending);
    return printed.count >= size && memcmp(printed.at + printed.count - size, ending, size) == 0;
}

TEST(commands_leave_their_replies_to_the_steps) {
    scfw_console console = new_console();
    type(&console, "help\r\nscfwx status\r\n  scfw status\r\n");
    assert_int_equal(printed.count, 0);
    step_to_the_end(&console);
    type(&console, "scfw dump\n");
    step_to_the_end(&console);
    type(&console, "scfw record 100 100\n");
    step_to_the_end(&console);
    assert_string_equal(printed.at, "scfw: ready\n"
                                    "scfw: error: nothing recorded; use scfw record\n"
                                    "scfw: recording\n"
                                    "scfw: done\n");
}

TEST(a_stop_during_a_dump_is_answered_after_it) {
    scfw_console console = new_console();
    type(&console, "scfw record 100 100\n");
    step_to_the_end(&console);
    assert_true(scfw_console_dump(&console));
    assert_false(scfw_console_dump(&console));
    scfw_console_stop(&console);
    step_to_the_end(&console);
    assert_true(ends_with("\nscfw: dumped\nscfw: done\n"));
}

TEST(there_are_no_slices_while_the_steps_get_time) {
    scfw_console console = new_console();
    type(&console, "scfw stream 5000 100\n");
    while (!ends_with("scfw: done\n")) {
        assert_int_not_equal(scfw_console_until_slice(&console), 0);
        let_time_pass(&console, scfw_console_step(&console));
    }
    assert_int_equal(scfw_console_until_slice(&console), SCFW_UNTIL_COMMAND);
}

TEST(slices_alone_finish_a_recording_within_their_budget) {
    scfw_console console = new_console();
    uint32_t start = now;
    uint32_t taken = 0;
    unsigned slices = 0;
    unsigned waiting_slices = 0;
    type(&console, "scfw stream 5000 100\n");
    for (;;) {
        uint32_t wait = scfw_console_until_slice(&console);
        if (wait == SCFW_UNTIL_COMMAND)
            break;
        let_time_pass(&console, wait);
        if (wait > 0)
            continue;
        uint32_t slice_start = now;
        scfw_console_slice(&console);
        uint32_t length = now - slice_start;
        assert_in_range(length, 0, BYTE_TIME + 2 * SEND_TIME);
        taken += length + SWITCH_TIME;
        slices++;
        if (length >= BYTE_TIME)
            waiting_slices++;
    }
    assert_true(ends_with("scfw: done\n"));
    assert_in_range(1000ULL * taken / (now - start), 15, 25);
    assert_in_range(waiting_slices, 1, slices / 10);
}

static unsigned steps_of_a_recording(scfw_console *console) {
    type(console, "scfw stream 10 100\n");
    return step_to_the_end(console);
}

TEST(the_checksum_is_computed_once_unless_the_buffer_was_overwritten) {
    enum { CHECKSUM_STEPS = sizeof code_bytes / 16, OTHER_STEPS = 20 };
    scfw_console console = new_console();
    unsigned first = steps_of_a_recording(&console);
    unsigned second = steps_of_a_recording(&console);
    memset(buffer, 0x55, sizeof buffer);
    unsigned third = steps_of_a_recording(&console);
    assert_true(first >= second + CHECKSUM_STEPS - OTHER_STEPS);
    assert_in_range(third, first - OTHER_STEPS, first + OTHER_STEPS);
}

/* The least and the most of many periods that the sampler asks for. */
static void draw_periods(uint32_t period, uint32_t *least, uint32_t *most) {
    scfw_console console = new_console();
    type(&console, "scfw record 0 100\n");
    scfw_console_step(&console);
    scfw_start(&console.sampler, period, "test");
    *least = UINT32_MAX;
    *most = 0;
    for (int i = 0; i < 1000; i++) {
        uint32_t ticks = scfw_next_period(&console.sampler);
        scfw_context context = {.pc = (uintptr_t)code_bytes, .sp = (uintptr_t)stack};
        scfw_sample(&console.sampler, &context, ticks);
        *least = MIN(*least, ticks);
        *most = MAX(*most, ticks);
    }
}

TEST(the_dither_spans_a_whole_period_if_the_timer_has_room) {
    uint32_t least;
    uint32_t most;
    draw_periods(10000, &least, &most);
    assert_in_range(least, 5000, 5100);
    assert_in_range(most, 14900, 15000);
    draw_periods(50000, &least, &most);
    assert_in_range(most, 50001, UINT16_MAX);
}

RUN_TESTS(cmocka_unit_test(the_dither_spans_a_whole_period_if_the_timer_has_room),
          cmocka_unit_test(commands_leave_their_replies_to_the_steps),
          cmocka_unit_test(a_stop_during_a_dump_is_answered_after_it),
          cmocka_unit_test(there_are_no_slices_while_the_steps_get_time),
          cmocka_unit_test(slices_alone_finish_a_recording_within_their_budget),
          cmocka_unit_test(the_checksum_is_computed_once_unless_the_buffer_was_overwritten))
