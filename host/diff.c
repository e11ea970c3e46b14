/* `diff`: compares two profiles. */
#include "commands.h"
#include "steps.h"

static exit_status choose_diff_format(const arguments *given, scfw_format *format) {
    exit_status status = choose_format(given, format);
    if (status)
        return status;
    bool is_chosen = has_option(given, HOST_OUTPUT) || has_option(given, HOST_FORMAT);
    if (!is_chosen)
        *format = SCFW_FORMAT_DIFF;
    else if (*format == SCFW_FORMAT_SVG)
        *format = SCFW_FORMAT_DIFF_SVG;
    else if (*format == SCFW_FORMAT_FOLDED)
        *format = SCFW_FORMAT_DIFF_FOLDED;
    else
        return fail(EXIT_USAGE, "diff writes a table, svg or folded, and no other format; use -o "
                                "diff.svg or -o diff.folded");
    return EXIT_DONE;
}

exit_status run_diff(scfw_session *session, const arguments *given) {
    if (given->files.count != 2)
        return fail(
            EXIT_USAGE,
            "diff takes two files, BEFORE and AFTER; save each capture first with -o profile.cbor");
    const char *before = given->files.at[0];
    const char *after = given->files.at[1];

    scfw_format format;
    exit_status status = choose_diff_format(given, &format);
    if (status)
        return status;
    status = apply_options(session, given);
    if (status)
        return status;
    status = exit_status_of(session, scfw_set(session, SCFW_OPTION_BASELINE, before));
    if (status)
        return status;
    status = add_input(session, after);
    if (status)
        return status;
    return write_result(session, given, format, HOST_OUTPUT);
}
