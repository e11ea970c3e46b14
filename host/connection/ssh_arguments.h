/* The user's --ssh-args, split into words and checked. */
#ifndef SCFW_HOST_CONNECTION_SSH_ARGUMENTS_H
#define SCFW_HOST_CONNECTION_SSH_ARGUMENTS_H

#include "messages.h"

#include "base/vec.h"

typedef struct {
    char *chars;       /* holds the words */
    VEC(char *) words; /* "ssh" first */
} ssh_arguments;

/* Quotes and backslashes work as in a shell; nothing is expanded. `line` may be NULL. Free the
 * result whether or not this succeeds. */
exit_status split_ssh_arguments(const char *line, ssh_arguments *split);
void ssh_arguments_free(ssh_arguments *split);

#endif
