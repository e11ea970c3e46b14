/* Lets the port's timer interrupt before a recording and after it, and records at a rate whose
 * period is too long for SysTick's 24 bits. */
#include "board_setup.h"
#include "scfw_compact.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define SYSTICK_CURRENT REGISTER(0xe000e018)
#define MTIMECMP_HIGH REGISTER(0x2004004)
#define MTIMECMP_LOW REGISTER(0x2004000)

enum { SAMPLES = 200, OWN_RELOAD = 999, WAIT_TURNS = 5000 };

static const scfw_config config = {BOARD_CONFIG, .write = board_write};
static scfw_sampler sampler;
static uintptr_t buffer[1024];

/* Returns whether the handler has left the firmware running, and its timer as it was. */
static bool survives_interrupts(void) {
#if defined(__arm__)
    enum { SYSTICK_ON_CPU_CLOCK = 7 };
    SYSTICK_RELOAD = OWN_RELOAD;
    SYSTICK_CURRENT = 0;
    SYSTICK_CONTROL = SYSTICK_ON_CPU_CLOCK;
    for (volatile int turn = 0; turn < WAIT_TURNS; turn++) {
    }
    return SYSTICK_RELOAD == OWN_RELOAD;
#elif defined(__riscv)
    enum { MIE_MACHINE_TIMER = 1 << 7 };
    MTIMECMP_HIGH = 0;
    MTIMECMP_LOW = 1;
    __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x304" : : "r"(MIE_MACHINE_TIMER)); /* csrs mie */
    for (volatile int turn = 0; turn < WAIT_TURNS; turn++) {
    }
    return MTIMECMP_LOW == 1;
#else
    return false;
#endif
}

int main(void) {
    if (!survives_interrupts())
        return 1;
    scfw_compact_init(&sampler, &config, SCFW_STACKS_DEFAULT, buffer, sizeof buffer);
    board_start_sampling(&sampler, BOARD_CLOCK_HZ); /* 1 Hz */
    while (sampler.ticks < (uint64_t)SAMPLES * BOARD_CLOCK_HZ)
        __asm__ volatile("wfi");
    board_stop_sampling(&sampler);
    if (!survives_interrupts())
        return 1;
    scfw_compact_print(&sampler);
    return 0;
}
