#include "connection/connection.h"

#include "connection/kinds.h"

#include "base/span.h"
#include "base/vec.h"
#include "os/program/clock.h"

#include <string.h>

enum {
    /* RTT's usual input buffer is a ring of 16 bytes, which holds 15. One is left for the line feed
     * that may remain when the board has answered. Older OpenOCD discards what does not fit. */
    RTT_INPUT_ROOM = 14,
    /* Far longer than a shell takes to poll that buffer, and too short for a user to mind. */
    RTT_DRAIN_MS = 100,
};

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

    bool has_handshake = settings->flow == OS_SERIAL_FLOW_RTS_CTS;
    if (has_handshake && settings->rts != MODEM_LINE_UNCHANGED)
        return fail(EXIT_USAGE, "--flow rtscts drives the RTS line itself; leave out --rts");
    if (settings->flow != OS_SERIAL_FLOW_NONE && !settings->port)
        return fail(EXIT_USAGE, "--flow works on a --port only; set it on the other end");

    if (settings->ssh)
        return ssh_check(settings);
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

bool connection_reopen(board_connection *connection, const connection_settings *settings,
                       int64_t wait_ms) {
    if (settings->tcp)
        return tcp_reopen(connection, settings, wait_ms);
    return serial_reopen(connection, settings);
}

os_stream_result connection_read(board_connection *connection, char *buffer, size_t capacity,
                                 size_t *size, int64_t wait_ms) {
    os_stream_result result = os_stream_read(&connection->stream, buffer, capacity, size, wait_ms);
    if (connection->may_carry_telnet)
        *size = telnet_remove_commands(&connection->telnet, buffer, *size);
    return result;
}

static void await_room(board_connection *connection, size_t size) {
    int64_t remaining_ms = connection->written_ms + RTT_DRAIN_MS - os_now_ms();
    if (remaining_ms > 0 && connection->untaken_size + size <= RTT_INPUT_ROOM)
        return;
    if (remaining_ms > 0)
        os_pause_ms((int)remaining_ms);
    connection->untaken_size = 0;
}

static bool write_in_pieces(board_connection *connection, span rest, int64_t wait_ms) {
    while (rest.size > 0) {
        size_t size = MIN(rest.size, RTT_INPUT_ROOM);
        await_room(connection, size);
        if (!os_stream_write(&connection->stream, rest.at, size, wait_ms))
            return false;
        connection->untaken_size += size;
        connection->written_ms = os_now_ms();
        rest = span_from(rest, size);
    }
    return true;
}

bool connection_write(board_connection *connection, const char *string, int64_t wait_ms) {
    if (connection->is_paced)
        return write_in_pieces(connection, span_of(string), wait_ms);
    return os_stream_write(&connection->stream, string, strlen(string), wait_ms);
}

void connection_note_answer(board_connection *connection) {
    connection->untaken_size = 0;
}

void connection_close(board_connection *connection) {
    os_stream_close(&connection->stream);
}
