#include "commands.h"

static exit_status choose_diff_format(const arguments *given, scfw_format *format) {
    const char *path = option_value(given, HOST_OUTPUT);
    exit_status status = choose_format(given, format);
    if (status)
        return status;
    if (*format == SCFW_FORMAT_SVG)
        *format = SCFW_FORMAT_DIFF_SVG;
    else if (*format == SCFW_FORMAT_FOLDED)
        *format =
            path || option_value(given, HOST_FORMAT) ? SCFW_FORMAT_DIFF_FOLDED : SCFW_FORMAT_DIFF;
    else
        return fail(EXIT_USAGE, "diff writes a table, svg or folded, and no other format; use -o "
                                "diff.svg or -o diff.folded");
    return EXIT_DONE;
}

exit_status run_diff(const arguments *given) {
    if (given->files.count != 2)
        return fail(
            EXIT_USAGE,
            "diff takes two files, BEFORE and AFTER; save each capture first with -o profile.cbor");
    scfw_format format;
    scfw_session *session = NULL;
    exit_status status = choose_diff_format(given, &format);
    if (!status)
        status = open_session(given, &session);
    if (!status)
        status =
            exit_status_of(session, scfw_set(session, SCFW_OPTION_BASELINE, given->files.at[0]));
    if (!status)
        status = add_inputs(session, given->files.at + 1, 1);
    if (!status)
        status = write_result(session, given, format, option_value(given, HOST_OUTPUT), false);
    scfw_session_free(session);
    return status;
}
