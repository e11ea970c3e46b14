#include "commands.h"

exit_status run_collapse(const arguments *given) {
    scfw_format format;
    exit_status status = choose_format(given, &format);
    return status ? status : run_single_report(given, format);
}
