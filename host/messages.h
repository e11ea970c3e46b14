/* Everything that goes to standard error. */
#ifndef SCFW_HOST_MESSAGES_H
#define SCFW_HOST_MESSAGES_H

#include <scfw/scfw.h>

typedef enum {
    EXIT_DONE,
    EXIT_OVER_BUDGET,
    EXIT_USAGE,
    EXIT_UNUSABLE,
    EXIT_WRONG_ELF,
    EXIT_UNDECIDED
} exit_status;

#define FORMATS(at) __attribute__((format(printf, at, (at) + 1)))

void messages_init(bool quiet);
/* Returns `status`. */
FORMATS(2) exit_status fail(exit_status status, const char *format, ...);
FORMATS(1) void warn(const char *format, ...);
FORMATS(1) void inform(const char *format, ...);
/* On a terminal only, and at most ten times a second; the next message replaces it. */
FORMATS(1) void show_progress(const char *format, ...);
void clear_progress(void);

/* Sends the session's warnings and progress here. */
void listen_to(scfw_session *session);
/* Prints the session's error, if there is one. */
exit_status exit_status_of(const scfw_session *session, scfw_status status);
exit_status out_of_memory(void);

/* Milliseconds on a clock that never steps. */
int64_t now_ms(void);

#endif
