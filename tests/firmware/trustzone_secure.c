/* The secure image for QEMU's mps2-an505. It gives the third SSRAM and the UART to the non-secure
 * image, and starts that. */
#include "scfw_compact.h"
#include "trustzone.h"

#if __ARM_FEATURE_CMSE == 3

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SAU_CONTROL REGISTER(0xe000edd0)
#define SAU_REGION REGISTER(0xe000edd8)
#define SAU_START REGISTER(0xe000eddc)
#define SAU_LIMIT REGISTER(0xe000ede0)
#define NON_SECURE_VECTOR_TABLE REGISTER(0xe002ed08)
#define CALLABLE_CONFIG REGISTER(0x50080014)
#define NON_SECURE_DEVICES REGISTER(0x50080084)
/* Of the third SSRAM's protection controller. Each write to the table moves on to its next word. */
#define MPC_LAST_INDEX REGISTER(0x58009010)
#define MPC_TABLE REGISTER(0x5800901c)

enum { SAU_ENABLED = 1 << 0, SAU_CALLABLE = 1 << 1, SAU_GRAIN = 32 };
enum { CODE_IS_CALLABLE = 1 << 0, UART0 = 1 << 5 };
enum { NON_SECURE_START = 0x28200000, NON_SECURE_END = 0x28400000 };
enum { DEVICES_START = 0x40000000, DEVICES_END = 0x50000000 };
enum { ENTRIES_START = 0x10100000, ENTRIES_END = 0x10100100 };
#define THUMB_BIT 1U

typedef void __attribute__((cmse_nonsecure_call)) non_secure_function(unsigned units);

static non_secure_function *non_secure_at(uintptr_t address) {
    return (non_secure_function *)(address & ~THUMB_BIT);
}

__attribute__((cmse_nonsecure_entry)) void secure_work(unsigned units) {
    work(units);
}

void *soft_interrupt(void *thread_state) {
    work(15);
    return thread_state;
}

__attribute__((cmse_nonsecure_entry)) void secure_work_in_handler(void) {
    board_raise_soft_interrupt();
}

__attribute__((noinline)) static void own_work(void) {
    work(30);
}

__attribute__((noinline)) static void call_back(non_secure_function *callback) {
    callback(20);
    work_result = 0;
}

__attribute__((cmse_nonsecure_entry)) void secure_profile(void (*callback)(unsigned units)) {
    static scfw_sampler sampler;
    static uintptr_t buffer[4096];
    scfw_compact_init(&sampler, &config, SCFW_STACKS_DEFAULT, buffer, sizeof buffer);
    board_start_sampling(&sampler, BOARD_CLOCK_HZ / RATE_HZ);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        own_work();
        call_back(non_secure_at((uintptr_t)callback));
    }
    board_stop_sampling(&sampler);
    scfw_compact_print(&sampler);
}

static void add_region(uint32_t start, uint32_t end, uint32_t flags) {
    SAU_START = start;
    SAU_LIMIT = (end - SAU_GRAIN) | flags | SAU_ENABLED;
    SAU_REGION++;
}

int main(void) {
    for (uint32_t index = 0; index <= MPC_LAST_INDEX; index++)
        MPC_TABLE = UINT32_MAX;
    NON_SECURE_DEVICES = UART0;
    CALLABLE_CONFIG = CODE_IS_CALLABLE;
    add_region(NON_SECURE_START, NON_SECURE_END, 0);
    add_region(DEVICES_START, DEVICES_END, 0);
    add_region(ENTRIES_START, ENTRIES_END, SAU_CALLABLE);
    SAU_CONTROL = SAU_ENABLED;

    const volatile uintptr_t *vectors = (const uintptr_t *)NON_SECURE_START;
    NON_SECURE_VECTOR_TABLE = NON_SECURE_START;
    __asm__ volatile("dsb\nisb" : : : "memory");
    __asm__ volatile("msr msp_ns, %0" : : "r"(vectors[0]));
    non_secure_at(vectors[1])(0);
    return 0;
}

#endif
