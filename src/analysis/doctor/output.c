/* Whether a recording's lines can be dropped or cut on their way out of a Zephyr board. */
#include "analysis/doctor/setup.h"

#define TOPIC "output"

enum {
    /* How long RTT should wait for a full buffer to be read: two and a half of OpenOCD's polls,
     * which by default come every 100 ms. */
    GOOD_RTT_WAIT_MS = 250,
    /* Room for the line's end, and for the byte that a ring buffer keeps free. */
    LINE_OVERHEAD = 3,
    /* The range of CONFIG_SCFW_LINE_LENGTH starts here. */
    SHORTEST_LINE_LENGTH = 40,
};

/* The options of a way out through RTT. */
typedef struct {
    const char *name;
    const char *retries, *delay_ms;
} rtt_options;

static const rtt_options rtt_shell = {.name = "shell",
                                      .retries = "SHELL_BACKEND_RTT_RETRY_CNT",
                                      .delay_ms = "SHELL_BACKEND_RTT_RETRY_DELAY_MS"};
static const rtt_options rtt_console = {
    .name = "console", .retries = "RTT_TX_RETRY_CNT", .delay_ms = "RTT_TX_RETRY_DELAY_MS"};

static void check_rtt_wait(const sampler_setup *setup, rtt_options way, finding_list *found) {
    int delay_ms = option_number(setup, way.delay_ms);
    long long wait_ms = (long long)option_number(setup, way.retries) * delay_ms;
    if (wait_ms >= GOOD_RTT_WAIT_MS)
        return;
    start_finding(found, SETUP_WARNING, TOPIC,
                  "the RTT %s drops its text when the debugger has not read it within %lld ms",
                  way.name, wait_ms);
    int good_delay_ms = MIN(MAX(delay_ms, 1), GOOD_RTT_WAIT_MS);
    int retries = (GOOD_RTT_WAIT_MS + good_delay_ms - 1) / good_delay_ms;
    add_fix(found, "CONFIG_%s=%d CONFIG_%s=%d", way.retries, retries, way.delay_ms, good_delay_ms);
}

/* `option` is the size of a buffer that takes a line whole or not at all. */
static void check_line_length(const sampler_setup *setup, const char *option, finding_list *found) {
    if (!has_option(setup, option) || !has_option(setup, "SCFW_LINE_LENGTH"))
        return;
    long long length = option_number(setup, "SCFW_LINE_LENGTH");
    long long room = (long long)option_number(setup, option) - LINE_OVERHEAD;
    if (length <= room)
        return;
    start_finding(found, SETUP_WARNING, TOPIC, "lines of %lld characters do not fit CONFIG_%s=%d",
                  length, option, option_number(setup, option));
    if (room >= SHORTEST_LINE_LENGTH)
        add_fix(found, "CONFIG_SCFW_LINE_LENGTH=%lld", room);
    else
        add_fix(found, "CONFIG_%s=%lld", option, length + LINE_OVERHEAD);
}

/* Beside a shell on a UART, one on RTT need not be the one that records. */
static void check_shell_output(const sampler_setup *setup, finding_list *found) {
    bool has_other_way =
        has_option(setup, "SHELL_BACKEND_SERIAL") || has_option(setup, "SCFW_OWN_UART");
    if (!has_option(setup, "SHELL_BACKEND_RTT") || has_other_way)
        return;
    check_rtt_wait(setup, rtt_shell, found);
    /* The first module's lines reach RTT in the small pieces of the shell's printf. */
    if (setup->sampler == SAMPLER_MODULE)
        check_line_length(setup, "SEGGER_RTT_BUFFER_SIZE_UP", found);
}

static void check_log(const sampler_setup *setup, finding_list *found) {
    start_finding(found, SETUP_WARNING, TOPIC, "printk goes through the log, ");
    if (has_option(setup, "LOG_MODE_DEFERRED"))
        add_detail(found, "whose buffer of %d bytes drops the lines that do not fit",
                   option_number(setup, "LOG_BUFFER_SIZE"));
    else
        add_detail(found, "which does not support the format of this module's lines");
    add_fix(found, "CONFIG_LOG_PRINTK=n");
    if (has_option(setup, "LOG_BACKEND_RTT_MODE_DROP"))
        check_line_length(setup, "LOG_BACKEND_RTT_MESSAGE_SIZE", found);
}

static void check_console_output(const sampler_setup *setup, finding_list *found) {
    if (!has_option(setup, "PRINTK")) {
        start_finding(found, SETUP_WARNING, TOPIC,
                      "without printk, a recording that no shell has started prints nothing");
        add_fix(found, "CONFIG_PRINTK=y");
        return;
    }
    /* Later modules write past the log. */
    bool is_logged = has_option(setup, "LOG_PRINTK") && !has_option(setup, "LOG_MODE_MINIMAL");
    if (setup->sampler == SAMPLER_FIRST_MODULE && is_logged) {
        check_log(setup, found);
        return;
    }
    bool is_on_rtt = has_option(setup, "RTT_CONSOLE") && !has_option(setup, "UART_CONSOLE");
    if (is_on_rtt && !has_option(setup, "SEGGER_RTT_MODE_BLOCK_IF_FIFO_FULL"))
        check_rtt_wait(setup, rtt_console, found);
}

/* A recording that no shell has asked for prints there. The linker keeps the two functions only if
 * the application calls them. */
static bool uses_console(const sampler_setup *setup) {
    if (setup->sampler == SAMPLER_ZEPHYR_PERF || has_option(setup, "SCFW_OWN_UART"))
        return false;
    return !has_option(setup, "SHELL") || option_number(setup, "SCFW_BOOT_MS") != 0 ||
           has_symbol(setup, "scfw_zephyr_record") || has_symbol(setup, "scfw_zephyr_stream");
}

void check_output(const sampler_setup *setup, finding_list *found) {
    if (setup->sampler == SAMPLER_PORTABLE)
        return;
    size_t count_before = found->entries.count;
    check_shell_output(setup, found);
    if (uses_console(setup))
        check_console_output(setup, found);
    if (found->entries.count == count_before)
        start_finding(found, SETUP_OK, TOPIC,
                      "no option is set that is known to drop or cut lines");
}
