#include "commands.h"

exit_status run_top(const arguments *given) {
    return run_single_report(given, SCFW_FORMAT_TOP);
}
