/* Profiles the controller once, and prints the dump in Zephyr's format. */
#include "board.h"
#include "controller.h"
#include "scfw_printbuf.h"

#ifndef BUFFER_WORDS
#define BUFFER_WORDS (STEPS * 60)
#endif
#ifndef STEPS
#define STEPS 150
#endif

static const scfw_range code = {code_start, code_end}, stacks[] = {BOARD_STACKS};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = board_write};
static scfw_sampler sampler;
uintptr_t profile_buffer[BUFFER_WORDS];

int main(void) {
    scfw_printbuf_init(&sampler, &config, profile_buffer, sizeof profile_buffer);
    board_start_sampling(&sampler, BOARD_CLOCK_HZ / 1000);
    for (int step = 0; step < STEPS; step++)
        control_step();
    board_stop_sampling(&sampler);
    scfw_printbuf_print(&sampler);
    return 0;
}
