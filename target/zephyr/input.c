/* Takes commands without a shell, from the devicetree's "scfw,uart" or the console's UART. */
#include "glue.h"

#include <zephyr/drivers/uart.h>
#include <zephyr/init.h>

#ifdef CONFIG_SCFW_OWN_UART
#define NODE DT_CHOSEN(scfw_uart)
#else
#define NODE DT_CHOSEN(zephyr_console)
#endif

static void receive(char byte) {
    scfw_receive(byte);
    if (byte != '\r' && byte != '\n')
        return;
    if (IS_ENABLED(CONFIG_SHELL) && !scfw_zephyr_console.is_active)
        scfw_direct_output(NULL);
    scfw_wake_printer();
}

static void on_interrupt(const struct device *uart, void *unused) {
    uint8_t byte;
    while (uart_irq_update(uart) > 0 && uart_irq_rx_ready(uart) > 0) {
        if (uart_fifo_read(uart, &byte, 1) != 1)
            return;
        receive((char)byte);
    }
}

static int start_receiving(void) {
    const struct device *uart = DEVICE_DT_GET(NODE);
    if (!device_is_ready(uart))
        return -ENODEV;
    int error = uart_irq_callback_user_data_set(uart, on_interrupt, NULL);
    if (error)
        return error;
    uart_irq_rx_enable(uart);
    /* A byte that is already there raises no interrupt on some UARTs, and blocks those after it. */
    uint8_t stale;
    uart_poll_in(uart, &stale);
    return 0;
}

/* After the drivers and before the application, which can then still take the UART for itself. */
SYS_INIT(start_receiving, APPLICATION, 0);
