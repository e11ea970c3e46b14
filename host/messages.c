#include "messages.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { PROGRESS_DELAY_MS = 400, PROGRESS_PERIOD_MS = 100, PROGRESS_WIDTH = 78 };

static struct {
    bool quiet, is_terminal, has_colour, shows_progress;
    int64_t next_progress;
} screen;

int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void messages_init(bool quiet) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    screen.quiet = quiet;
    screen.is_terminal = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
    screen.has_colour = screen.is_terminal && !(no_colour && *no_colour);
    screen.next_progress = now_ms() + PROGRESS_DELAY_MS;
}

void clear_progress(void) {
    if (screen.shows_progress)
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
    screen.shows_progress = false;
}

static void print(const char *level, const char *colour, const char *format, va_list arguments) {
    char message[DIAG_MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    make_printable(message);
    clear_progress();
    bool coloured = screen.has_colour && *level;
    fprintf(stderr, "stackcollapse-fw: %s%s%s%s\n", coloured ? colour : "", level,
            coloured ? "\x1b[0m" : "", message);
}

exit_status fail(exit_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print("error: ", "\x1b[1;31m", format, arguments);
    va_end(arguments);
    return status;
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!screen.quiet)
        print("warning: ", "\x1b[1;33m", format, arguments);
    va_end(arguments);
}

void inform(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!screen.quiet)
        print("", "", format, arguments);
    va_end(arguments);
}

void show_progress(const char *format, ...) {
    if (screen.quiet || !screen.is_terminal || now_ms() < screen.next_progress)
        return;
    char line[PROGRESS_WIDTH + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    make_printable(line);
    fprintf(stderr, "\r%-*s", PROGRESS_WIDTH, line);
    screen.shows_progress = true;
    screen.next_progress = now_ms() + PROGRESS_PERIOD_MS;
}

static void on_warning(void *context, const char *message) {
    (void)context;
    warn("%s", message);
}

static void on_progress(void *context, const char *file, uint64_t done, uint64_t total) {
    (void)context;
    if (total)
        show_progress("reading %.50s: %.0f%%", base_name(file),
                      100.0 * (double)done / (double)total);
    else
        show_progress("reading %.50s: %.0f MB", base_name(file), (double)done / 1e6);
}

void listen_to(scfw_session *session) {
    scfw_on_warning(session, on_warning, NULL);
    scfw_on_progress(session, on_progress, NULL);
}

exit_status exit_status_of(const scfw_session *session, scfw_status status) {
    if (status == SCFW_OK)
        return EXIT_DONE;
    return fail(status == SCFW_BAD_USAGE     ? EXIT_USAGE
                : status == SCFW_WRONG_IMAGE ? EXIT_WRONG_ELF
                                             : EXIT_UNUSABLE,
                "%s", scfw_error(session));
}

exit_status out_of_memory(void) {
    return fail(EXIT_UNUSABLE, "out of memory; free some, or split the input");
}
