/* Records in every way that reads code, and prints whether an instruction bus like the ESP32-C3's
 * would have allowed each read. Clang's -fsanitize-coverage=trace-loads reports them. */
#include "board.h"
#include "controller.h"
#include "scfw_console.h"

#define UNTRACED __attribute__((no_sanitize("coverage")))

enum { STEPS = 4, RATE_HZ = 1000, ALLOWED_SIZE = 4 };

static volatile bool has_read_code, has_faulted;

UNTRACED static void note_read(const void *pointer, uintptr_t size) {
    uintptr_t address = (uintptr_t)pointer;
    if (address < (uintptr_t)code_start || address >= (uintptr_t)code_end)
        return;
    has_read_code = true;
    if (size != ALLOWED_SIZE || address % ALLOWED_SIZE != 0)
        has_faulted = true;
}

#define TRACE(size)                                                                                \
    UNTRACED void __sanitizer_cov_load##size(const void *pointer) {                                \
        note_read(pointer, size);                                                                  \
    }
/* NOLINTBEGIN: the compiler has chosen these names. */
TRACE(1)
TRACE(2)
TRACE(4)
TRACE(8)
TRACE(16)
/* NOLINTEND */

/* Both ends are odd, so that the checksum's parts are not aligned. */
static const scfw_range code = {.start = code_start + 1, .end = code_end - 1};
static const scfw_range stacks[] = {BOARD_STACKS};
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = board_write,
                                   .clock_hz = BOARD_CLOCK_HZ};
static uintptr_t buffer[1024];
static const scfw_console_config setup = {.config = &config,
                                          .buffer = buffer,
                                          .size = sizeof buffer,
                                          .start_timer = board_start_sampling,
                                          .stop_timer = board_stop_sampling};
static scfw_console console = {.setup = &setup};
static scfw_sampler sampler;

static void work(void) {
    for (int step = 0; step < STEPS; step++)
        control_step();
}

int main(void) {
    scfw_compact_init(&sampler, &config, SCFW_STACKS_DEFAULT, buffer, sizeof buffer);
    board_start_sampling(&sampler, BOARD_CLOCK_HZ / RATE_HZ);
    work();
    board_stop_sampling(&sampler);
    scfw_compact_print(&sampler);

    const bool streams = true;
    scfw_console_record(&console, 0, RATE_HZ, streams, SCFW_STACKS_DEFAULT);
    work();
    scfw_console_stop(&console);

    static const char verdict[] = "every read of code was an aligned word\n";
    if (has_read_code && !has_faulted)
        board_write(verdict, sizeof verdict - 1);
    return 0;
}
