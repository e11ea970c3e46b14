/* The start-up work that every board shares. */
#include "board.h"

extern char data_image[], data_start[], data_end[], bss_end[];

/* Copies .data from flash, and clears .bss. `volatile` keeps the compiler from calling memcpy and
 * memset, which not every build links. */
void prepare_memory(void) {
    const char *from = data_image;
    for (volatile char *to = data_start; to != bss_end; to++) {
        char value = 0;
        if ((uintptr_t)to < (uintptr_t)data_end) {
            value = *from;
            from++;
        }
        *to = value;
    }
}

/* For firmware without threads. */
__attribute__((weak)) void *soft_interrupt(void *thread_state) {
    return thread_state;
}
