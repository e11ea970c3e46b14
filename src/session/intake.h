/* Brings one input's bytes to its reader, whether they come from a file, a pipe or the caller. */
#ifndef SCFW_SESSION_INTAKE_H
#define SCFW_SESSION_INTAKE_H

#include "base/spool.h"
#include "session/pipeline.h"

/* A zeroed one is closed. It must not move while it is open. */
typedef struct {
    pipeline *stages;
    const input_format *format;
    reader_input input;
    void *reader;
    text whole; /* for a format that needs all its bytes at once */
    /* For a second reading: the files that were fed, and then the bytes from the first pipe on. */
    VEC(source *) files;
    spool copy;
} intake;

/* Close the intake whether or not this succeeds. The name and the head are borrowed until then, and
 * the head has to be the first thing that is fed. */
bool intake_open(intake *entry, pipeline *stages, const input_format *format, const char *name,
                 span head);
bool intake_feed(intake *entry, span bytes);
bool intake_finish(intake *entry);
void intake_close(intake *entry);

/* Feeds a file or a pipe, which is borrowed for as long as `input.may_read_again` is set. If
 * `live_output` is not NULL, it is drained whenever a pipe may make us wait. */
bool intake_feed_source(intake *entry, source *in, text *live_output);
/* Whether `next`, which has the same format, is a further part of what has been fed. */
bool intake_goes_on_in(intake *entry, const source *next, bool *goes_on);

#endif
