/* Everything that goes to standard error. */
#ifndef SCFW_HOST_MESSAGES_H
#define SCFW_HOST_MESSAGES_H

#include <scfw/scfw.h>

#include "base/diag.h"
#include "base/span.h"
#include "os/program/console.h"

/* The program's exit status. A function that returns a failure has already reported it. */
typedef enum {
    EXIT_DONE = 0,
    EXIT_OVER_BUDGET = 1,
    EXIT_USAGE = 2,
    EXIT_UNUSABLE = 3, /* an input, an output or the board */
    EXIT_WRONG_ELF = 4,
    EXIT_UNDECIDED = 5,
} exit_status;

void messages_init(bool is_quiet);
/* Returns `status`. */
PRINTF_LIKE(2) exit_status fail(exit_status status, const char *format, ...);
PRINTF_LIKE(1) void warn(const char *format, ...);
PRINTF_LIKE(1) void inform(const char *format, ...);
/* On a terminal only, and at most ten times a second; the next message replaces it. */
PRINTF_LIKE(1) void show_progress(const char *format, ...);
/* Also takes a panel away. */
void clear_progress(void);

/* These are for what the user has asked to see, so --quiet does not hide them. */

/* On a terminal: shows printable lines under the messages, in place of the last ones. They are cut
 * to the width of panel_room, and must not be more than it has. The next message takes them away.
 */
void show_panel(span lines);
os_window_size panel_room(void);
PRINTF_LIKE(1) void show_line(const char *format, ...);

/* Sends the session's warnings and progress here. */
void show_messages_of(scfw_session *session);
/* Prints the session's error, if there is one. */
exit_status exit_status_of(const scfw_session *session, scfw_status status);
exit_status out_of_memory(void);

#endif
