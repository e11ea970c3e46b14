/* Whether the images are the firmware that made one dump, by its identity and by its addresses. */
#ifndef SCFW_MATCH_VERDICT_H
#define SCFW_MATCH_VERDICT_H

#include "match/identity.h"
#include "match/thresholds.h"

/* Starts zeroed but for `dump` and `addresses`. */
typedef struct {
    const dump_info *dump;
    image_list images;
    identity sameness;
    size_t compared_parts; /* of the code, when `sameness` was found */
    text difference;       /* in words, if `sameness` has one */
    evidence addresses;
} dump_fit;

/* For when `images` has been filled. */
bool compare_dump_identity(dump_fit *fit);
/* A busy target sends its checksum after its first samples. */
bool has_new_checksum(const dump_fit *fit);
/* Then the addresses need no look. */
bool is_decided_by_identity(const dump_fit *fit);
match verdict_of(const dump_fit *fit);
/* "ELF does not match dump N of FILE: REASONS", or "may not". */
void describe_mismatch(const dump_fit *fit, text *out);
void dump_fit_free(dump_fit *fit);

#endif
