/* An interpreter: recursion, tail calls, a switch, calls through pointers, alloca, a large frame.
 * Its numbers mean nothing. The letters a to d call a builtin, and e to h stand for values. */
#include "work.h"

typedef struct {
    const char *at;
    int variable;
} parser;

static int parse_sum(parser *in);

SEPARATE static int spin(int value) {
    for (int i = 0; i < 6; i++)
        result += (unsigned)(value ^ i);
    return value;
}

SEPARATE static int twice(int value) {
    return spin(value * 2);
}

SEPARATE static int negate(int value) {
    return -spin(value);
}

SEPARATE static int tabulate(int value) {
    volatile unsigned char table[600];
    for (unsigned i = 0; i < sizeof table; i += 24)
        table[i] = (unsigned char)spin((int)i);
    return table[24] + value;
}

SEPARATE static int smooth(int value) {
    unsigned count = 2 + ((unsigned)value & 7);
    volatile int *window = __builtin_alloca(count * sizeof(int));
    for (unsigned i = 0; i < count; i++)
        window[i] = twice((int)i);
    return window[count - 1] + value;
}

static int (*volatile const builtins[])(int) = {twice, negate, tabulate, smooth};

SEPARATE static int parse_atom(parser *in) {
    int value;
    char first = *in->at++;
    switch (first) {
    case '(':
        value = parse_sum(in);
        in->at++;
        return value;
    case 'a':
    case 'b':
    case 'c':
    case 'd':
        return builtins[first - 'a'](parse_atom(in)) & 0xff;
    case 'e':
        return twice(in->variable);
    case 'f':
        return smooth(in->variable) & 15;
    case 'g':
        return negate(7) + 1;
    case 'h':
        return in->variable;
    default:
        return spin(first - '0');
    }
}

SEPARATE static int parse_product(parser *in) {
    int value = parse_atom(in);
    while (*in->at == '*' || *in->at == '/')
        value = *in->at++ == '*' ? value * parse_atom(in) : value / (parse_atom(in) | 1);
    return value & 0xfff;
}

SEPARATE static int parse_sum(parser *in) {
    int value = parse_product(in);
    while (*in->at == '+') {
        in->at++;
        value += parse_product(in);
    }
    return value;
}

SEPARATE static int evaluate(const char *source, unsigned round) {
    parser in = {source, (int)(round & 63)};
    return parse_sum(&in);
}

SEPARATE static unsigned walk_tree(unsigned depth) {
    if (!depth)
        return (unsigned)twice(3);
    unsigned left = walk_tree(depth - 1);
    result ^= left;
    unsigned right = walk_tree(depth - 1);
    result += right;
    return left;
}

void first_thread_work(unsigned round) {
    result += (unsigned)evaluate("1+a(2*e+b3)/(g+h)*d(4+f)+c5+(6*(7+ab8))", round);
}

void second_thread_work(unsigned round) {
    result += walk_tree(2 + round % 4);
    result += (unsigned)evaluate("(f+d9)*e/3", round);
}

void interrupt_work(unsigned round) {
    for (int i = 0; i < 3; i++)
        result += (unsigned)evaluate("a1+f*(2+b3)", round);
}
