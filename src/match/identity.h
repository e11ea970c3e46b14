/* Compares a compact recording's build id and code checksums with the images. */
#ifndef SCFW_MATCH_IDENTITY_H
#define SCFW_MATCH_IDENTITY_H

#include "base/text.h"
#include "stream/sink.h"

/* From the best result to the worst. */
typedef enum {
    IDENTITY_UNTESTED,
    IDENTITY_SAME,
    IDENTITY_EXPLAINED, /* the code differs, but as flashing or debugging would change it */
    IDENTITY_DIFFERENT,
} identity;

/* `target` may be NULL. Says in `reason`, which may be NULL, what differs. */
identity compare_identity(const firmware_identity *target, const image_list *images, text *reason);

enum { CHECKSUM_TEXT_SIZE = 9 };
/* All of the recording's checksums in one, as 8 hex digits; empty if it has none. */
void describe_checksum(const firmware_identity *target, char hex[CHECKSUM_TEXT_SIZE]);

#endif
