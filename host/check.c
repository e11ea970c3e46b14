#include "commands.h"

static exit_status write_extra(scfw_session *session, const arguments *given, int option,
                               scfw_format format) {
    const char *path = option_value(given, option);
    return path ? write_result(session, given, format, path, false) : EXIT_DONE;
}

exit_status run_check(const arguments *given) {
    static const exit_status statuses[] = {[SCFW_VERDICT_PASS] = EXIT_DONE,
                                           [SCFW_VERDICT_FAIL] = EXIT_OVER_BUDGET,
                                           [SCFW_VERDICT_UNDECIDED] = EXIT_UNDECIDED};
    scfw_session *session;
    exit_status status = open_session(given, &session);
    if (!status)
        status = add_inputs(session, given->files.at, given->files.count);
    /* The files come first, since a closed pipe ends the session. */
    if (!status)
        status = write_extra(session, given, HOST_JUNIT, SCFW_FORMAT_CHECK_JUNIT);
    if (!status)
        status = write_extra(session, given, HOST_MARKDOWN, SCFW_FORMAT_CHECK_MARKDOWN);
    if (!status)
        status =
            write_result(session, given, SCFW_FORMAT_CHECK, option_value(given, HOST_OUTPUT), true);
    if (!status)
        status = statuses[scfw_last_verdict(session)];
    scfw_session_free(session);
    return status;
}
