/* Profiles the controller once, and prints the dump in Zephyr's format. */
#include "board.h"
#include "controller.h"
#include "scfw_printbuf.h"

/* The tests override these two. */
#ifndef STEPS
#define STEPS 150
#endif
#ifndef BUFFER_WORDS
#define BUFFER_WORDS (STEPS * 60) /* enough for the samples of each step */
#endif

enum { SAMPLES_PER_SECOND = 1000 };

static const scfw_range code = {.start = code_start, .end = code_end};
static const scfw_range stacks[] = {BOARD_STACKS};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = board_write};
static scfw_sampler sampler;
uintptr_t profile_buffer[BUFFER_WORDS]; /* not static, so that a debugger finds it by name */

int main(void) {
    scfw_printbuf_init(&sampler, &config, profile_buffer, sizeof profile_buffer);
    board_start_sampling(&sampler, BOARD_CLOCK_HZ / SAMPLES_PER_SECOND);
    for (int step = 0; step < STEPS; step++)
        control_step();
    board_stop_sampling(&sampler);
    scfw_printbuf_print(&sampler);
    return 0;
}
