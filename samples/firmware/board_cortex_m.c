/* QEMU's micro:bit and MPS2 machines. The build defines BOARD_UART, the UART's address. */
#include "board.h"
#include "scfw_cortex_m.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART(offset) REGISTER(BOARD_UART + (offset))

#if __ARM_ARCH == 6
static void start_uart(void) {
    UART(0x500) = 4;
    UART(0x000) = UART(0x008) = 1;
    REGISTER(0x40008000) = 1; /* QEMU delivers input only while TIMER0 runs */
}

void board_write(const char *text, size_t size) {
    while (size--) {
        UART(0x11c) = 0;
        UART(0x51c) = (uint8_t)*text++;
        while (!UART(0x11c)) {
        }
    }
}

int board_read(void) {
    if (!UART(0x108))
        return -1;
    UART(0x108) = 0;
    return (int)UART(0x518);
}
#else
static void start_uart(void) {
    UART(0x10) = 16;
    UART(0x08) = 3;
    (void)UART(0); /* QEMU delivers no input before one read */
}

void board_write(const char *text, size_t size) {
    while (size--) {
        while (UART(4) & 1) {
        }
        UART(0) = (uint8_t)*text++;
    }
}

int board_read(void) {
    return UART(4) & 2 ? (int)UART(0) : -1;
}
#endif

void board_start_sampling(scfw_sampler *sampler, uint32_t period) {
    scfw_systick_start(sampler, period);
}

void board_stop_sampling(scfw_sampler *sampler) {
    scfw_systick_stop(sampler);
}

void board_raise_soft_interrupt(void) {
    REGISTER(0xe000ed04) = 1U << 28;
}

/* A thread's state is r4 to r11, EXC_RETURN, a spare word, s16 to s31, and the exception frame. */
void *board_new_thread(uintptr_t *stack_top, void (*entry)(void)) {
    uintptr_t *frame = stack_top - 8, *state = frame - 26;
    frame[6] = (uintptr_t)entry & ~1U;
    frame[7] = 1U << 24;
    state[8] = 0xfffffffd;
    return state;
}

static void power_off(void) {
    static const uint32_t success[] = {0x20026, 0};
    register uint32_t operation __asm__("r0") = 0x20;
    register const uint32_t *block __asm__("r1") = success;
    __asm__ volatile("bkpt 0xab" : : "r"(operation), "r"(block) : "memory");
}

__attribute__((used)) void start(void) {
#ifdef __ARM_FP
    REGISTER(0xe000ed88) = 0xf << 20;
    __asm__ volatile("dsb\nisb");
#endif
    prepare_memory();
    start_uart();
    REGISTER(0xe000ed20) = 0xffU << 16; /* PendSV below SysTick */
    main();
    power_off();
}
