/* A local serial port or pseudo-terminal. */
#include "connection/kinds.h"

#include "os/program/error.h"
#include "os/program/serial.h"

exit_status serial_check(const connection_settings *settings) {
    if (os_serial_supports_baud(settings->baud))
        return EXIT_DONE;
    return fail(EXIT_USAGE,
                "--baud %lu is no standard rate; choose one from %lu to %lu, such as 115200",
                settings->baud, os_serial_lowest_baud(), os_serial_highest_baud());
}

static exit_status cannot_open(const char *port, os_error error) {
    if (error.cause == OS_ERROR_BUSY)
        return fail(EXIT_UNUSABLE,
                    "%s: the port is busy; close the terminal or logger that has it open", port);
    if (error.cause == OS_ERROR_NOT_A_PORT)
        return fail(EXIT_UNUSABLE,
                    "%s: not a serial port; to read a saved log, leave out \"record\"", port);
    const char *remedy = error.cause == OS_ERROR_DENIED
                             ? "join the group that owns it (often dialout), and log in again"
                             : "check that the board is plugged in, and the port's name";
    return fail(EXIT_UNUSABLE, "%s: cannot open the port: %s; %s", port, error.description, remedy);
}

static void set_modem_line(board_connection *connection, os_serial_line line,
                           modem_line_level level, const char *option) {
    if (level == MODEM_LINE_UNCHANGED)
        return;
    bool is_set = level == MODEM_LINE_ON ? os_serial_raise_line(&connection->stream, line)
                                         : os_serial_drop_line(&connection->stream, line);
    if (!is_set)
        warn("%s has no modem lines, so %s has no effect", connection->name, option);
}

exit_status serial_open(board_connection *connection, const connection_settings *settings) {
    connection->name = settings->port;
    if (!os_serial_open(&connection->stream, settings->port))
        return cannot_open(settings->port, os_last_error());
    if (!os_serial_configure(&connection->stream, settings->baud)) {
        os_error error = os_last_error();
        return fail(EXIT_UNUSABLE, "%s: cannot set %lu baud: %s; choose another rate with --baud",
                    settings->port, settings->baud, error.description);
    }
    set_modem_line(connection, OS_SERIAL_DTR, settings->dtr, "--dtr");
    set_modem_line(connection, OS_SERIAL_RTS, settings->rts, "--rts");
    return EXIT_DONE;
}
