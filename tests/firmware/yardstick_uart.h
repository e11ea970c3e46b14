/* A UART driver that takes its real time: polled, or with an interrupt and a ring buffer. */
#ifndef SCFW_TESTS_FIRMWARE_YARDSTICK_UART_H
#define SCFW_TESTS_FIRMWARE_YARDSTICK_UART_H

#include <stdbool.h>
#include <stddef.h>

void uart_start(void);
/* From a thread. The texts of two threads are not mixed. */
void uart_write(const char *text, size_t size);
/* For scfw_real_time_config.send: takes one byte at most, and no lock. */
size_t uart_send(const char *text, size_t size);
/* From the tick: moves a byte of input, if there is one, to where uart_read finds it. */
bool uart_receive(void);
/* The next byte, or -1. */
int uart_read(void);

#endif
