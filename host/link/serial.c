/* A local serial port or pseudo-terminal. */
#define _DEFAULT_SOURCE  /* NOLINT: flock, cfmakeraw and the modem lines are beyond POSIX */
#define _DARWIN_C_SOURCE /* NOLINT */

#include "link/kinds.h"

#include "base/span.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* clang-format off */
#define RATE(baud) {baud, B##baud}
static const struct {
    unsigned long baud;
    speed_t code;
} rates[] = {
    RATE(1200), RATE(2400), RATE(4800), RATE(9600), RATE(19200), RATE(38400), RATE(57600),
    RATE(115200), RATE(230400),
#ifdef B4000000
    RATE(460800), RATE(500000), RATE(576000), RATE(921600), RATE(1000000), RATE(1152000),
    RATE(1500000), RATE(2000000), RATE(2500000), RATE(3000000), RATE(3500000), RATE(4000000),
#endif
};
/* clang-format on */

static speed_t code_of(unsigned long baud) {
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (rates[i].baud == baud)
            return rates[i].code;
    return B0;
}

exit_status serial_check(const link_settings *settings) {
    return code_of(settings->baud) != B0
               ? EXIT_DONE
               : fail(EXIT_USAGE,
                      "--baud %lu is no standard rate; choose one from 1200 to %lu, such as 115200",
                      settings->baud, rates[COUNT_OF(rates) - 1].baud);
}

static exit_status cannot_open(const char *port, int error) {
    if (error == EBUSY || error == EWOULDBLOCK)
        return fail(EXIT_UNUSABLE,
                    "%s: the port is busy; close the terminal or logger that has it open", port);
    if (error == ENOTTY)
        return fail(EXIT_UNUSABLE,
                    "%s: not a serial port; to read a saved log, leave out \"record\"", port);
    return fail(EXIT_UNUSABLE, "%s: cannot open the port: %s; %s", port, strerror(error),
                error == EACCES || error == EPERM
                    ? "join the group that owns it (often dialout), and log in again"
                    : "check that the board is plugged in, and the port's name");
}

/* minicom and ser2net announce themselves in a file, and take no lock on the port itself. */
static bool has_lock_file(const char *port) {
    char *real = realpath(port, NULL), text[256];
    snprintf(text, sizeof text, "/var/lock/LCK..%.200s", base_name(real ? real : port));
    free(real);
    FILE *lock = fopen(text, "r");
    long owner = lock && fgets(text, sizeof text, lock) ? strtol(text, NULL, 10) : 0;
    if (lock)
        fclose(lock);
    return owner > 0 && (kill((pid_t)owner, 0) == 0 || errno == EPERM);
}

static void restore(board_link *link) {
    int lines;
    /* With HUPCL back, closing would drop DTR and RTS, and the next opening would raise them. */
    if (ioctl(link->in, TIOCMGET, &lines) == 0)
        link->saved_settings.c_cflag &= ~(tcflag_t)HUPCL;
    tcsetattr(link->in, TCSANOW, &link->saved_settings);
}

static void set_line(const board_link *link, int line, line_state state, const char *option) {
    if (state && ioctl(link->in, state == LINE_ON ? TIOCMBIS : TIOCMBIC, &line) != 0)
        warn("%s has no modem lines, so %s has no effect", link->name, option);
}

exit_status serial_open(board_link *link, const link_settings *settings) {
    link->name = settings->port;
    if (has_lock_file(settings->port))
        return cannot_open(link->name, EBUSY);
    link->in = link->out = open(settings->port, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (link->in < 0 || tcgetattr(link->in, &link->saved_settings) != 0 ||
        (flock(link->in, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK))
        return cannot_open(link->name, errno);
    link->release = restore;

    struct termios raw = link->saved_settings;
    cfmakeraw(&raw);
    raw.c_iflag &= ~(tcflag_t)IXOFF;
    raw.c_cflag = (raw.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(HUPCL | CSTOPB);
    cfsetspeed(&raw, code_of(settings->baud));
    if (tcsetattr(link->in, TCSANOW, &raw) != 0)
        return fail(EXIT_UNUSABLE, "%s: cannot set %lu baud: %s; choose another rate with --baud",
                    link->name, settings->baud, strerror(errno));
    set_line(link, TIOCM_DTR, settings->dtr, "--dtr");
    set_line(link, TIOCM_RTS, settings->rts, "--rts");
    return EXIT_DONE;
}
