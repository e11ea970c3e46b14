/* The subcommands, and the steps that they share. */
#ifndef SCFW_HOST_COMMANDS_H
#define SCFW_HOST_COMMANDS_H

#include "arguments.h"

typedef struct {
    command id;
    const char *name; /* NULL for the main form */
    const char *usage, *purpose, *examples;
    exit_status (*run)(const arguments *given);
} command_spec;

/* NULL if the word is no subcommand. */
const command_spec *command_named(const char *word);
const command_spec *command_of(command id);
void print_help(command id);

exit_status run_collapse(const arguments *given);
exit_status run_top(const arguments *given);
exit_status run_diff(const arguments *given);
exit_status run_check(const arguments *given);
exit_status run_record(const arguments *given);
exit_status run_doctor(const arguments *given);

/* A session with the command line's options. Free it whether or not this succeeds. */
exit_status open_session(const arguments *given, scfw_session **session);
exit_status add_inputs(scfw_session *session, const char *const *paths, size_t count);
/* The format that --format or the output's name asks for, if the other options allow it. */
exit_status choose_format(const arguments *given, scfw_format *format);
/* `path` may be NULL, for standard output. Prints the summary afterwards if asked to. */
exit_status write_result(scfw_session *session, const arguments *given, scfw_format format,
                         const char *path, bool summarise);
/* All of the above, for a command with one input list and one output. */
exit_status run_single_report(const arguments *given, scfw_format format);

#endif
