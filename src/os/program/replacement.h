/* A file that is replaced whole or not at all. The new contents go to a temporary file beside it,
 * which takes its name at the end. */
#ifndef SCFW_OS_PROGRAM_REPLACEMENT_H
#define SCFW_OS_PROGRAM_REPLACEMENT_H

#include "os/file.h"

typedef struct {
    os_file file; /* takes the new contents */
    char *temporary_path;
    char *final_path;
} os_replacement;

/* `path` names an ordinary file, a symbolic link to one, or nothing yet. The file keeps its
 * permissions. After a success, call one of the two below; an interrupt before then discards. */
bool os_replacement_begin(os_replacement *replacement, const char *path);
/* After a failure the old file is as it was. */
bool os_replacement_commit(os_replacement *replacement);
void os_replacement_discard(os_replacement *replacement);

#endif
