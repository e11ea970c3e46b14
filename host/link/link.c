#include "link/kinds.h"

#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

bool wait_for(int fd, short events, int64_t wait_ms) {
    struct pollfd watched = {fd, events, 0};
    return poll(&watched, 1, (int)MIN(MAX(wait_ms, 0), INT32_MAX)) > 0;
}

void pause_ms(int64_t wait_ms) {
    wait_for(-1, 0, wait_ms);
}

void make_private(int fd) {
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

exit_status link_check(const link_settings *settings) {
    if (settings->ssh && !settings->port)
        return fail(EXIT_USAGE, "--ssh needs --port too, for the serial port on that machine");
    if (!!settings->port + !!settings->tcp + !!settings->exec != 1)
        return fail(EXIT_USAGE, "record needs exactly one way to the board: --port DEV, --tcp "
                                "HOST:PORT, --ssh HOST --port DEV, or --exec COMMAND");
    if (settings->ssh_arguments && !settings->ssh)
        return fail(EXIT_USAGE, "--ssh-args needs --ssh; add it, or leave them out");
    if ((settings->dtr || settings->rts) && (!settings->port || settings->ssh))
        return fail(EXIT_USAGE, "--dtr and --rts work on a local --port only; leave them out");
    if (settings->ssh)
        return ssh_check(settings);
    return settings->port  ? serial_check(settings)
           : settings->tcp ? tcp_check(settings)
                           : EXIT_DONE;
}

exit_status link_open(board_link *link, const link_settings *settings) {
    *link = (board_link){.in = -1, .out = -1};
    return (settings->ssh    ? ssh_open
            : settings->port ? serial_open
            : settings->tcp  ? tcp_open
                             : exec_open)(link, settings);
}

link_result link_read(board_link *link, char *bytes, size_t *size, int64_t wait_ms) {
    size_t capacity = *size;
    *size = 0;
    if (!wait_for(link->in, POLLIN, wait_ms))
        return LINK_QUIET;
    ssize_t got = read(link->in, bytes, capacity);
    if (got <= 0)
        return got < 0 && (errno == EAGAIN || errno == EINTR) ? LINK_QUIET : LINK_LOST;
    *size = link->filter ? link->filter(link, bytes, (size_t)got) : (size_t)got;
    return LINK_DATA;
}

bool link_write(board_link *link, const char *text, int64_t wait_ms) {
    for (int64_t deadline = now_ms() + wait_ms; *text;) {
        ssize_t written = write(link->out, text, strlen(text));
        if (written < 0 && ((errno != EAGAIN && errno != EINTR) || now_ms() >= deadline))
            return false;
        if (written < 0)
            wait_for(link->out, POLLOUT, deadline - now_ms());
        text += MAX(written, 0);
    }
    return true;
}

void link_close(board_link *link) {
    if (link->release)
        link->release(link);
    if (link->out >= 0 && link->out != link->in)
        close(link->out);
    if (link->in >= 0)
        close(link->in);
}
