/* `check`: passes or fails a profile against budgets or a baseline. */
#include "commands.h"
#include "steps.h"

static exit_status write_if_asked(scfw_session *session, const arguments *given, scfw_format format,
                                  int path_option) {
    if (!has_option(given, path_option))
        return EXIT_DONE;
    return write_result(session, given, format, path_option);
}

static exit_status exit_status_of_verdict(scfw_verdict verdict) {
    if (verdict == SCFW_VERDICT_PASS)
        return EXIT_DONE;
    if (verdict == SCFW_VERDICT_FAIL)
        return EXIT_OVER_BUDGET;
    return EXIT_UNDECIDED;
}

exit_status run_check(scfw_session *session, const arguments *given) {
    exit_status status = apply_arguments(session, given);
    if (status)
        return status;
    status = write_if_asked(session, given, SCFW_FORMAT_CHECK_JUNIT, HOST_JUNIT);
    if (status)
        return status;
    status = write_if_asked(session, given, SCFW_FORMAT_CHECK_MARKDOWN, HOST_MARKDOWN);
    if (status)
        return status;
    status = write_result_and_summary(session, given, SCFW_FORMAT_CHECK);
    if (status)
        return status;
    return exit_status_of_verdict(scfw_last_verdict(session));
}
