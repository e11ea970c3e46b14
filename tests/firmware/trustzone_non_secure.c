/* The non-secure image. It records itself in each way, and then lets the secure image record. */
#include "scfw_console.h"
#include "scfw_printbuf.h"
#include "trustzone.h"

#define FUNCTION __attribute__((noinline)) static void

static scfw_sampler sampler;
static uintptr_t buffer[16384];
static const scfw_console_config setup =
    CONSOLE_SETUP(config, buffer, board_start_sampling, board_stop_sampling);
static scfw_console console = {.setup = &setup};

FUNCTION own_work(unsigned units) {
    work(units);
}

/* Each caller ends with a store, since a tail call would leave it out of the stack. */
FUNCTION encrypt(void) {
    secure_work(30);
    work_result = 0;
}

/* Its frame holds the return addresses that were left there before. */
FUNCTION sign(void) {
    volatile unsigned digest[16];
    digest[0] = 0;
    secure_work(20);
    work_result = digest[0];
}

FUNCTION send_message(void) {
    encrypt();
    work_result = 0;
}

FUNCTION run_rounds(void) {
    for (int round = 0; round < ROUNDS; round++) {
        own_work(35);
        secure_work_in_handler();
        send_message();
        sign();
    }
}

static void sample_rounds(void) {
    board_start_sampling(&sampler, BOARD_CLOCK_HZ / RATE_HZ);
    run_rounds();
    board_stop_sampling(&sampler);
}

int main(void) {
    scfw_compact_init(&sampler, &config, SCFW_STACKS_DEFAULT, buffer, sizeof buffer);
    sample_rounds();
    scfw_compact_print(&sampler);

    const bool streams = false;
    scfw_console_record(&console, 0, RATE_HZ, streams, SCFW_STACKS_DEFAULT);
    run_rounds();
    scfw_console_stop(&console);
    scfw_console_dump(&console);

    scfw_printbuf_init(&sampler, &config, buffer, sizeof buffer);
    sample_rounds();
    scfw_printbuf_print(&sampler);

    secure_profile(own_work);
    return 0;
}
