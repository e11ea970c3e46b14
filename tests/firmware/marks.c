/* Makes marks in several ways, each in a recording of its own. For Cortex-M. */
#include "board_setup.h"
#include "test_clock.h"

#include "scfw_mark.h"

enum { RATE_HZ = 100, ROUNDS = 1500, ROUND_US = 1000, WORK_US = 250, SLEEP_US = 500 };
enum { TICKS_PER_US = BOARD_CLOCK_HZ / 1000000, BITS_PER_BYTE = 10 };

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xe000e010)
enum { SYSTICK_RUNS = 1 << 0 };

typedef enum { STREAMED, BUFFERED, FLIGHT } recording_mode;

typedef struct {
    recording_mode mode;
    uint32_t baud;
    unsigned items;      /* further marks in each round */
    bool has_many_names; /* those have a name each */
    bool masks_work;
    bool lacks_clock;
    bool works_in_handler;
    bool sleeps; /* for most of the rest, with SysTick stopped */
} scenario;

/* test_marks.py knows these by their places. */
static const scenario scenarios[] = {
    {.baud = 115200},
    {.baud = 115200, .items = 12},
    {.baud = 9600},
    {.baud = 115200, .lacks_clock = true},
    {.baud = 115200, .mode = BUFFERED},
    {.baud = 115200, .items = 20, .has_many_names = true},
    {.baud = 115200, .masks_work = true},
    {.baud = 115200, .mode = FLIGHT},
    {.baud = 115200, .works_in_handler = true},
    {.baud = 115200, .sleeps = true},
};

static uint32_t byte_ticks;
static uint32_t last_byte_time;

/* A UART with room for one byte. Outside a recording it is fast, which saves the test's time. */
static size_t send(const char *text, size_t size) {
    if (byte_ticks == 0) {
        board_write(text, size);
        return size;
    }
    uint32_t waited = test_clock() - last_byte_time;
    if (waited < byte_ticks)
        return 0;
    last_byte_time += waited;
    board_write(text, 1);
    return 1;
}

static const scfw_config config = {BOARD_CONFIG};
static scfw_real_time_config real_time = {.send = send, .clock_hz = BOARD_CLOCK_HZ};
static uintptr_t buffer[4096 / sizeof(uintptr_t)];
static const scfw_console_config setup =
    CONSOLE_SETUP(config, buffer, board_start_sampling, board_stop_sampling);
static scfw_console console = {.setup = &setup, .real_time = &real_time};

static void finish_printing(void) {
    while (scfw_console_step(&console) == 0) {
    }
}

static void type(const char *line) {
    for (; *line; line++)
        scfw_console_receive(&console, *line);
    scfw_console_step(&console);
}

__attribute__((noinline)) static void work(void) {
    test_spend_us(WORK_US);
}

void *soft_interrupt(void *thread_state) {
    scfw_mark("round");
    work();
    scfw_mark("rest");
    return thread_state;
}

static void sleep(void) {
    uint32_t control = SYSTICK_CONTROL;
    SYSTICK_CONTROL = control & ~(uint32_t)SYSTICK_RUNS;
    test_spend_us(SLEEP_US);
    SYSTICK_CONTROL = control;
}

static void run_round(const scenario *chosen) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    if (chosen->works_in_handler) {
        board_raise_soft_interrupt();
        return;
    }
    if (chosen->masks_work)
        test_mask_interrupts();
    scfw_mark("round");
    work();
    for (unsigned item = 0; item < chosen->items; item++)
        scfw_mark(chosen->has_many_names ? &letters[item] : "item");
    scfw_mark("rest");
    test_unmask_interrupts();
    if (chosen->sleeps)
        sleep();
}

static void run_rounds(const scenario *chosen) {
    uint32_t start = test_clock();
    for (unsigned round = 1; round <= ROUNDS; round++) {
        run_round(chosen);
        while (test_clock() - start < round * ROUND_US * TICKS_PER_US) {
            if (scfw_console_step(&console) > 0)
                test_spend_us(1);
        }
    }
}

static void run_scenario(const scenario *chosen) {
    real_time.clock = chosen->lacks_clock ? NULL : test_clock;
    real_time.clock_runs_in_sleep = chosen->sleeps;
    scfw_mark("before");
    scfw_trigger();
    if (chosen->mode == FLIGHT)
        scfw_console_watch(&console, 0, RATE_HZ, SCFW_STACKS_DEFAULT);
    else
        scfw_console_record(&console, 0, RATE_HZ, chosen->mode == STREAMED, SCFW_STACKS_DEFAULT);
    byte_ticks = BOARD_CLOCK_HZ / (chosen->baud / BITS_PER_BYTE);
    run_rounds(chosen);
    byte_ticks = 0;

    type("scfw mark typed\r");
    scfw_mark("last");
    scfw_console_stop(&console);
    scfw_mark("after");
    finish_printing();
    if (chosen->mode != STREAMED)
        scfw_console_dump(&console);
    finish_printing();
}

int main(void) {
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        run_scenario(&scenarios[i]);
    return 0;
}
