/* Decodes a group of samples from the compact format. */
#ifndef SCFW_CAPTURE_COMPACT_GROUP_H
#define SCFW_CAPTURE_COMPACT_GROUP_H

#include "capture/compact/recording.h"
#include "stream/sample.h"

/* Appends the samples to `out`. A malformed group adds nothing, and leaves *count 0. */
bool decode_group(span bytes, recording *facts, word_list *out, uint64_t *count);

#endif
