/* Runs a workload in two preempted threads and a nested interrupt, and prints its profile. */
#include "board.h"
#include "work.h"

#include "scfw_printbuf.h"

#ifndef SAMPLES
#define SAMPLES 300
#endif
#ifndef RATE_HZ
#define RATE_HZ 4000
#endif
#ifndef BUFFER_WORDS
#define BUFFER_WORDS (SAMPLES * 30)
#endif

enum { SAMPLES_PER_SLICE = 7, SECOND_STACK_WORDS = 512 };

volatile unsigned result;

static uintptr_t buffer[BUFFER_WORDS];
static uintptr_t second_stack[SECOND_STACK_WORDS] __attribute__((aligned(16)));
static scfw_sampler sampler;
static void *other_thread;
static volatile unsigned samples, running_thread, next_slice;
static volatile bool in_soft_interrupt;

static void describe(scfw_context *context) {
    static const char *const names[] = {"first", "second"};
    context->in_interrupt |= in_soft_interrupt;
    context->thread = context->thread_name = names[running_thread];
    if (++samples >= next_slice && !in_soft_interrupt) {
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

static void *(*volatile scheduler)(void *) = switch_threads;

__attribute__((used)) void *soft_interrupt(void *thread_state) {
    in_soft_interrupt = true;
    interrupt_work(samples);
    thread_state = scheduler(thread_state);
    in_soft_interrupt = false;
    return thread_state;
}

static void second_thread(void) {
    for (unsigned round = 0;; round++)
        second_thread_work(round);
}

static const scfw_range code = {code_start, code_end};
static const scfw_range stacks[] = {{second_stack, second_stack + SECOND_STACK_WORDS},
                                    BOARD_STACKS};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = board_write,
                                   .describe = describe,
                                   .clock_hz = BOARD_CLOCK_HZ,
                                   .thread_limit = 2};

int main(void) {
    other_thread = board_new_thread(second_stack + SECOND_STACK_WORDS, second_thread);
    scfw_printbuf_init(&sampler, &config, buffer, sizeof buffer);
    board_start_sampling(&sampler, BOARD_CLOCK_HZ / RATE_HZ);
    for (unsigned round = 0; samples < SAMPLES; round++)
        first_thread_work(round);
    board_stop_sampling(&sampler);
    scfw_printbuf_print(&sampler);
    return 0;
}
