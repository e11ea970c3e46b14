#include "steps.h"

#include "output.h"

/* Zephyr's script has no such options, so its output cannot honour them. */
static exit_status check_compat(const arguments *given) {
    static const int reshaping[] = {SCFW_OPTION_KEEP_RECURSION, SCFW_OPTION_INLINE,
                                    SCFW_OPTION_LINES,          SCFW_OPTION_FOCUS,
                                    SCFW_OPTION_IGNORE,         SCFW_OPTION_THREAD,
                                    SCFW_OPTION_MAX_STACK,      SCFW_OPTION_BY_THREAD,
                                    SCFW_OPTION_NO_IDLE,        SCFW_OPTION_CPU,
                                    SCFW_OPTION_BY_CPU};
    if (!has_option(given, SCFW_OPTION_COMPAT))
        return EXIT_DONE;
    const option_spec *conflict = first_option_among(given, reshaping, COUNT_OF(reshaping));
    if (conflict)
        return fail(EXIT_USAGE,
                    "--compat prints exactly what Zephyr's script prints, so --%s cannot apply; "
                    "leave one of them out",
                    conflict->name);
    return EXIT_DONE;
}

exit_status choose_format(const arguments *given, scfw_format *format) {
    const char *name = option_value(given, HOST_FORMAT);
    const char *path = option_value(given, HOST_OUTPUT);
    *format = SCFW_FORMAT_FOLDED;
    if (name) {
        if (!scfw_format_by_name(name, format))
            return fail(EXIT_USAGE, "there is no format \"%s\"; --help lists them", name);
    } else if (path) {
        /* An ending that names no format leaves the default. */
        scfw_format_by_path(path, format);
    }
    return check_compat(given);
}

exit_status apply_options(scfw_session *session, const arguments *given) {
    for (size_t i = 0; i < given->options.count; i++) {
        const given_option *option = &given->options.at[i];
        if (option->spec->id >= FIRST_HOST_OPTION)
            continue;
        scfw_status status = scfw_set(session, (scfw_option)option->spec->id, option->value);
        if (status != SCFW_OK)
            return exit_status_of(session, status);
    }
    return EXIT_DONE;
}

exit_status add_input(scfw_session *session, const char *path) {
    return exit_status_of(session, scfw_add_input(session, path));
}

exit_status apply_arguments(scfw_session *session, const arguments *given) {
    exit_status status = apply_options(session, given);
    if (status)
        return status;
    for (size_t i = 0; i < given->files.count; i++) {
        status = add_input(session, given->files.at[i]);
        if (status)
            return status;
    }
    return EXIT_DONE;
}

/* A check that is stopped has no verdict, and `check | head` still has to exit with one. */
static scfw_write_fn write_function_for(scfw_format format) {
    bool is_check = format == SCFW_FORMAT_CHECK || format == SCFW_FORMAT_CHECK_JUNIT ||
                    format == SCFW_FORMAT_CHECK_MARKDOWN;
    return is_check ? output_write_to_the_end : output_write;
}

static exit_status write_and_close(scfw_session *session, scfw_format format, output *out) {
    scfw_status written = scfw_write(session, format, write_function_for(format), out);
    clear_progress();
    /* Why a write failed is known to the output, not to the session. */
    if (written == SCFW_OK || written == SCFW_WRITE_FAILED)
        return output_finish(out);
    output_discard(out);
    return exit_status_of(session, written);
}

exit_status write_result(scfw_session *session, const arguments *given, scfw_format format,
                         int path_option) {
    output out;
    exit_status status = output_open(&out, option_value(given, path_option), given);
    if (status)
        return status;
    return write_and_close(session, format, &out);
}

exit_status write_result_and_summary(scfw_session *session, const arguments *given,
                                     scfw_format format) {
    output out;
    exit_status status = output_open(&out, option_value(given, HOST_OUTPUT), given);
    if (status)
        return status;
    status = write_and_close(session, format, &out);
    if (status)
        return status;
    /* A closed pipe, as in `| head`, ends the program without a word. */
    if (!out.has_failed)
        inform("%s", scfw_summary(session));
    return EXIT_DONE;
}
