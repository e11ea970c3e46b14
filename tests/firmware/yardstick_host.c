/* Semihosting calls for Cortex-M and RISC-V. */
#include "yardstick_host.h"

#include <stdint.h>

#if defined(__arm__) || defined(__riscv)

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_EXIT_EXTENDED = 0x20 };
enum { APPLICATION_EXIT = 0x20026 };

static uintptr_t call_host(uintptr_t operation, const uintptr_t *arguments) {
#ifdef __arm__
    register uintptr_t result __asm__("r0") = operation;
    register const uintptr_t *block __asm__("r1") = arguments;
    __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(block) : "memory");
#else
    register uintptr_t result __asm__("a0") = operation;
    register const uintptr_t *block __asm__("a1") = arguments;
    /* The three instructions have to be uncompressed, and on one page. */
    __asm__ volatile(".balign 16\n"
                     ".option push\n"
                     ".option norvc\n"
                     "slli zero, zero, 0x1f\n"
                     "ebreak\n"
                     "srai zero, zero, 7\n"
                     ".option pop"
                     : "+r"(result)
                     : "r"(block)
                     : "memory");
#endif
    return result;
}

int host_open(const char *name, host_mode mode) {
    const uintptr_t arguments[] = {(uintptr_t)name, mode, __builtin_strlen(name)};
    return (int)call_host(SYS_OPEN, arguments);
}

void host_read(int file, void *data, size_t size) {
    const uintptr_t arguments[] = {(uintptr_t)file, (uintptr_t)data, size};
    call_host(SYS_READ, arguments);
}

void host_write(int file, const void *data, size_t size) {
    const uintptr_t arguments[] = {(uintptr_t)file, (uintptr_t)data, size};
    call_host(SYS_WRITE, arguments);
}

void host_switch_off(void) {
    const uintptr_t arguments[] = {APPLICATION_EXIT, 0};
    call_host(SYS_EXIT_EXTENDED, arguments);
}

#endif
