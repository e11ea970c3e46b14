/* QEMU's AArch64 "virt" machine, in either byte order. */
#include "board.h"
#include "scfw_aarch64.h"

enum {
    UART = 0x9000000,
    DISTRIBUTOR = 0x8000000,
    CPU_INTERFACE = 0x8010000,
    TIMER_INTERRUPT = 27,
    SOFT_INTERRUPT = 0
};

/* A thread's state is x0 to x30, its PC, its SPSR and a spare word. */
enum { STATE_WORDS = 34, STATE_PC = 31, STATE_SPSR = 32, EL1_WITH_OWN_STACK = 5 };

static scfw_sampler *active;
/* The tests' trace reader knows a sample by this function, so it must not be inlined. */
static void (*volatile sample)(scfw_sampler *, uintptr_t, uintptr_t, uintptr_t,
                               uintptr_t) = scfw_aarch64_timer_interrupt;

static uint32_t little_endian(uint32_t value) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(value) : value;
}

static uint32_t get(uintptr_t address) {
    return little_endian(*(volatile uint32_t *)address);
}

static void set(uintptr_t address, uint32_t value) {
    *(volatile uint32_t *)address = little_endian(value);
}

void board_write(const char *text, size_t size) {
    while (size--) {
        while (get(UART + 0x18) & 0x20) {
        }
        set(UART, (uint8_t)*text++);
    }
}

int board_read(void) {
    return get(UART + 0x18) & 0x10 ? -1 : (int)(get(UART) & 0xff);
}

void board_start_sampling(scfw_sampler *sampler, uint32_t period) {
    active = sampler;
    scfw_aarch64_start(sampler, period);
}

void board_stop_sampling(scfw_sampler *sampler) {
    scfw_aarch64_stop(sampler);
}

void board_raise_soft_interrupt(void) {
    set(DISTRIBUTOR + 0xf00, 2U << 24 | SOFT_INTERRUPT);
}

void *board_new_thread(uintptr_t *stack_top, void (*entry)(void)) {
    uintptr_t *state = stack_top - STATE_WORDS;
    state[STATE_PC] = (uintptr_t)entry;
    state[STATE_SPSR] = EL1_WITH_OWN_STACK;
    return state;
}

__attribute__((used)) void *dispatch_interrupt(uintptr_t *state) {
    uint32_t number = get(CPU_INTERFACE + 0xc);
    if (number == TIMER_INTERRUPT) {
        sample(active, state[STATE_PC], (uintptr_t)(state + STATE_WORDS), state[29], state[30]);
    } else if (number == SOFT_INTERRUPT) {
        __asm__ volatile("msr daifclr, #2" : : : "memory");
        state = soft_interrupt(state);
        __asm__ volatile("msr daifset, #2" : : : "memory");
    }
    set(CPU_INTERFACE + 0x10, number);
    return state;
}

__attribute__((used)) void start(void) {
    prepare_memory();
    set(DISTRIBUTOR + 0x400, 0x80); /* the soft interrupt below the timer */
    set(DISTRIBUTOR + 0x100, 1U << TIMER_INTERRUPT | 1U << SOFT_INTERRUPT);
    set(DISTRIBUTOR, 1);
    set(CPU_INTERFACE + 4, 0xff);
    set(CPU_INTERFACE, 1);
    __asm__ volatile("msr daifclr, #2" : : : "memory");
    main();
}
