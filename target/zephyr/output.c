/* Sends the console's bytes to the shell that asked, to the sampler's own UART, or to Zephyr's
 * console. None of the ways passes through the log, whose buffer drops what does not fit. */
#include "glue.h"

#include <zephyr/drivers/uart.h>

static const struct shell *asking_shell; /* NULL if none did */

static char line_start; /* the first character of the line being sent; 0 between lines */
static bool has_sent_return;
static bool is_blocked;

void scfw_direct_output(const struct shell *shell) {
    asking_shell = shell;
}

static bool goes_to_shell(void) {
    return IS_ENABLED(CONFIG_SHELL) && asking_shell;
}

static size_t send_as_is(const char *text, size_t size) {
    if (goes_to_shell())
        return scfw_shell_send(asking_shell, text, size);
#ifdef CONFIG_SCFW_OWN_UART
    uart_poll_out(DEVICE_DT_GET(DT_CHOSEN(scfw_uart)), text[0]);
#elif !defined(CONFIG_SCFW_REAL_TIME)
    k_str_out((char *)text, 1);
#else
    if (scfw_must_wait_for_others())
        return 0;
    scfw_console_out(text[0]);
#endif
    return 1;
}

static size_t send_line_end(void) {
    /* Zephyr's console adds the carriage return by itself. */
    bool needs_return = goes_to_shell() || IS_ENABLED(CONFIG_SCFW_OWN_UART);
    if (needs_return && !has_sent_return && send_as_is("\r", 1) == 0)
        return 0;
    has_sent_return = true;
    if (send_as_is("\n", 1) == 0)
        return 0;
    has_sent_return = false;

    /* A recording's lines start with "@scfw:", and replies with "scfw:". */
    if (IS_ENABLED(CONFIG_SHELL) && line_start != '@')
        scfw_shell_has_replied();
    line_start = 0;
    return 1;
}

bool scfw_is_between_lines(void) {
    return line_start == 0;
}

static size_t send_text(const char *text, size_t size) {
    if (text[0] == '\n')
        return send_line_end();
    if (text[size - 1] == '\n')
        size--;
    size_t sent = send_as_is(text, size);
    if (sent > 0 && line_start == 0)
        line_start = text[0];
    return sent;
}

size_t scfw_send(const char *text, size_t size) {
    if (IS_ENABLED(CONFIG_SCFW_LENDS_TO_SHELL) && scfw_is_between_lines() && scfw_loan_is_next())
        return 0;
    if (SCFW_SMP)
        scfw_begin_sending();
    size_t sent = send_text(text, size);
    if (SCFW_SMP)
        scfw_end_sending();
    is_blocked = sent == 0;
    return sent;
}

bool scfw_output_is_blocked(void) {
    return is_blocked;
}

void scfw_write(const char *text, size_t size) {
    while (size > 0) {
        size_t sent = send_text(text, size);
        if (IS_ENABLED(CONFIG_SCFW_REAL_TIME) && sent == 0)
            k_sleep(K_TICKS(1));
        text += sent;
        size -= sent;
    }
}

void scfw_report_timer_error(void) {
    if (!IS_ENABLED(CONFIG_SCFW_COUNTER) || !scfw_is_between_lines())
        return;
    int error = scfw_take_timer_error();
    if (error != 0)
        scfw_write_counter_error(error);
}
