/* The steps from a command line to a written result. */
#include "commands.h"
#include "output.h"

#include <errno.h>

exit_status open_session(const arguments *given, scfw_session **session) {
    *session = scfw_session_new();
    if (!*session)
        return out_of_memory();
    listen_to(*session);
    scfw_status status = given->chosen == COMMAND_DOCTOR
                             ? scfw_set(*session, SCFW_OPTION_ALLOW_STRIPPED, NULL)
                             : SCFW_OK;
    for (size_t i = 0; status == SCFW_OK && i < given->options.count; i++) {
        const given_option *option = &given->options.at[i];
        if (option->spec->id < HOST_OUTPUT)
            status = scfw_set(*session, (scfw_option)option->spec->id, option->value);
    }
    return exit_status_of(*session, status);
}

exit_status add_inputs(scfw_session *session, const char *const *paths, size_t count) {
    scfw_status status = SCFW_OK;
    for (size_t i = 0; status == SCFW_OK && i < count; i++)
        status = scfw_add_input(session, paths[i]);
    return exit_status_of(session, status);
}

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

exit_status choose_format(const arguments *given, scfw_format *format) {
    const char *name = option_value(given, HOST_FORMAT), *path = option_value(given, HOST_OUTPUT);
    *format = SCFW_FORMAT_FOLDED;
    if (!name && path)
        scfw_format_by_path(path, format);
    return !name || scfw_format_by_name(name, format)
               ? check_compat(given)
               : fail(EXIT_USAGE, "there is no format \"%s\"; --help lists them", name);
}

exit_status write_result(scfw_session *session, const arguments *given, scfw_format format,
                         const char *path, bool summarise) {
    output out;
    exit_status status = output_open(&out, path, given);
    scfw_status written = status ? SCFW_OK : scfw_write(session, format, output_write, &out);
    if (!status && written != SCFW_WRITE_FAILED)
        status = exit_status_of(session, written);
    exit_status closed = output_close(&out, !status);
    if (!status && !out.error && summarise)
        inform("%s", scfw_summary(session));
    clear_progress();
    return status ? status : closed;
}

exit_status run_single_report(const arguments *given, scfw_format format) {
    scfw_session *session;
    exit_status status = open_session(given, &session);
    if (!status)
        status = add_inputs(session, given->files.at, given->files.count);
    if (!status)
        status = write_result(session, given, format, option_value(given, HOST_OUTPUT),
                              format != SCFW_FORMAT_DOCTOR);
    scfw_session_free(session);
    return status;
}
