/* Runs a workload in two preempted threads and a nested interrupt, and prints its profile. */
#include "board.h"
#include "work.h"

#include "scfw_console.h"
#include "scfw_printbuf.h"

/* The build defines PRINTBUF, or else may choose the compact format's METHOD and stream at BAUD.
 * With CONSOLE it records through the console, and so in version 2. */
#ifndef METHOD
#define METHOD SCFW_STACKS_DEFAULT
#endif
#ifndef BAUD
#define BAUD 0 /* does not stream */
#endif
#ifndef PRINTS
#define PRINTS 1 /* how often the dump is printed */
#endif
#ifndef SETTINGS
#define SETTINGS /* more fields of the scfw_config */
#endif

#ifndef SAMPLES
#define SAMPLES 300
#endif
#ifndef SAMPLES_PER_SLICE
#define SAMPLES_PER_SLICE 7 /* between thread switches; with 0 there are none */
#endif
#ifndef RATE_HZ
#define RATE_HZ 2000
#endif
#ifndef BUFFER_WORDS
#define BUFFER_WORDS 40000
#endif

enum {
    SECOND_STACK_WORDS = 512,
    BITS_PER_BYTE_SENT = 10, /* with the start and stop bits */
};

volatile unsigned result;

static uintptr_t buffer[BUFFER_WORDS];
static uintptr_t second_stack[SECOND_STACK_WORDS] __attribute__((aligned(16)));
#ifdef CONSOLE
static scfw_console console;
static scfw_sampler *const sampler = &console.sampler;
#else
static scfw_sampler plain_sampler; /* a console would not fit into the M0's RAM */
static scfw_sampler *const sampler = &plain_sampler;
#endif
static void *other_thread;
static volatile unsigned samples, running_thread, next_slice;
static volatile bool in_soft_interrupt;

/* Runs for each sample, so it also ends the recording and the threads' time slices. */
static void describe(scfw_context *context) {
    static const char *const names[] = {"first", "second"};
    context->in_interrupt |= in_soft_interrupt;
    context->thread_name = names[running_thread];
    context->thread = context->thread_name;

    unsigned count = samples + 1;
    samples = count;
    /* Stop only in the first thread, which is the one that prints. */
    if (count >= SAMPLES && running_thread == 0 && !context->in_interrupt) {
        board_stop_sampling(sampler);
    } else if (SAMPLES_PER_SLICE > 0 && samples >= next_slice && !in_soft_interrupt) {
        next_slice = samples + SAMPLES_PER_SLICE;
        board_raise_soft_interrupt();
    }
}

/* The trace reader knows a thread switch by this function. */
void *switch_threads(void *state);

__attribute__((used)) SEPARATE void *switch_threads(void *state) {
    void *next = other_thread;
    other_thread = state;
    running_thread ^= 1;
    return next;
}

/* A call through this cannot be inlined. */
static void *(*volatile scheduler)(void *) = switch_threads;

__attribute__((used)) void *soft_interrupt(void *thread_state) {
    in_soft_interrupt = true;
    /* Work until a sample has been taken in this handler. */
    unsigned first = samples;
    while (samples == first)
        interrupt_work(first);
    thread_state = scheduler(thread_state);
    in_soft_interrupt = false;
    return thread_state;
}

static void second_thread(void) {
    for (unsigned round = 0;; round++)
        second_thread_work(round);
}

static uint64_t bytes_sent;

static void write(const char *text, size_t size) {
    bytes_sent += size;
    board_write(text, size);
}

/* QEMU's UART is infinitely fast. This one has its baud rate, and sends as DMA would. */
static bool uart_is_idle(void) {
#if BAUD
    uint32_t ticks_per_byte = BOARD_CLOCK_HZ / (BAUD / BITS_PER_BYTE_SENT);
    return bytes_sent * ticks_per_byte <= sampler->ticks;
#else
    return false;
#endif
}

static const scfw_range code = {.start = code_start, .end = code_end};
static const scfw_range stacks[] = {
    {.start = second_stack, .end = second_stack + SECOND_STACK_WORDS}, BOARD_STACKS};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = write,
                                   .describe = describe,
                                   .clock_hz = BOARD_CLOCK_HZ,
                                   .thread_limit = 2,
                                   SETTINGS};

#if defined(PRINTBUF)

static void start_recording(void) {
    scfw_printbuf_init(sampler, &config, buffer, sizeof buffer);
    board_start_sampling(sampler, BOARD_CLOCK_HZ / RATE_HZ);
}

static void print_recording(void) {
    scfw_printbuf_print(sampler);
}

#elif defined(CONSOLE)

static const scfw_console_config setup = {.config = &config,
                                          .buffer = buffer,
                                          .size = sizeof buffer,
                                          .start_timer = board_start_sampling,
                                          .stop_timer = board_stop_sampling};

static void start_recording(void) {
    const bool streams = false;
    console.setup = &setup;
    scfw_console_record(&console, 0, RATE_HZ, streams, METHOD);
}

static void print_recording(void) {
    scfw_console_stop(&console);
    scfw_console_dump(&console);
}

#else

static void start_recording(void) {
    scfw_compact_init(sampler, &config, METHOD, buffer, sizeof buffer);
    board_start_sampling(sampler, BOARD_CLOCK_HZ / RATE_HZ);
}

static void print_recording(void) {
    for (int printed = 0; printed < PRINTS; printed++)
        scfw_compact_print(sampler);
}

#endif

int main(void) {
    other_thread = board_new_thread(second_stack + SECOND_STACK_WORDS, second_thread);
    start_recording();
    for (unsigned round = 0; sampler->running; round++) {
        first_thread_work(round);
        while (uart_is_idle()) {
            if (!scfw_compact_stream(sampler))
                break;
        }
    }
    print_recording();
    return 0;
}
