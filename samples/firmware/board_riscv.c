/* QEMU's RISC-V "virt" machine, 32 or 64 bits, with -bios none. */
#include "board.h"
#include "scfw_riscv.h"

/* A 16550. */
#define UART ((volatile uint8_t *)0x10000000)
enum { UART_DATA = 0, UART_STATUS = 5 };
enum { STATUS_RECEIVED = 1 << 0, STATUS_CAN_SEND = 1 << 5 };

/* The CLINT's registers for hart 0. */
#define SOFT_INTERRUPT_PENDING (*(volatile uint32_t *)0x2000000)
enum { MTIMECMP = 0x2004000, MTIME = 0x200bff8 };

/* QEMU's test device, which ends the emulation. */
#define FINISHER (*(volatile uint32_t *)0x100000)
enum { FINISHER_PASS = 0x5555 };

/* A thread's state is its PC, then x1 to x31. */
enum { STATE_PC = 0, STATE_WORDS = 32 };

void board_write(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        while (!(UART[UART_STATUS] & STATUS_CAN_SEND)) {
        }
        UART[UART_DATA] = (uint8_t)text[i];
    }
}

int board_read(void) {
    if (!(UART[UART_STATUS] & STATUS_RECEIVED))
        return -1;
    return UART[UART_DATA];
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

void *board_new_thread(uintptr_t *stack_top, void (*entry)(void)) {
    uintptr_t *state = stack_top - STATE_WORDS;
    state[STATE_PC] = (uintptr_t)entry;
    return state;
}

__attribute__((used)) void start(void) {
    prepare_memory();
    main();
    FINISHER = FINISHER_PASS;
}
