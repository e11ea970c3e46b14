/* Leaves out the lines with which a rotated file repeats the end of the one before it. */
#ifndef SCFW_CAPTURE_LOG_OVERLAP_H
#define SCFW_CAPTURE_LOG_OVERLAP_H

#include "capture/log/rotation.h"

/* The longest overlap that is found: 900 words of a printbuf, or 100 compact lines. Each feeding
 * copies this much. */
enum { OVERLAP_LIMIT = 1 << 14 };

/* In bytes from the start of the first file. */
typedef struct {
    uint64_t start, end;
} repeated_bytes;

/* Starts zeroed. */
typedef struct {
    VEC(repeated_bytes) all;  /* ascending */
    size_t next;              /* the first that has not been passed */
    uint64_t offset;          /* of the next byte to be fed */
    char tail[OVERLAP_LIMIT]; /* the last bytes that were not left out */
    size_t tail_size;
} overlap_list;

/* Between two files. If the later one starts with an overlap, that will be left out. */
bool overlaps_find(overlap_list *overlaps, const log_end *end, span head, bool *is_found);
/* Consumes some of `bytes`, and returns what is to be read of that, which may be nothing. */
span overlaps_take_fresh(overlap_list *overlaps, span *bytes);
/* For when all files are fed again. */
void overlaps_rewind(overlap_list *overlaps);
void overlaps_free(overlap_list *overlaps);

#endif
