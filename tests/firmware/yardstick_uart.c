/* The yardstick's UART driver, over the board's instant one. */
#include "yardstick_uart.h"
#include "board.h"
#include "yardstick.h"
#include "yardstick_kernel.h"

/* Room for one of the sampler's lines, as a small driver would have. */
enum { RING_SIZE = 128 };

/* One side puts and the other takes. The counts only grow. */
typedef struct {
    volatile char bytes[RING_SIZE];
    volatile uint32_t put_count, taken_count;
} ring;

static ring input;
static ring output;
static kernel_event *output_has_room;
static kernel_mutex *writer_lock;
static volatile bool is_writing; /* the lock's owner is */

static uint32_t ring_length(const ring *queue) {
    return queue->put_count - queue->taken_count;
}

static void ring_put(ring *queue, char byte) {
    queue->bytes[queue->put_count % RING_SIZE] = byte;
    queue->put_count++;
}

static char ring_take(ring *queue) {
    char byte = queue->bytes[queue->taken_count % RING_SIZE];
    queue->taken_count++;
    return byte;
}

static void send(char byte) {
    wire_count_byte();
    board_write(&byte, 1);
}

void on_wire_timer(void) {
    wire_timer_cancel();
    send(ring_take(&output));
    if (ring_length(&output) == RING_SIZE / 2)
        kernel_signal(output_has_room);
    if (ring_length(&output))
        wire_timer_set(wire_ticks_until_ready());
}

/* False if the ring holds `limit` bytes already. */
static bool queue_byte(char byte, uint32_t limit) {
    uint32_t previous = mask_interrupts();
    bool has_room = ring_length(&output) < limit;
    if (has_room) {
        if (!ring_length(&output))
            wire_timer_set(wire_ticks_until_ready());
        ring_put(&output, byte);
    }
    restore_interrupts(previous);
    return has_room;
}

static void write_by_interrupt(char byte) {
    while (!queue_byte(byte, RING_SIZE))
        kernel_wait(output_has_room);
}

static void write_by_polling(char byte) {
    wire_wait_until_ready();
    send(byte);
}

static void write_bytes(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (settings.uart_has_interrupt)
            write_by_interrupt(text[i]);
        else
            write_by_polling(text[i]);
    }
}

void uart_start(void) {
    output_has_room = kernel_new_event();
    writer_lock = kernel_new_mutex();
}

void uart_write(const char *text, size_t size) {
    kernel_lock(writer_lock);
    write_bytes(text, size);
    kernel_unlock(writer_lock);
}

size_t uart_send(const char *text, size_t size) {
    (void)size;
    /* Our bytes must not land inside a line of the log. */
    if (is_writing)
        return 0;
    /* Half of the ring stays free for the application's log. */
    if (settings.uart_has_interrupt)
        return queue_byte(*text, RING_SIZE / 2) ? 1 : 0;
    write_by_polling(*text);
    return 1;
}

void log_line(const char *text) {
    kernel_lock(writer_lock);
    is_writing = true;
    write_bytes(text, __builtin_strlen(text));
    write_bytes("\n", 1);
    is_writing = false;
    kernel_unlock(writer_lock);
}

bool uart_receive(void) {
    if (ring_length(&input) == RING_SIZE)
        return false;
    int byte = board_read();
    if (byte < 0)
        return false;
    ring_put(&input, (char)byte);
    return true;
}

int uart_read(void) {
    return ring_length(&input) ? (uint8_t)ring_take(&input) : -1;
}
