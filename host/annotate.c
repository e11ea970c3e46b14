/* `annotate`: samples by source line and by instruction. */
#include "annotate/objdump.h"
#include "commands.h"
#include "steps.h"

exit_status run_annotate(scfw_session *session, const arguments *given) {
    exit_status status = apply_arguments(session, given);
    if (status)
        return status;
    objdump_runner runner = objdump_runner_new(option_value(given, HOST_OBJDUMP));
    scfw_on_disassemble(session, run_objdump, &runner);
    status = write_result_and_summary(session, given, SCFW_FORMAT_ANNOTATE);
    scfw_on_disassemble(session, NULL, NULL);
    objdump_runner_free(&runner);
    return status;
}
