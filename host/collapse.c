#include "commands.h"

/* The script has no such options, so its output cannot honour them. */
static exit_status check_compat(const arguments *given) {
    static const int reshaping[] = {
        SCFW_OPTION_KEEP_RECURSION, SCFW_OPTION_INLINE,    SCFW_OPTION_LINES,
        SCFW_OPTION_FOCUS,          SCFW_OPTION_IGNORE,    SCFW_OPTION_THREAD,
        SCFW_OPTION_MAX_STACK,      SCFW_OPTION_BY_THREAD, SCFW_OPTION_NO_IDLE};
    for (size_t i = 0; option_value(given, SCFW_OPTION_COMPAT) && i < given->options.count; i++)
        for (size_t j = 0; j < COUNT_OF(reshaping); j++)
            if (given->options.at[i].spec->id == reshaping[j])
                return fail(EXIT_USAGE,
                            "--compat prints exactly what Zephyr's script prints, so --%s cannot "
                            "apply; leave one of them out",
                            given->options.at[i].spec->name);
    return EXIT_DONE;
}

exit_status run_collapse(const arguments *given) {
    scfw_format format;
    exit_status status = choose_format(given, &format);
    if (!status)
        status = check_compat(given);
    return status ? status : run_single_report(given, format);
}
