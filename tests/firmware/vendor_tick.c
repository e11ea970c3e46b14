/* A firmware with a 1 kHz tick of its own on the sampler's timer, as STM32Cube's HAL has. Work
 * starts on each tick and ends before the next, so samples on the ticks would never see it.
 *
 * It records twice, and prints how far its tick count has ever been from the true time. */
#include "board_setup.h"
#include "test_clock.h"

#include "scfw_console.h"
#include "scfw_cortex_m.h"
#include "scfw_riscv.h"

#ifndef RATE_HZ
#define RATE_HZ 1000
#endif
#ifndef DURATION_MS
#define DURATION_MS 1000
#endif
#ifndef MASKED_US
#define MASKED_US 0 /* in each tick, after the work */
#endif

#define REGISTER(address) (*(volatile uint32_t *)(address))
enum { TICK_HZ = 1000, TICK = BOARD_CLOCK_HZ / TICK_HZ, US_PER_TICK = 1000, WORK_US = 300 };
enum { UNRECORDED_TICKS = 20, SHORT_RECORDING_MS = 7, PAUSE_TURNS = 60 };

static volatile uint32_t tick_count;
static uint32_t start_time;
static uint32_t largest_error; /* in ticks */

#ifdef __arm__

#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define SYSTICK_CURRENT REGISTER(0xe000e018)
#define VECTOR_TABLE REGISTER(0xe000ed08)
enum { SYSTICK_ON_CPU_CLOCK = 7, SYSTICK_VECTOR = 15, TABLE_ALIGNMENT = 256 };

void count_tick(void) {
    tick_count++;
}

SCFW_SHARED_SYSTICK_HANDLER(systick_handler, count_tick)

static void start_tick(void) {
    static void (*volatile vectors[SYSTICK_VECTOR + 1])(void)
        __attribute__((aligned(TABLE_ALIGNMENT)));
    vectors[SYSTICK_VECTOR] = systick_handler;
    VECTOR_TABLE = (uintptr_t)vectors;
    SYSTICK_RELOAD = TICK - 1;
    SYSTICK_CURRENT = 0;
    SYSTICK_CONTROL = SYSTICK_ON_CPU_CLOCK;
}

#define START_SAMPLING scfw_shared_systick_start
#define STOP_SAMPLING scfw_shared_systick_stop

#else

/* The run is too short for the high half to change. */
#define MTIMECMP_LOW REGISTER(0x2004000)
#define MTIMECMP_HIGH REGISTER(0x2004004)

static void count_tick(void) {
    MTIMECMP_LOW += TICK;
    tick_count++;
}

static void start_tick(void) {
#ifdef __riscv
    enum { MIE_MACHINE_TIMER = 1 << 7 };
    MTIMECMP_HIGH = 0;
    MTIMECMP_LOW = test_clock() + TICK;
    scfw_riscv_share_timer(count_tick);
    __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x304" : : "r"(MIE_MACHINE_TIMER)); /* csrs mie */
#else
    (void)count_tick;
#endif
}

#define START_SAMPLING board_start_sampling
#define STOP_SAMPLING board_stop_sampling

#endif

/* Inlined, so that its time belongs to its caller. QEMU is slow to read a clock, hence the pause.
 */
__attribute__((always_inline)) static inline void spend(uint32_t microseconds) {
    uint32_t start = test_clock();
    while (test_clock() - start < microseconds * (TICK / US_PER_TICK)) {
        for (int turn = 0; turn < PAUSE_TURNS; turn++)
            __asm__ volatile("nop");
    }
}

__attribute__((noinline)) static void work(void) {
    spend(WORK_US);
}

__attribute__((noinline)) static void masked_section(void) {
    test_mask_interrupts();
    spend(MASKED_US);
    test_unmask_interrupts();
}

__attribute__((noinline)) static void wait_for_tick(void) {
    uint32_t count = tick_count;
    while (tick_count == count) {
    }
}

static void run_one_tick(void) {
    wait_for_tick();
    test_mask_interrupts();
    uint32_t true_count = (test_clock() - start_time) / TICK;
    uint32_t error = true_count > tick_count ? true_count - tick_count : tick_count - true_count;
    test_unmask_interrupts();
    if (error > largest_error)
        largest_error = error;
    work();
    if (MASKED_US > 0)
        masked_section();
}

static void run_unrecorded(void) {
    for (int tick = 0; tick < UNRECORDED_TICKS; tick++)
        run_one_tick();
}

static const scfw_config config = {BOARD_CONFIG, .write = board_write};
static uintptr_t buffer[8192];
static const scfw_console_config setup =
    CONSOLE_SETUP(config, buffer, START_SAMPLING, STOP_SAMPLING);
static scfw_console console = {.setup = &setup};

static void record(uint32_t milliseconds) {
    const bool streams = false;
    scfw_console_record(&console, milliseconds, RATE_HZ, streams, SCFW_STACKS_DEFAULT);
    while (console.sampler.running)
        run_one_tick();
    scfw_console_stop(&console);
}

int main(void) {
    start_time = test_clock();
    start_tick();
    run_unrecorded();
    record(SHORT_RECORDING_MS);
    record(DURATION_MS);
    run_unrecorded();
    scfw_console_dump(&console);

    char line[] = "the tick count was off by ?\n";
    line[sizeof line - sizeof "?\n"] = (char)(largest_error > 9 ? '+' : '0' + largest_error);
    board_write(line, sizeof line - 1);
    return 0;
}
