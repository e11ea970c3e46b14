/* A TCP connection, raw or with telnet's negotiation in it. */
#include "link/kinds.h"

#include "base/span.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { END_SUBOPTION = 240, SUBOPTION = 250, WILL = 251, COMMAND = 255 };
enum { IN_DATA, AFTER_COMMAND, BEFORE_OPTION, IN_SUBOPTION, AFTER_SUBOPTION_COMMAND };
enum { HOST_LIMIT = 256, SERVER_START_MS = 1000 };

static unsigned next_telnet_state(unsigned state, uint8_t byte) {
    switch (state) {
    case IN_DATA:
        return byte == COMMAND ? AFTER_COMMAND : IN_DATA;
    case AFTER_COMMAND:
        return byte == SUBOPTION                 ? IN_SUBOPTION
               : byte >= WILL && byte != COMMAND ? BEFORE_OPTION
                                                 : IN_DATA;
    case IN_SUBOPTION:
        /* On a raw port, noise can look like the start of one; no real one holds a line end. */
        return byte == COMMAND ? AFTER_SUBOPTION_COMMAND : byte == '\n' ? IN_DATA : IN_SUBOPTION;
    case AFTER_SUBOPTION_COMMAND:
        return byte == END_SUBOPTION ? IN_DATA : IN_SUBOPTION;
    default:
        return IN_DATA;
    }
}

static size_t drop_telnet(board_link *link, char *bytes, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = (uint8_t)bytes[i];
        unsigned state = link->telnet_state;
        link->telnet_state = next_telnet_state(state, byte);
        if (state == IN_DATA ? byte != COMMAND
                             : state == AFTER_COMMAND && (byte == COMMAND || byte < END_SUBOPTION))
            bytes[kept++] = bytes[i];
    }
    return kept;
}

/* Returns the port, or NULL if the address has no such form. */
static const char *split_address(const char *address, char host[HOST_LIMIT]) {
    const char *colon = strrchr(address, ':');
    span name = {address, colon ? (size_t)(colon - address) : 0},
         digits = span_of(colon ? colon + 1 : "");
    uint64_t port;
    if (span_ends(name, "]") && span_take(&name, "["))
        name.size--;
    if (name.size >= HOST_LIMIT || !span_take_decimal(&digits, &port) || digits.size || !port ||
        port > UINT16_MAX)
        return NULL;
    snprintf(host, HOST_LIMIT, "%.*s", (int)name.size, name.at);
    return colon + 1;
}

exit_status tcp_check(const link_settings *settings) {
    char host[HOST_LIMIT];
    return split_address(settings->tcp, host)
               ? EXIT_DONE
               : fail(EXIT_USAGE, "--tcp takes HOST:PORT, such as localhost:19021, not \"%s\"",
                      settings->tcp);
}

/* Returns 0, or the error. */
static int connect_to(board_link *link, const struct addrinfo *address, int64_t wait_ms) {
    int fd = socket(address->ai_family, address->ai_socktype, address->ai_protocol), error = 0;
    socklen_t size = sizeof error;
    if (fd < 0)
        return errno;
    make_private(fd);
    if (connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS)
        error = errno;
    else if (!wait_for(fd, POLLOUT, wait_ms) ||
             getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size) != 0)
        error = ETIMEDOUT;
    if (error)
        close(fd);
    else
        link->in = link->out = fd;
    return error;
}

exit_status tcp_open(board_link *link, const link_settings *settings) {
    char host[HOST_LIMIT] = "";
    const char *port = split_address(settings->tcp, host);
    struct addrinfo *addresses, hints = {.ai_socktype = SOCK_STREAM};
    link->name = settings->tcp;
    link->filter = drop_telnet;
    int error = getaddrinfo(*host ? host : NULL, port, &hints, &addresses);
    if (error)
        return fail(EXIT_UNUSABLE, "%s: %s; check the host's name", link->name,
                    gai_strerror(error));
    /* A rig often starts the server just before us. */
    for (int64_t start = now_ms();; pause_ms(50)) {
        for (const struct addrinfo *each = addresses; each && link->in < 0; each = each->ai_next)
            error = connect_to(link, each, start + settings->timeout_ms - now_ms());
        if (error != ECONNREFUSED || now_ms() > start + SERVER_START_MS)
            break;
    }
    freeaddrinfo(addresses);
    return error ? fail(EXIT_UNUSABLE,
                        "%s: cannot connect: %s; check that the server runs, and its port",
                        link->name, strerror(error))
                 : EXIT_DONE;
}
