/* QEMU's RISC-V "virt" machine, 32 or 64 bits, with -bios none. */
#include "board.h"
#include "scfw_riscv.h"

#define UART ((volatile uint8_t *)0x10000000)
#define SOFT_INTERRUPT_PENDING (*(volatile uint32_t *)0x2000000)
#define POWER_OFF (*(volatile uint32_t *)0x100000)

enum { UART_STATUS = 5, MTIME = 0x200bff8, MTIMECMP = 0x2004000, STATE_WORDS = 32 };

void board_write(const char *text, size_t size) {
    while (size--) {
        while (!(UART[UART_STATUS] & 0x20)) {
        }
        UART[0] = (uint8_t)*text++;
    }
}

int board_read(void) {
    return UART[UART_STATUS] & 1 ? UART[0] : -1;
}

void board_start_sampling(scfw_sampler *sampler, uint32_t period) {
    scfw_riscv_start(sampler, period, MTIME, MTIMECMP);
}

void board_stop_sampling(scfw_sampler *sampler) {
    scfw_riscv_stop(sampler);
}

void board_raise_soft_interrupt(void) {
    SOFT_INTERRUPT_PENDING = 1;
}

/* A thread's state is its PC, then x1 to x31. */
void *board_new_thread(uintptr_t *stack_top, void (*entry)(void)) {
    stack_top[-STATE_WORDS] = (uintptr_t)entry;
    return stack_top - STATE_WORDS;
}

__attribute__((used)) void start(void) {
    prepare_memory();
    main();
    POWER_OFF = 0x5555;
}
