/* Whether the threads that take commands and print get to run on a busy CPU, and at whose cost. */
#include "analysis/doctor/setup.h"

#define SHELL_TOPIC "shell"
#define PRINTING_TOPIC "printing"

/* Which threads are busy cannot be known, so the main thread stands for them. Nothing preempts a
 * cooperative one, whose priority is negative, so that outranking it would not help. */
static int busy_priority(const sampler_setup *setup) {
    return MAX(option_number(setup, "MAIN_THREAD_PRIORITY"), 0);
}

static bool outranks_busy_threads(const sampler_setup *setup, const char *option) {
    return has_option(setup, option) && option_number(setup, option) < busy_priority(setup);
}

static void check_without_shell(const sampler_setup *setup, finding_list *found) {
    if (has_option(setup, "SCFW_UART_INPUT")) {
        start_finding(found, SETUP_OK, SHELL_TOPIC, "not needed; commands come from a UART");
        return;
    }
    start_finding(found, SETUP_NOTE, SHELL_TOPIC,
                  "there is none, so only the firmware can start a recording");
    add_fix(found, "use `record --listen`, or set CONFIG_SHELL=y");
}

static void check_shell(const sampler_setup *setup, finding_list *found) {
    if (!has_option(setup, "SHELL")) {
        check_without_shell(setup, found);
        return;
    }
    if (outranks_busy_threads(setup, "SHELL_THREAD_PRIORITY")) {
        start_finding(found, SETUP_OK, SHELL_TOPIC, "its priority, %d, is above the main thread's",
                      option_number(setup, "SHELL_THREAD_PRIORITY"));
        return;
    }
    if (has_option(setup, "SCFW_LENDS_TO_SHELL") && outranks_busy_threads(setup, "SCFW_PRIORITY")) {
        start_finding(found, SETUP_OK, SHELL_TOPIC, "it is lent a priority when the CPU is busy");
        return;
    }
    start_finding(
        found, SETUP_WARNING, SHELL_TOPIC,
        "a busy thread starves it, and a recording can then be neither started nor ended");
    int enough = busy_priority(setup) - 1;
    if (setup->sampler == SAMPLER_MODULE)
        add_fix(found, "CONFIG_SCFW_LENDS_TO_SHELL=y CONFIG_SCFW_PRIORITY=%d", enough);
    else
        add_fix(found, "CONFIG_SHELL_THREAD_PRIORITY_OVERRIDE=y CONFIG_SHELL_THREAD_PRIORITY=%d",
                enough);
}

static void check_first_printer(const sampler_setup *setup, finding_list *found) {
    start_finding(found, SETUP_WARNING, PRINTING_TOPIC, "this module streams at priority %d, ",
                  option_number(setup, "SCFW_PRIORITY"));
    if (outranks_busy_threads(setup, "SCFW_PRIORITY"))
        add_detail(found, "which delays the application and can fill the profile");
    else
        add_detail(found, "so it loses the samples of the times when the CPU is busiest");
    add_fix(found, UPDATE_THE_MODULE ", or use `record --buffered`");
}

static void check_printer(const sampler_setup *setup, finding_list *found) {
    if (!has_option(setup, "SCFW_REAL_TIME")) {
        start_finding(found, SETUP_WARNING, PRINTING_TOPIC,
                      "in idle time only, so streaming loses samples while the CPU is busy");
        add_fix(found, "CONFIG_SCFW_REAL_TIME=y, or use `record --buffered`");
        return;
    }
    if (outranks_busy_threads(setup, "SCFW_PRIORITY")) {
        start_finding(found, SETUP_OK, PRINTING_TOPIC,
                      "in idle time, and in short slices when there is none");
        return;
    }
    start_finding(found, SETUP_WARNING, PRINTING_TOPIC,
                  "at priority %d at most, so streaming stalls while the main thread is busy",
                  option_number(setup, "SCFW_PRIORITY"));
    add_fix(found, "CONFIG_SCFW_PRIORITY=%d", busy_priority(setup) - 1);
}

/* Firmware without a console prints when it chooses to. */
static void check_portable_printer(const sampler_setup *setup, finding_list *found) {
    if (!has_symbol(setup, "scfw_console_poll") || has_symbol(setup, "scfw_console_step"))
        return;
    start_finding(found, SETUP_NOTE, PRINTING_TOPIC,
                  "scfw_console_poll waits for the UART, which delays all that it outranks");
    add_fix(found, "with deadlines, use scfw_console_step, or under FreeRTOS scfw_freertos_start");
}

void check_threads(const sampler_setup *setup, finding_list *found) {
    if (setup->sampler == SAMPLER_PORTABLE) {
        check_portable_printer(setup, found);
        return;
    }
    check_shell(setup, found);
    if (setup->sampler == SAMPLER_FIRST_MODULE)
        check_first_printer(setup, found);
    if (setup->sampler == SAMPLER_MODULE)
        check_printer(setup, found);
}
