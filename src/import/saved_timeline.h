/* Reads a saved profile's timeline: into the profile's own, or as a stream of samples again. */
#ifndef SCFW_IMPORT_SAVED_TIMELINE_H
#define SCFW_IMPORT_SAVED_TIMELINE_H

#include "base/cbor_reader.h"
#include "stream/reader.h"

/* The profile's ids, by the file's indexes. */
typedef struct {
    const id_list *strings, *stacks;
} saved_ids;

/* Whether the timeline's samples go to the sink in place of the stacks' sums. They do where time is
 * selected, and for an output of single samples if the timeline has them all. */
bool replays_saved_timeline(const reader_input *input, cbor_reader file);
/* Sets *is_malformed if the file is why it fails. */
bool read_saved_timeline(reader_input *input, cbor_reader file, saved_ids ids, bool *is_malformed);

#endif
