/* A serial port on another machine, through the user's ssh. */
#include "connection/kinds.h"
#include "connection/ssh_arguments.h"

#include "base/text.h"
#include "os/program/clock.h"

#define OPEN_MARK "scfw-port-open"

/* The other machine has to put the port's settings back, and the network may be slow. */
enum { SSH_EXIT_WAIT_MS = 2000 };

/* The outer subshell keeps the port from becoming the session's terminal, whose loss would hang it
 * up. The text has no quote or `!` that another login shell would read differently. */
static char remote_command[] =
    "sh -c '("
    /* The port and its settings come on standard input, so that no shell ever parses them. */
    "IFS= read -r port && read -r baud flow || exit; "
    "case $port in /*) ;; *) port=./$port;; esac; "
    "[ -c \"$port\" ] || { printf \"%s: no such serial port\\n\" \"$port\" >&2; exit 3; }; "
    /* 3 is the port. 4 is our input, which a background job would not inherit as 0. */
    "exec 3<>\"$port\" 4<&0; "
    "saved=$(stty -g <&3) || exit; "
    /* A real port keeps -hupcl afterwards, since dropping DTR resets some boards. */
    "case $port in /dev/pts/*) keep=;; *) keep=-hupcl;; esac; "
    /* The last line has to run, however the session ends. */
    "trap : HUP PIPE TERM; "
    "if stty \"$baud\" raw -echo -iexten -hupcl clocal cs8 -parenb -cstopb $flow <&3; then "
    "echo " OPEN_MARK "; "
    /* Copy both ways, until the port or our input ends. */
    "cat <&3 2>/dev/null & reader=$!; "
    "{ cat <&4 >&3; kill $reader; } >/dev/null 2>&1 & "
    "wait $reader 2>/dev/null; fi; "
    "stty \"$saved\" $keep <&3 2>/dev/null"
    "); exit $?'";

exit_status ssh_check(const connection_settings *settings) {
    if (settings->ssh[0] == '-' || settings->ssh[0] == '\0')
        return fail(EXIT_USAGE, "--ssh takes a host, not \"%s\"; give options in --ssh-args",
                    settings->ssh);
    if (strchr(settings->port, '\n'))
        return fail(EXIT_USAGE, "the name after --port has a line end in it; take that out");
    ssh_arguments command;
    exit_status status = split_ssh_arguments(settings->ssh_arguments, &command);
    ssh_arguments_free(&command);
    return status;
}

static exit_status build_command(const connection_settings *settings, ssh_arguments *command) {
    exit_status status = split_ssh_arguments(settings->ssh_arguments, command);
    if (status)
        return status;
    char *last_words[] = {"-T", "--", (char *)settings->ssh, remote_command, NULL};
    for (size_t i = 0; i < COUNT_OF(last_words); i++)
        if (!VEC_PUSH(&command->words, last_words[i]))
            return out_of_memory();
    return EXIT_DONE;
}

static exit_status start_ssh(board_connection *connection, const connection_settings *settings) {
    ssh_arguments command;
    exit_status status = build_command(settings, &command);
    if (!status) {
        os_process_settings process = {
            .words = command.words.at, .uses_terminal = true, .exit_wait_ms = SSH_EXIT_WAIT_MS};
        status = process_open(connection, process);
    }
    ssh_arguments_free(&command);
    return status;
}

/* For stty, after `raw`, which turns XON and XOFF off. */
static const char *const flow_words[] = {
    [OS_SERIAL_FLOW_NONE] = "-crtscts",
    [OS_SERIAL_FLOW_RTS_CTS] = "crtscts",
    [OS_SERIAL_FLOW_XON_XOFF] = "-crtscts ixon ixoff",
};

/* A failed write needs no report: the mark that then does not come gives a better one. */
static void send_port_settings(board_connection *connection, const connection_settings *settings) {
    text lines = {0};
    text_format(&lines, "%s\n%lu %s\n", settings->port, settings->baud, flow_words[settings->flow]);
    connection_write(connection, text_string(&lines), settings->timeout_ms);
    free(lines.at);
}

/* A login script may print anything first. Reads byte by byte, to leave the board's alone. */
static exit_status await_mark(board_connection *connection, const connection_settings *settings) {
    static const char mark[] = OPEN_MARK "\n";
    int64_t deadline = os_now_ms() + settings->timeout_ms;
    size_t matched = 0;
    while (mark[matched]) {
        char byte;
        size_t size;
        os_stream_result result =
            connection_read(connection, &byte, sizeof byte, &size, deadline - os_now_ms());
        if (result == OS_STREAM_ENDED)
            return fail(
                EXIT_UNUSABLE,
                "%s: ssh ended before %s was open; see its message above, and check the host, "
                "the login, the port's name and permissions there, and that its stty knows the "
                "rate",
                settings->ssh, settings->port);
        if (result == OS_STREAM_QUIET || os_now_ms() > deadline)
            return fail(
                EXIT_UNUSABLE,
                "%s: ssh did not open %s in time; check the host and the login, or raise --timeout",
                settings->ssh, settings->port);
        /* The byte that spoils one match may begin the next. */
        if (byte != mark[matched])
            matched = 0;
        if (byte == mark[matched])
            matched++;
    }
    return EXIT_DONE;
}

exit_status ssh_open(board_connection *connection, const connection_settings *settings) {
    connection->name = settings->ssh;
    exit_status status = start_ssh(connection, settings);
    if (status)
        return status;
    send_port_settings(connection, settings);
    return await_mark(connection, settings);
}
