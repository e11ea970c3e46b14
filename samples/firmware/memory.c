#include "board.h"

extern char data_image[], data_start[], data_end[], bss_end[];

void prepare_memory(void) {
    const char *from = data_image;
    for (volatile char *to = data_start; to != bss_end; to++)
        *to = (uintptr_t)to < (uintptr_t)data_end ? *from++ : 0;
}

__attribute__((weak)) void *soft_interrupt(void *thread_state) {
    return thread_state;
}
