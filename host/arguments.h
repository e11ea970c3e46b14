/* The command line, checked against the table of options. */
#ifndef SCFW_HOST_ARGUMENTS_H
#define SCFW_HOST_ARGUMENTS_H

#include "messages.h"

#include "base/vec.h"

typedef enum {
    COMMAND_COLLAPSE = 1,
    COMMAND_TOP = 2,
    COMMAND_DIFF = 4,
    COMMAND_CHECK = 8,
    COMMAND_RECORD = 16,
    COMMAND_DOCTOR = 32
} command;

/* The options that the program handles itself. The others carry their scfw_option. */
enum {
    HOST_OUTPUT = 1000,
    HOST_FORMAT,
    HOST_QUIET,
    HOST_HELP,
    HOST_VERSION,
    HOST_JUNIT,
    HOST_MARKDOWN,
    HOST_PORT,
    HOST_BAUD,
    HOST_DTR,
    HOST_RTS,
    HOST_TCP,
    HOST_SSH,
    HOST_SSH_ARGS,
    HOST_EXEC,
    HOST_DURATION,
    HOST_FREQ,
    HOST_ROUNDS,
    HOST_SEND,
    HOST_UNTIL,
    HOST_LISTEN,
    HOST_BUFFERED,
    HOST_RECORD_ARGS,
    HOST_SAVE,
    HOST_TIMEOUT,
};

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a switch */
    int id;
    unsigned commands;
    const char *help;
    char letter;
    bool is_input; /* its value names a file that is read */
} option_spec;

typedef struct {
    const option_spec *spec;
    const char *value;
} given_option;

typedef struct {
    command chosen;
    VEC(const char *) files;
    VEC(given_option) options;
} arguments;

/* Ends with an entry that has no name. */
extern const option_spec option_specs[];

/* Free the result whether or not this succeeds. */
exit_status parse_arguments(int count, char **words, arguments *given);
void arguments_free(arguments *given);
/* The last value given, "" for a switch, or NULL. */
const char *option_value(const arguments *given, int id);

#endif
