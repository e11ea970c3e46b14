/* Decodes a group of samples from the compact format. */
#ifndef SCFW_CAPTURE_COMPACT_GROUP_H
#define SCFW_CAPTURE_COMPACT_GROUP_H

#include "capture/compact/recording.h"
#include "capture/compact/sample_store.h"

typedef struct {
    uint64_t sample_count; /* 0 if the group is malformed */
    bool lacks_name;       /* a thread's or a mark's record has not come */
    time_span time;        /* all 0 in version 1 */
} group_summary;

/* Appends the samples to `store`. A malformed group adds nothing. */
bool decode_group(span bytes, recording *described, sample_store *store, group_summary *summary);

#endif
