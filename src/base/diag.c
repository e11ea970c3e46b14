#include "base/diag.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

static void compose(char message[DIAG_MESSAGE_SIZE], const char *format, va_list arguments) {
    vsnprintf(message, DIAG_MESSAGE_SIZE, format, arguments);
    make_printable(message);
}

bool diag_fail(diag *log, scfw_status status, const char *format, ...) {
    if (log->status != SCFW_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    compose(log->error, format, arguments);
    va_end(arguments);
    log->status = status;
    return false;
}

void diag_warn(diag *log, const char *format, ...) {
    if (!log->on_warning)
        return;
    char message[DIAG_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    compose(message, format, arguments);
    va_end(arguments);
    log->on_warning(log->warning_context, message);
}
