/* Standard output, or a file that appears only once it is whole. */
#ifndef SCFW_HOST_OUTPUT_H
#define SCFW_HOST_OUTPUT_H

#include "arguments.h"

#include <sys/stat.h>

typedef struct {
    const char *name;
    int fd;
    int error;
    char *temporary, *final; /* NULL when writing in place */
} output;

/* NULL and "-" are standard output. Refuses to replace one of the command's inputs. */
exit_status output_open(output *out, const char *path, const arguments *given);
bool is_among_files(const arguments *given, const struct stat *file);
/* An scfw_write_fn. */
bool output_write(void *context, const void *bytes, size_t size);
/* Puts the file in place if `keep`, and reports a failed write. A closed pipe is no failure. */
exit_status output_close(output *out, bool keep);

#endif
