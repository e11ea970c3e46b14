/* Runs the controller for ever, and lets `stackcollapse-fw record` profile it. */
#include "board.h"
#include "controller.h"
#include "scfw_console.h"

static const scfw_range code = {code_start, code_end}, stacks[] = {BOARD_STACKS};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = board_write,
                                   .clock_hz = BOARD_CLOCK_HZ};
static uintptr_t buffer[2048];
static const scfw_console_config setup = {&config, buffer, sizeof buffer, board_start_sampling,
                                          board_stop_sampling};
static scfw_console console = {.setup = &setup};

int main(void) {
    scfw_console_status(&console);
    for (;;) {
        control_step();
        for (int byte; (byte = board_read()) >= 0;)
            scfw_console_receive(&console, (char)byte);
        scfw_console_poll(&console);
    }
}
