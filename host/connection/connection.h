/* The way to a board: a serial port, a socket, or a program's pipes. */
#ifndef SCFW_HOST_CONNECTION_CONNECTION_H
#define SCFW_HOST_CONNECTION_CONNECTION_H

#include "connection/telnet.h"
#include "messages.h"

#include "os/program/serial.h"

typedef enum { MODEM_LINE_UNCHANGED, MODEM_LINE_ON, MODEM_LINE_OFF } modem_line_level;

/* Each field is the option of its name. A string is NULL if its option was not given. */
typedef struct {
    const char *port;
    const char *tcp;
    const char *ssh;
    const char *ssh_arguments;
    const char *exec;
    unsigned long baud;
    os_serial_flow flow;
    modem_line_level dtr;
    modem_line_level rts;
    int64_t timeout_ms;
} connection_settings;

typedef struct {
    const char *name; /* for messages */
    os_stream stream;
    bool may_carry_telnet;
    telnet_position telnet;

    bool may_come_back;         /* after it is lost, so connection_reopen is worth trying */
    os_serial_name_info opened; /* what a local port's name stood for */

    /* A server may be one for RTT, where the target's input buffer is small. */
    bool is_paced;
    size_t untaken_size; /* bytes that may still lie in that buffer */
    int64_t written_ms;  /* when the last of them was sent */
} board_connection;

/* Refuses settings that cannot work, without touching anything. */
exit_status connection_check(const connection_settings *settings);
/* Close the connection whether or not this succeeds. */
exit_status connection_open(board_connection *connection, const connection_settings *settings);
/* Tries once to open a closed connection again, and reports nothing. */
bool connection_reopen(board_connection *connection, const connection_settings *settings,
                       int64_t wait_ms);
/* As os_stream_read, but gives only the board's own bytes, which may be none. */
os_stream_result connection_read(board_connection *connection, char *buffer, size_t capacity,
                                 size_t *size, int64_t wait_ms);
bool connection_write(board_connection *connection, const char *string, int64_t wait_ms);
/* The board has answered, so it has taken what was written. */
void connection_note_answer(board_connection *connection);
void connection_close(board_connection *connection);

#endif
