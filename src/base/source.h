/* An input file or pipe, with its first bytes at hand. */
#ifndef SCFW_BASE_SOURCE_H
#define SCFW_BASE_SOURCE_H

#include "base/diag.h"
#include "base/span.h"
#include "os/file.h"

enum {
    /* Enough to tell the kinds of input apart, even behind a long boot log. */
    SOURCE_HEAD_SIZE = 1 << 16,
    /* Makes system calls rare, and still leaves the bytes in the CPU's cache for their reader. */
    SOURCE_READ_SIZE = 1 << 17,
};

/* A zeroed one is closed. */
typedef struct {
    char *name;
    diag *log;
    os_file file;
    bool seekable;
    span head;       /* owned; at most SOURCE_HEAD_SIZE */
    bool is_all;     /* the input ends with the head */
    uint64_t start;  /* where in the file the input begins */
    uint64_t offset; /* of the next byte to read */
    uint64_t size;   /* 0 when not known */
} source;

/* Opens the input and reads its whole head. "-" is standard input. Close the source whether or not
 * this succeeds. */
bool source_open(source *in, const char *path, diag *log);
/* The same with an empty head, for a caller that must not wait for more than a pipe has. */
bool source_open_without_head(source *in, const char *path, diag *log);
/* Adds what one read brings to the head. Only before the first source_read. */
bool source_grow_head(source *in);
bool source_has_whole_head(const source *in);

/* Starts with the head. Sets *size to 0 at the end. */
bool source_read(source *in, void *buffer, size_t capacity, size_t *size);
/* Everything from the start, in a block that the caller frees. Fails beyond `limit` bytes. */
bool source_read_all(source *in, size_t limit, char **bytes, size_t *size);
/* Reads a pipe to its end, into a scratch file that takes its place. Where no such file can be
 * made, the source stays as it is. Only before the first source_read. */
bool source_make_seekable(source *in);
/* Only for a seekable source. */
void source_rewind(source *in);
void source_close(source *in);

/* The error for an input of more than `limit` bytes. Returns false. */
bool refuse_large_input(diag *log, const char *name, size_t limit);

#endif
