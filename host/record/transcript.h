/* The file that gets the board's bytes as they arrive. */
#ifndef SCFW_HOST_RECORD_TRANSCRIPT_H
#define SCFW_HOST_RECORD_TRANSCRIPT_H

#include "arguments.h"

#include "base/text.h"
#include "os/file.h"

typedef struct {
    text path;
    os_file file;
    uint64_t size; /* written by us; an older file of that name stays until the first byte */
    bool is_new;   /* we created the file */
    bool ends_inside_line;
    bool has_failed; /* it has been reported, and nothing more is written */
} transcript;

/* --save, or a new name. Close the transcript whether or not this succeeds. */
exit_status transcript_open(transcript *log, const arguments *given);
exit_status transcript_append(transcript *log, const char *bytes, size_t size);
/* Ends the last line, if the board has left it open. */
exit_status transcript_end_line(transcript *log);
/* Moves what has come so far to a file of its own, and names that in a warning. */
exit_status transcript_set_aside(transcript *log);
/* Leaves no empty file behind. */
void transcript_close(transcript *log);

#endif
