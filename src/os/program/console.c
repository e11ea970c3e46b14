#include "os/program/console.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

os_file os_standard_output(void) {
    return (os_file){.descriptor = STDOUT_FILENO, .is_open = true};
}

os_file_info os_standard_input_info(void) {
    return os_open_file_info((os_file){.descriptor = STDIN_FILENO, .is_open = true});
}

bool os_standard_error_is_terminal(void) {
    const char *type = getenv("TERM");
    if (type && strcmp(type, "dumb") == 0)
        return false;
    return isatty(STDERR_FILENO);
}
