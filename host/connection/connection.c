#include "connection/connection.h"

#include "connection/kinds.h"

#include <string.h>

static bool names_exactly_one_way(const connection_settings *settings) {
    int ways = 0;
    if (settings->port)
        ways++;
    if (settings->tcp)
        ways++;
    if (settings->exec)
        ways++;
    return ways == 1;
}

exit_status connection_check(const connection_settings *settings) {
    if (settings->ssh && !settings->port)
        return fail(EXIT_USAGE, "--ssh needs --port too, for the serial port on that machine");
    if (!names_exactly_one_way(settings))
        return fail(EXIT_USAGE, "record needs exactly one way to the board: --port DEV, --tcp "
                                "HOST:PORT, --ssh HOST --port DEV, or --exec COMMAND");
    if (settings->ssh_arguments && !settings->ssh)
        return fail(EXIT_USAGE, "--ssh-args needs --ssh; add it, or leave them out");

    bool sets_modem_line =
        settings->dtr != MODEM_LINE_UNCHANGED || settings->rts != MODEM_LINE_UNCHANGED;
    bool is_local_port = settings->port && !settings->ssh;
    if (sets_modem_line && !is_local_port)
        return fail(EXIT_USAGE, "--dtr and --rts work on a local --port only; leave them out");

    if (settings->ssh)
        return ssh_check(settings);
    if (settings->port)
        return serial_check(settings);
    if (settings->tcp)
        return tcp_check(settings);
    return EXIT_DONE;
}

exit_status connection_open(board_connection *connection, const connection_settings *settings) {
    *connection = (board_connection){0};
    if (settings->ssh)
        return ssh_open(connection, settings);
    if (settings->port)
        return serial_open(connection, settings);
    if (settings->tcp)
        return tcp_open(connection, settings);
    return exec_open(connection, settings);
}

os_stream_result connection_read(board_connection *connection, char *buffer, size_t capacity,
                                 size_t *size, int64_t wait_ms) {
    os_stream_result result = os_stream_read(&connection->stream, buffer, capacity, size, wait_ms);
    if (connection->may_carry_telnet)
        *size = telnet_remove_commands(&connection->telnet, buffer, *size);
    return result;
}

bool connection_write(board_connection *connection, const char *string, int64_t wait_ms) {
    return os_stream_write(&connection->stream, string, strlen(string), wait_ms);
}

void connection_close(board_connection *connection) {
    os_stream_close(&connection->stream);
}
