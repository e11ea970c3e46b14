/* The steps from a command line to a written result, which the subcommands share. */
#ifndef SCFW_HOST_STEPS_H
#define SCFW_HOST_STEPS_H

#include "arguments.h"

/* The format that --format or the output's name asks for, if the other options allow it. */
exit_status choose_format(const arguments *given, scfw_format *format);

/* Gives the session those options of the command line that are the library's. */
exit_status apply_options(scfw_session *session, const arguments *given);
exit_status add_input(scfw_session *session, const char *path);
/* The options, and then every file. */
exit_status apply_arguments(scfw_session *session, const arguments *given);

/* Writes to the file that the option with this id names, or without it to standard output. */
exit_status write_result(scfw_session *session, const arguments *given, scfw_format format,
                         int path_option);
/* The same for -o, and then prints the line on what was read. */
exit_status write_result_and_summary(scfw_session *session, const arguments *given,
                                     scfw_format format);

#endif
