/* Profiles deep_work.c while another interrupt, of a lower priority than the sampler's, comes very
 * often. It prints the longest that this interrupt had to wait, in ticks of the board's clock. */
#include "board_setup.h"
#include "test_clock.h"
#include "work.h"
#include "yardstick_mps2.h"

#include "scfw_console.h"
#include "scfw_riscv.h"

#if defined(__arm__) || defined(__riscv)

enum {
    DURATION_MS = 80,
    RATE_HZ = 500,
    /* About 200 instructions: a wait is measured that much too short at most. */
    PAUSE_TICKS = BOARD_CLOCK_HZ / 80000,
};

volatile unsigned result;

static uint32_t due_time;
static volatile uint32_t longest_wait;

static void set_alarm(void);

static void on_alarm(void) {
    uint32_t wait = test_clock() - due_time;
    /* The alarm's own clock may run a tick ahead, which makes the difference negative. */
    if ((int32_t)wait > (int32_t)longest_wait)
        longest_wait = wait;
    due_time = test_clock() + PAUSE_TICKS;
    set_alarm();
}

#ifdef __arm__

#define NVIC_ENABLE (*(volatile uint32_t *)0xe000e100)
#define NVIC_PRIORITY ((volatile uint8_t *)0xe000e400)
#define ALLOW_INTERRUPTS NULL /* the default */

enum { BELOW_SYSTICK = 0x80 };

/* The linker puts these right after the board's 16 vectors. */
__attribute__((section(".vectors"), used)) static void (*const interrupt_vectors[])(void) = {
    [MPS2_TIMER0_INTERRUPT] = on_alarm,
};

static void set_alarm(void) {
    MPS2_TIMER0->interrupt_clear = 1;
    MPS2_TIMER0->reload = UINT32_MAX;
    MPS2_TIMER0->value = PAUSE_TICKS;
    MPS2_TIMER0->control = MPS2_TIMER_RUNS | MPS2_TIMER_INTERRUPTS;
}

static void enable_alarm(void) {
    NVIC_PRIORITY[MPS2_TIMER0_INTERRUPT] = BELOW_SYSTICK;
    NVIC_ENABLE = 1U << MPS2_TIMER0_INTERRUPT;
}

#else

#define ALLOW_INTERRUPTS scfw_riscv_allow_interrupts
#define REGISTER(address) (*(volatile uint32_t *)(address))

/* The "goldfish" RTC, which counts nanoseconds. Reading the low half latches the high one. */
#define RTC(offset) REGISTER(0x101000 + (offset))
enum { TIME_LOW = 0, TIME_HIGH = 4, ALARM_LOW = 8, ALARM_HIGH = 12, ENABLE = 16, CLEAR = 28 };
enum { RTC_INTERRUPT = 11, NS_PER_TICK = 1000000000 / BOARD_CLOCK_HZ };

/* The PLIC, for hart 0 in machine mode. */
#define PLIC_PRIORITY REGISTER(0xc000000 + 4 * RTC_INTERRUPT)
#define PLIC_ENABLE REGISTER(0xc002000)
#define PLIC_CLAIM REGISTER(0xc200004)
enum { MIE_EXTERNAL = 1 << 11 };

static void set_alarm(void) {
    uint64_t time = RTC(TIME_LOW);
    time += (uint64_t)RTC(TIME_HIGH) << 32;
    time += PAUSE_TICKS * NS_PER_TICK;
    RTC(CLEAR) = 1;
    RTC(ALARM_HIGH) = (uint32_t)(time >> 32);
    RTC(ALARM_LOW) = (uint32_t)time;
}

__attribute__((interrupt("machine"))) void external_interrupt_handler(void) {
    uint32_t number = PLIC_CLAIM;
    on_alarm();
    PLIC_CLAIM = number;
}

static void enable_alarm(void) {
    RTC(ENABLE) = 1;
    PLIC_PRIORITY = 1;
    PLIC_ENABLE = 1U << RTC_INTERRUPT;
    __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x304" : : "r"(MIE_EXTERNAL)); /* csrs mie, %0 */
}

#endif

static const scfw_config config = {BOARD_CONFIG, .write = board_write};
static const scfw_real_time_config real_time = {.allow_interrupts = ALLOW_INTERRUPTS};
static uintptr_t buffer[16384];
static const scfw_console_config setup =
    CONSOLE_SETUP(config, buffer, board_start_sampling, board_stop_sampling);
static scfw_console console = {.setup = &setup, .real_time = &real_time};

static void print_longest_wait(uint32_t ticks) {
    char line[] = "longest wait: 000000\n";
    for (char *digit = &line[sizeof line - 3]; ticks > 0; digit--) {
        *digit = (char)('0' + ticks % 10);
        ticks /= 10;
    }
    board_write(line, sizeof line - 1);
}

int main(void) {
    const bool streams = false;
    scfw_console_record(&console, DURATION_MS, RATE_HZ, streams, SCFW_STACKS_DEFAULT);
    due_time = test_clock() + PAUSE_TICKS;
    set_alarm();
    enable_alarm();
    for (unsigned round = 0; console.sampler.running; round++)
        first_thread_work(round);
    test_mask_interrupts();
    print_longest_wait(longest_wait);
    scfw_console_stop(&console);
    scfw_console_dump(&console);
    return 0;
}

#endif
