/* The file that gets the board's bytes as they arrive. */
#ifndef SCFW_HOST_RECORD_TRANSCRIPT_H
#define SCFW_HOST_RECORD_TRANSCRIPT_H

#include "arguments.h"

#include "base/text.h"

typedef struct {
    text path;
    int fd;
    uint64_t size;
    bool is_new; /* an older file of that name stays until the first byte comes */
} transcript;

/* --save, or a new name. Close the transcript whether or not this succeeds. */
exit_status transcript_open(transcript *log, const arguments *given);
exit_status transcript_append(transcript *log, const char *bytes, size_t size);
/* Moves what has come so far to a file of its own, and names that in a warning. */
exit_status transcript_set_aside(transcript *log);
/* Leaves no empty file behind. */
void transcript_close(transcript *log);

#endif
