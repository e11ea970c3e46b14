/* The main form: captures in, and a profile out in any format. */
#include "commands.h"
#include "steps.h"

exit_status run_collapse(scfw_session *session, const arguments *given) {
    scfw_format format;
    exit_status status = choose_format(given, &format);
    if (status)
        return status;
    status = apply_arguments(session, given);
    if (status)
        return status;
    return write_result_and_summary(session, given, format);
}
