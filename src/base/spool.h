/* A copy of bytes that come only once, as from a pipe, in case they have to be read again. */
#ifndef SCFW_BASE_SPOOL_H
#define SCFW_BASE_SPOOL_H

#include "base/text.h"
#include "os/file.h"

/* Starts zeroed. The first bytes stay in memory, and the rest go to a scratch file. */
typedef struct {
    text memory;
    os_file file;
    bool is_incomplete; /* the scratch file could not be written */
} spool;

/* Fails only when memory runs out, since most copies are never needed. */
bool spool_append(spool *copy, span bytes);
/* Sets *size to 0 at the end. Fails if the copy is incomplete. */
bool spool_read(const spool *copy, uint64_t offset, void *buffer, size_t capacity, size_t *size);
/* Leaves the spool empty and usable. */
void spool_clear(spool *copy);

#endif
