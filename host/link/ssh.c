/* A serial port on another machine, through the user's ssh. */
#include "link/kinds.h"
#include "link/ssh_arguments.h"

#include "base/text.h"

#define OPEN_MARK "scfw-port-open"

/* The port and the rate come on standard input, so that no shell ever parses them. The outer
 * subshell keeps the port from becoming the session's terminal, whose loss would hang it up. The
 * text has no quote or `!` that another login shell would read differently. */
static char remote_command[] =
    "sh -c '("
    "IFS= read -r port && read -r baud || exit; "
    "case $port in /*) ;; *) port=./$port;; esac; "
    "[ -c \"$port\" ] || { printf \"%s: no such serial port\\n\" \"$port\" >&2; exit 3; }; "
    "exec 3<>\"$port\" 4<&0; "
    "saved=$(stty -g <&3) || exit; "
    "case $port in /dev/pts/*) keep=;; *) keep=-hupcl;; esac; "
    "trap : HUP PIPE TERM; "
    "if stty \"$baud\" raw -echo -iexten -hupcl clocal cs8 -parenb -cstopb <&3; then "
    "echo " OPEN_MARK "; "
    "cat <&3 2>/dev/null & reader=$!; "
    "{ cat <&4 >&3; kill $reader; } >/dev/null 2>&1 & "
    "wait $reader 2>/dev/null; fi; "
    "stty \"$saved\" $keep <&3 2>/dev/null"
    "); exit $?'";

exit_status ssh_check(const link_settings *settings) {
    if (*settings->ssh == '-' || !*settings->ssh)
        return fail(EXIT_USAGE, "--ssh takes a host, not \"%s\"; give options in --ssh-args",
                    settings->ssh);
    if (strchr(settings->port, '\n'))
        return fail(EXIT_USAGE, "the name after --port has a line end in it; take that out");
    ssh_arguments extra;
    exit_status status = split_ssh_arguments(settings->ssh_arguments, &extra);
    ssh_arguments_free(&extra);
    return status;
}

/* A login script may print anything first. Reads byte by byte, to leave the board's alone. */
static exit_status await_port(board_link *link, const link_settings *settings) {
    static const char mark[] = OPEN_MARK "\n";
    int64_t deadline = now_ms() + settings->timeout_ms;
    for (size_t matched = 0; mark[matched];) {
        char byte;
        size_t size = 1;
        link_result result = link_read(link, &byte, &size, deadline - now_ms());
        if (result == LINK_LOST)
            return fail(
                EXIT_UNUSABLE,
                "%s: ssh ended before %s was open; see its message above, and check the host, "
                "the login, and the port's name and permissions there",
                settings->ssh, settings->port);
        if (result == LINK_QUIET || now_ms() > deadline)
            return fail(
                EXIT_UNUSABLE,
                "%s: ssh did not open %s in time; check the host and the login, or raise --timeout",
                settings->ssh, settings->port);
        matched = byte == mark[matched] ? matched + 1 : byte == *mark;
    }
    return EXIT_DONE;
}

exit_status ssh_open(board_link *link, const link_settings *settings) {
    char *rest[] = {"-T", "--", (char *)settings->ssh, remote_command, NULL};
    ssh_arguments command;
    text opening = {0};
    link->name = settings->ssh;
    exit_status status = split_ssh_arguments(settings->ssh_arguments, &command);
    for (size_t i = 0; !status && i < COUNT_OF(rest); i++)
        status = VEC_PUSH(&command.words, rest[i]) ? EXIT_DONE : out_of_memory();
    /* It stays in our process group, where it can ask for a password. */
    if (!status)
        status = process_open(link, command.words.at, false);
    text_format(&opening, "%s\n%lu\n", settings->port, settings->baud);
    if (!status)
        link_write(link, text_string(&opening), settings->timeout_ms);
    free(opening.at);
    ssh_arguments_free(&command);
    return status ? status : await_port(link, settings);
}
