/* `top`: a table of the hottest functions. */
#include "commands.h"
#include "steps.h"

exit_status run_top(scfw_session *session, const arguments *given) {
    exit_status status = apply_arguments(session, given);
    if (status)
        return status;
    return write_result_and_summary(session, given, SCFW_FORMAT_TOP);
}
