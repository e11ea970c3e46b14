/* Takes telnet's negotiation (RFC 854) out of a server's bytes. None of it is answered. */
#ifndef SCFW_HOST_CONNECTION_TELNET_H
#define SCFW_HOST_CONNECTION_TELNET_H

#include <stddef.h>

/* Where the last byte left off, since a command may be split between two reads. */
typedef enum {
    TELNET_IN_DATA,
    TELNET_AFTER_IAC,
    TELNET_BEFORE_OPTION,
    TELNET_IN_SUBOPTION,
    TELNET_AFTER_IAC_IN_SUBOPTION,
} telnet_position;

/* Works in place, and returns the size that is left. */
size_t telnet_remove_commands(telnet_position *position, char *bytes, size_t size);

#endif
