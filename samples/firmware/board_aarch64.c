/* QEMU's AArch64 "virt" machine, in either byte order. */
#include "board.h"
#include "scfw_aarch64.h"

/* A PL011. */
enum { UART_DATA = 0x9000000, UART_FLAGS = UART_DATA + 0x18 };
enum { FLAG_NOTHING_RECEIVED = 1 << 4, FLAG_CANNOT_SEND = 1 << 5 };

/* A GICv2: its distributor, and its interface to the CPU. */
enum {
    GICD_CONTROL = 0x8000000,
    GICD_SET_ENABLE = GICD_CONTROL + 0x100,
    GICD_PRIORITIES = GICD_CONTROL + 0x400, /* a byte for each interrupt */
    GICD_SOFT_INTERRUPT = GICD_CONTROL + 0xf00,
    GICC_CONTROL = 0x8010000,
    GICC_PRIORITY_MASK = GICC_CONTROL + 0x4,
    GICC_ACKNOWLEDGE = GICC_CONTROL + 0xc,
    GICC_END_OF_INTERRUPT = GICC_CONTROL + 0x10,
};
enum { GIC_ENABLE = 1, TO_THIS_CPU = 2 << 24, LOW_PRIORITY = 0x80, ALL_PRIORITIES = 0xff };
enum { SOFT_INTERRUPT = 0, TIMER_INTERRUPT = 27 };

/* A thread's state is x0 to x30, its PC, its SPSR and a spare word. */
enum { STATE_X29 = 29, STATE_X30, STATE_PC, STATE_SPSR, STATE_WORDS = 34 };
enum { EL1_WITH_OWN_STACK = 5 };

#define ENABLE_INTERRUPTS() __asm__ volatile("msr daifclr, #2" : : : "memory")
#define DISABLE_INTERRUPTS() __asm__ volatile("msr daifset, #2" : : : "memory")

static scfw_sampler *active;
/* The tests' trace reader knows a sample by this function, so it must not be inlined. */
static void (*volatile sample)(scfw_sampler *, uintptr_t, uintptr_t, uintptr_t,
                               uintptr_t) = scfw_aarch64_timer_interrupt;

/* The devices are little-endian, whatever the CPU is. */
static uint32_t little_endian(uint32_t value) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(value) : value;
}

static uint32_t read_register(uintptr_t address) {
    return little_endian(*(volatile uint32_t *)address);
}

static void write_register(uintptr_t address, uint32_t value) {
    *(volatile uint32_t *)address = little_endian(value);
}

void board_write(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        while (read_register(UART_FLAGS) & FLAG_CANNOT_SEND) {
        }
        write_register(UART_DATA, (uint8_t)text[i]);
    }
}

int board_read(void) {
    if (read_register(UART_FLAGS) & FLAG_NOTHING_RECEIVED)
        return -1;
    return (uint8_t)read_register(UART_DATA);
}

void board_start_sampling(scfw_sampler *sampler, uint32_t period) {
    active = sampler;
    scfw_aarch64_start(sampler, period);
}

void board_stop_sampling(scfw_sampler *sampler) {
    scfw_aarch64_stop(sampler);
}

void board_raise_soft_interrupt(void) {
    write_register(GICD_SOFT_INTERRUPT, TO_THIS_CPU | SOFT_INTERRUPT);
}

void *board_new_thread(uintptr_t *stack_top, void (*entry)(void)) {
    uintptr_t *state = stack_top - STATE_WORDS;
    state[STATE_PC] = (uintptr_t)entry;
    state[STATE_SPSR] = EL1_WITH_OWN_STACK;
    return state;
}

/* Returns the state of the thread to go on with. */
__attribute__((used)) void *dispatch_interrupt(uintptr_t *state) {
    uint32_t number = read_register(GICC_ACKNOWLEDGE);
    if (number == TIMER_INTERRUPT) {
        sample(active, state[STATE_PC], (uintptr_t)(state + STATE_WORDS), state[STATE_X29],
               state[STATE_X30]);
    } else if (number == SOFT_INTERRUPT) {
        ENABLE_INTERRUPTS();
        state = soft_interrupt(state);
        DISABLE_INTERRUPTS();
    }
    write_register(GICC_END_OF_INTERRUPT, number);
    return state;
}

__attribute__((used)) void start(void) {
    prepare_memory();
    write_register(GICD_PRIORITIES, LOW_PRIORITY); /* the soft interrupt below the timer */
    write_register(GICD_SET_ENABLE, 1U << TIMER_INTERRUPT | 1U << SOFT_INTERRUPT);
    write_register(GICD_CONTROL, GIC_ENABLE);
    write_register(GICC_PRIORITY_MASK, ALL_PRIORITIES);
    write_register(GICC_CONTROL, GIC_ENABLE);
    ENABLE_INTERRUPTS();
    main();
}
