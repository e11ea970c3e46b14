/* Work in inlined functions, two deep, from which a call is made too. */
#include "work.h"

#define INLINED __attribute__((always_inline)) static inline

SEPARATE static unsigned count_down(unsigned depth) {
    if (depth)
        result ^= count_down(depth - 1);
    return result + depth;
}

INLINED void stir(unsigned value) {
    result += value;
    result ^= result >> 3;
}

INLINED void stir_and_call(unsigned round) {
    for (unsigned i = 0; i < 5; i++)
        stir(i);
    result += count_down(round % 4);
}

void first_thread_work(unsigned round) {
    stir_and_call(round);
    stir(round);
}

void second_thread_work(unsigned round) {
    stir(round);
}

void interrupt_work(unsigned round) {
    stir(round);
}
