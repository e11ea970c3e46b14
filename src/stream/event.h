/* What happens between samples. */
#ifndef SCFW_STREAM_EVENT_H
#define SCFW_STREAM_EVENT_H

#include <stddef.h>
#include <stdint.h>

/* A mark that the firmware made, or else a gap in which samples and marks are lost. A gap without a
 * length has lost only marks. */
typedef struct {
    uint64_t time_ns;
    uint64_t length_ns; /* of a gap */
    const char *mark;   /* its name; NULL for a gap */
    uint64_t repeats;   /* how many more such marks came, whose own times are not known */
    size_t next_sample; /* it comes before this sample of its batch */
} stream_event;

#endif
