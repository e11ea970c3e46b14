/* The shape of an interpreter: built-in functions are called through pointers, and some have large
 * buffers that they hardly write. Whole chains of stale return addresses survive in those. */
#include "work.h"

enum { BUFFER_BYTES = 200 };

typedef void builtin(unsigned argument);

SEPARATE static void take_memory(unsigned size) {
    for (unsigned i = 0; i < size % 16; i++)
        result += i;
}

static builtin *volatile const allocator = take_memory;

SEPARATE static void resize_table(unsigned size) {
    allocator(size);
    result++;
}

SEPARATE static void set_field(unsigned key) {
    resize_table(key + 1);
    result++;
}

SEPARATE static void insert(unsigned key) {
    volatile unsigned slots[6];
    slots[0] = key;
    set_field(slots[0]);
    result++;
}

SEPARATE static void put_digits(volatile char *text, unsigned value) {
    for (unsigned i = 0; i < 24; i++)
        text[i % 4] = (char)(value + i);
}

SEPARATE static void format(unsigned value) {
    volatile char text[BUFFER_BYTES];
    put_digits(text, value);
    result++;
}

SEPARATE static void interpret(unsigned program);

SEPARATE static void protected_call(unsigned program) {
    interpret(program / 4);
    result++;
}

static builtin *volatile const builtins[] = {insert, format, protected_call};

/* NOLINTNEXTLINE(misc-no-recursion): a built-in function may run more code. */
static void interpret(unsigned program) {
    for (unsigned step = 0; step < 3 && program; step++)
        builtins[step](program + step % 2);
}

void first_thread_work(unsigned round) {
    interpret(round % 64);
    result++; /* prevents a tail call */
}

void second_thread_work(unsigned round) {
    interpret(round % 16);
    result++; /* prevents a tail call */
}

void interrupt_work(unsigned round) {
    interpret(round % 4);
    result++; /* prevents a tail call */
}
