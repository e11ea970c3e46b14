/* A file or a pipe, with its first bytes at hand, that can be read more than once. */
#ifndef SCFW_BASE_SOURCE_H
#define SCFW_BASE_SOURCE_H

#include "base/diag.h"
#include "base/span.h"
#include "os/file.h"

#include <stdio.h>

enum { SOURCE_HEAD_SIZE = 1 << 16 };

typedef struct {
    char *name;
    diag *log;
    os_file file;
    bool seekable;
    span head;       /* owned; the whole input when shorter than SOURCE_HEAD_SIZE */
    uint64_t start;  /* where in the file the input begins */
    uint64_t offset; /* of the next byte to read */
    uint64_t size;   /* 0 when not known */
    /* A pipe's later bytes are copied to `spool` until source_forget. */
    FILE *spool;
    uint64_t spooled;
    bool forgetful;
} source;

/* "-" is standard input. Close the source whether or not this succeeds. */
bool source_open(source *in, const char *path, diag *log);
/* Sets *size to 0 at the end. */
bool source_read(source *in, void *buffer, size_t capacity, size_t *size);
/* Everything from the start, in a block that the caller frees. Fails beyond `limit` bytes. */
bool source_read_all(source *in, size_t limit, char **bytes, size_t *size);
/* Promises that there will be no rewind. */
void source_forget(source *in);
bool source_rewind(source *in);
void source_close(source *in);

#endif
