/* A byte stream to a board: a serial port, a socket, or a program's pipes. */
#ifndef SCFW_HOST_LINK_LINK_H
#define SCFW_HOST_LINK_LINK_H

#include "messages.h"

#include <sys/types.h>
#include <termios.h>

typedef enum { LINE_UNCHANGED, LINE_ON, LINE_OFF } line_state;

typedef struct {
    const char *port, *tcp, *ssh, *exec, *ssh_arguments;
    unsigned long baud;
    line_state dtr, rts;
    int64_t timeout_ms;
} link_settings;

typedef struct board_link {
    const char *name;
    int in, out; /* non-blocking; they may be the same */
    /* Optional. Takes out what is not the board's, and returns the size that is left. */
    size_t (*filter)(struct board_link *link, char *bytes, size_t size);
    void (*release)(struct board_link *link); /* optional; runs before the files are closed */
    struct termios saved_settings;
    pid_t child;
    bool child_has_group;
    unsigned telnet_state;
} board_link;

typedef enum { LINK_DATA, LINK_QUIET, LINK_LOST } link_result;

/* Refuses settings that cannot work, without touching anything. */
exit_status link_check(const link_settings *settings);
/* Close the link whether or not this succeeds. */
exit_status link_open(board_link *link, const link_settings *settings);
/* *size is the buffer's, then the data's. A signal ends the wait early. */
link_result link_read(board_link *link, char *bytes, size_t *size, int64_t wait_ms);
bool link_write(board_link *link, const char *text, int64_t wait_ms);
void link_close(board_link *link);

#endif
