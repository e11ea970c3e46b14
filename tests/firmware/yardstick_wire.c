/* The timing of a UART without a FIFO: one byte is on the wire, and one more may wait for it. */
#include "yardstick.h"

enum {
    /* 115200 baud, with a start bit and a stop bit. */
    BYTES_PER_SECOND = 115200 / 10,
    /* QEMU is slow to read a clock, so a wait pauses for a small part of a byte's time. */
    PAUSE_TURNS = 50,
};

/* When the last byte will have left. */
static volatile uint32_t end_time;

static uint32_t byte_ticks(void) {
    return clock_hz / BYTES_PER_SECOND;
}

uint32_t wire_ticks_until_ready(void) {
    int32_t ticks = (int32_t)(end_time - byte_ticks() - clock_now());
    return ticks > 0 ? (uint32_t)ticks : 0;
}

void wire_wait_until_ready(void) {
    while (wire_ticks_until_ready())
        for (int turn = 0; turn < PAUSE_TURNS; turn++)
            __asm__ volatile("nop");
}

void wire_count_byte(void) {
    uint32_t now = clock_now();
    bool is_sending = (int32_t)(end_time - now) > 0;
    end_time = (is_sending ? end_time : now) + byte_ticks();
}
