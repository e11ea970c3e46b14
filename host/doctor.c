/* `doctor`: what a build lacks for a good profile. */
#include "commands.h"
#include "steps.h"

exit_status run_doctor(scfw_session *session, const arguments *given) {
    /* Missing symbols are one of the findings here, and no reason to stop. */
    scfw_status allowed = scfw_set(session, SCFW_OPTION_ALLOW_STRIPPED, NULL);
    if (allowed != SCFW_OK)
        return exit_status_of(session, allowed);
    exit_status status = apply_arguments(session, given);
    if (status)
        return status;
    return write_result(session, given, SCFW_FORMAT_DOCTOR, HOST_OUTPUT);
}
