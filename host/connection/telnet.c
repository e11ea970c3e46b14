#include "connection/telnet.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    IAC = 255, /* "interpret as command" starts every command; twice, it is a data byte */
    DONT = 254,
    WILL = 251, /* WILL, WONT, DO and DONT are followed by an option's number */
    BEGIN_SUBOPTION = 250,
    END_SUBOPTION = 240,
    LOWEST_COMMAND = END_SUBOPTION,
};

static telnet_position position_after_command(uint8_t command) {
    if (command == BEGIN_SUBOPTION)
        return TELNET_IN_SUBOPTION;
    if (command >= WILL && command <= DONT)
        return TELNET_BEFORE_OPTION;
    return TELNET_IN_DATA;
}

static telnet_position next_position(telnet_position position, uint8_t byte) {
    switch (position) {
    case TELNET_IN_DATA:
        return byte == IAC ? TELNET_AFTER_IAC : TELNET_IN_DATA;
    case TELNET_AFTER_IAC:
        return position_after_command(byte);
    case TELNET_IN_SUBOPTION:
        if (byte == IAC)
            return TELNET_AFTER_IAC_IN_SUBOPTION;
        /* On a raw port, noise can look like the start of one; no real one holds a line end. */
        return byte == '\n' ? TELNET_IN_DATA : TELNET_IN_SUBOPTION;
    case TELNET_AFTER_IAC_IN_SUBOPTION:
        return byte == END_SUBOPTION ? TELNET_IN_DATA : TELNET_IN_SUBOPTION;
    case TELNET_BEFORE_OPTION:
        break;
    }
    return TELNET_IN_DATA;
}

static bool is_data(telnet_position position, uint8_t byte) {
    if (position == TELNET_IN_DATA)
        return byte != IAC;
    /* If no command follows, the IAC was noise on a raw port. */
    if (position == TELNET_AFTER_IAC)
        return byte == IAC || byte < LOWEST_COMMAND;
    return false;
}

size_t telnet_remove_commands(telnet_position *position, char *bytes, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = (uint8_t)bytes[i];
        if (is_data(*position, byte)) {
            bytes[kept] = bytes[i];
            kept++;
        }
        *position = next_position(*position, byte);
    }
    return kept;
}
