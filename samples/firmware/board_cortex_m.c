/* QEMU's micro:bit and MPS2 machines. The build defines BOARD_UART, the UART's address. */
#include "board.h"
#include "scfw_cortex_m.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART(offset) REGISTER(BOARD_UART + (offset))

/* The system control block. */
#define ICSR REGISTER(0xe000ed04)
#define SHPR3 REGISTER(0xe000ed20)
#define CPACR REGISTER(0xe000ed88)
enum { ICSR_SET_PENDSV = 1 << 28, SHPR3_PENDSV_LOWEST = 0xff << 16, CPACR_FPU_ON = 0xf << 20 };

/* A thread's state is r4 to r11, EXC_RETURN, a spare word, s16 to s31, and the exception frame. */
enum { STATE_EXC_RETURN = 8, STATE_WORDS = 26 };
enum { FRAME_PC = 6, FRAME_XPSR = 7, FRAME_WORDS = 8 };
enum { XPSR_THUMB = 1 << 24 };
#define THUMB_BIT 1U
#define RETURN_TO_THREAD 0xfffffffdU /* on the process stack, without FPU registers */

#if __ARM_ARCH == 6

/* The nRF51's UART. */
enum {
    START_RECEIVING = 0x000,
    START_SENDING = 0x008,
    HAS_RECEIVED = 0x108,
    HAS_SENT = 0x11c,
    ENABLE = 0x500,
    RECEIVED_BYTE = 0x518,
    BYTE_TO_SEND = 0x51c,
};
enum { ENABLE_UART = 4 };
#define TIMER0_START REGISTER(0x40008000)

static void start_uart(void) {
    UART(ENABLE) = ENABLE_UART;
    UART(START_SENDING) = 1;
    UART(START_RECEIVING) = 1;
    TIMER0_START = 1; /* QEMU delivers input only while it runs */
}

void board_write(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        UART(HAS_SENT) = 0;
        UART(BYTE_TO_SEND) = (uint8_t)text[i];
        while (!UART(HAS_SENT)) {
        }
    }
}

int board_read(void) {
    if (!UART(HAS_RECEIVED))
        return -1;
    UART(HAS_RECEIVED) = 0;
    return (int)UART(RECEIVED_BYTE);
}

#else

/* The CMSDK's UART. */
enum { DATA = 0x00, STATUS = 0x04, CONTROL = 0x08, BAUD_DIVIDER = 0x10 };
enum { STATUS_CANNOT_SEND = 1 << 0, STATUS_RECEIVED = 1 << 1 };
enum { CONTROL_SEND = 1 << 0, CONTROL_RECEIVE = 1 << 1 };
enum { SMALLEST_DIVIDER = 16 };

static void start_uart(void) {
    UART(BAUD_DIVIDER) = SMALLEST_DIVIDER;
    UART(CONTROL) = CONTROL_SEND | CONTROL_RECEIVE;
    (void)UART(DATA); /* QEMU delivers no input before one read */
}

void board_write(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        while (UART(STATUS) & STATUS_CANNOT_SEND) {
        }
        UART(DATA) = (uint8_t)text[i];
    }
}

int board_read(void) {
    if (!(UART(STATUS) & STATUS_RECEIVED))
        return -1;
    return (int)UART(DATA);
}

#endif

void board_start_sampling(scfw_sampler *sampler, uint32_t period) {
    scfw_systick_start(sampler, period);
}

void board_stop_sampling(scfw_sampler *sampler) {
    scfw_systick_stop(sampler);
}

void board_raise_soft_interrupt(void) {
    ICSR = ICSR_SET_PENDSV;
}

void *board_new_thread(uintptr_t *stack_top, void (*entry)(void)) {
    uintptr_t *frame = stack_top - FRAME_WORDS;
    uintptr_t *state = frame - STATE_WORDS;
    frame[FRAME_PC] = (uintptr_t)entry & ~THUMB_BIT;
    frame[FRAME_XPSR] = XPSR_THUMB;
    state[STATE_EXC_RETURN] = RETURN_TO_THREAD;
    return state;
}

/* Asks QEMU by semihosting to exit with status 0. */
static void power_off(void) {
    enum { SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };
    static const uint32_t success[] = {APPLICATION_EXIT, 0};
    register uint32_t operation __asm__("r0") = SYS_EXIT_EXTENDED;
    register const uint32_t *block __asm__("r1") = success;
    __asm__ volatile("bkpt 0xab" : : "r"(operation), "r"(block) : "memory");
}

__attribute__((used)) void start(void) {
#ifdef __ARM_FP
    CPACR = CPACR_FPU_ON;
    __asm__ volatile("dsb\nisb"); /* before any instruction uses the FPU */
#endif
    prepare_memory();
    start_uart();
    SHPR3 = SHPR3_PENDSV_LOWEST; /* so that SysTick can interrupt it */
    main();
    power_off();
}
