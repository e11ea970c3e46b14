/* Runs the controller for ever, and lets `stackcollapse-fw record` profile it. */
#include "board.h"
#include "controller.h"
#include "scfw_console.h"
#include "scfw_mark.h" /* gives the console `scfw mark`, `watch` and `trigger` */

static const scfw_range code = {.start = code_start, .end = code_end};
static const scfw_range stacks[] = {BOARD_STACKS};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = board_write,
                                   .clock_hz = BOARD_CLOCK_HZ};
static uintptr_t buffer[2048];
static const scfw_console_config setup = {.config = &config,
                                          .buffer = buffer,
                                          .size = sizeof buffer,
                                          .start_timer = board_start_sampling,
                                          .stop_timer = board_stop_sampling};
static scfw_console console = {.setup = &setup};

static void pass_on_input(void) {
    for (;;) {
        int byte = board_read();
        if (byte < 0)
            return;
        scfw_console_receive(&console, (char)byte);
    }
}

int main(void) {
    scfw_console_status(&console); /* tells a waiting `record` of the boot */
    for (;;) {
        control_step();
        pass_on_input();
        scfw_console_poll(&console);
    }
}
