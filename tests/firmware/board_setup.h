/* The set-up that most test firmwares share: all the code, and the board's own stacks. */
#ifndef SCFW_TESTS_BOARD_SETUP_H
#define SCFW_TESTS_BOARD_SETUP_H

#include "board.h"

static const scfw_range board_code = {.start = code_start, .end = code_end};
static const scfw_range board_stacks[] = {BOARD_STACKS};

/* The first fields of an scfw_config. */
#define BOARD_CONFIG                                                                               \
    .code = &board_code, .code_count = 1, .stacks = board_stacks,                                  \
    .stack_count = sizeof board_stacks / sizeof *board_stacks, .clock_hz = BOARD_CLOCK_HZ

/* An scfw_console_config. `words` is an array. */
#define CONSOLE_SETUP(sampler_config, words, start, stop)                                          \
    {                                                                                              \
        .config = &(sampler_config), .buffer = (words), .size = sizeof(words),                     \
        .start_timer = (start), .stop_timer = (stop)                                               \
    }

#endif
