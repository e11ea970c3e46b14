/* A packet decoder of short functions, so that many samples fall into prologues and epilogues. It
 * leaves a bad packet by longjmp, where there is a library. Its numbers mean nothing. */
#include "work.h"

#if __STDC_HOSTED__
#include <setjmp.h>
#endif

typedef struct {
    unsigned seed;
#if __STDC_HOSTED__
    jmp_buf way_out;
#endif
} packet;

SEPARATE static void reject(packet *in) {
    result += in->seed;
#if __STDC_HOSTED__
    longjmp(in->way_out, 1);
#endif
}

SEPARATE static unsigned read_byte(packet *in) {
    in->seed = in->seed * 69069 + 1;
    return in->seed >> 24;
}

SEPARATE static unsigned read_half(packet *in) {
    unsigned high = read_byte(in);
    return high << 8 | read_byte(in);
}

SEPARATE static unsigned read_length(packet *in) {
    unsigned length = read_byte(in) & 3;
    if (length == 0)
        reject(in);
    return length;
}

SEPARATE static unsigned mix(unsigned value) {
    result ^= value;
    return value * 31 + 7;
}

SEPARATE static unsigned read_address(packet *in) {
    volatile unsigned parts[2];
    parts[0] = read_half(in);
    parts[1] = mix(parts[0]);
    return parts[0] + parts[1];
}

SEPARATE static unsigned read_option(packet *in) {
    volatile unsigned bytes[4];
    unsigned length = read_length(in);
    for (unsigned i = 0; i <= length; i++)
        bytes[i] = read_byte(in);
    return mix(bytes[length]) + 1;
}

SEPARATE static unsigned read_flags(packet *in) {
    return mix(read_byte(in)) & 15;
}

static unsigned (*volatile const fields[])(packet *) = {read_address, read_option, read_flags};

SEPARATE static unsigned read_header(packet *in) {
    unsigned flags = read_flags(in);
    return flags + read_length(in);
}

SEPARATE static unsigned read_body(packet *in) {
    unsigned sum = fields[in->seed % 3](in);
    return sum + read_address(in);
}

SEPARATE static void decode(packet *in) {
#if __STDC_HOSTED__
    if (setjmp(in->way_out))
        return;
#endif
    result += read_header(in);
    result += read_body(in);
}

SEPARATE static void receive(unsigned seed) {
    packet in;
    in.seed = mix(seed);
    decode(&in);
    result += in.seed;
}

void first_thread_work(unsigned round) {
    receive(round);
    result++; /* prevents a tail call */
}

void second_thread_work(unsigned round) {
    receive(mix(round));
    result++; /* prevents a tail call */
}

void interrupt_work(unsigned round) {
    receive(round + result);
    result++; /* prevents a tail call */
}
