/* The checksum of a saved profile; see docs/saved-profile.cddl.
 *
 * It covers bytes, so it cannot hold once another program has encoded the file anew. Two numbers
 * are therefore written longer than they need to be, which no encoder preserves: the size of the
 * outer map, and the checksum itself. Either shows that the bytes are still ours, so no single
 * damage can hide the checksum. */
#ifndef SCFW_PROFILE_SAVED_CHECKSUM_H
#define SCFW_PROFILE_SAVED_CHECKSUM_H

#include "base/text.h"

/* It must not move between the two calls below. */
typedef struct {
    text content; /* write the map's keys and values here */
    text *out;
    uint32_t crc;
} checksummed_output;

/* Starts the file, whose map has `keys` keys besides the checksum. */
void checksummed_start(checksummed_output *output, text *out, uint8_t keys);
/* Ends the file, and frees what the output holds. */
bool checksummed_finish(checksummed_output *output);

/* False for a file without a checksum. */
bool has_wrong_checksum(span file);

#endif
