/* Shortens a sample that starts as an earlier one in its group does.
 *
 * A sample shares entries only with the one just before it. On an RTOS that is seldom of the same
 * thread, so most samples come out whole, and repeat a stack that the group has seen. */
#ifndef SCFW_TARGET_SRC_TIMED_REPEAT_H
#define SCFW_TARGET_SRC_TIMED_REPEAT_H

#include <stdint.h>

enum { SCFW_ORIGINAL_LIMIT = 16 }; /* the format has a head for each */

/* The whole samples of the open group. Set `count` to 0 at a group's start. */
typedef struct {
    const uint8_t *first;
    unsigned count;
    uint16_t offsets[SCFW_ORIGINAL_LIMIT]; /* from `first` */
} scfw_originals;

/* Takes the sample from `start` up to `end`, and returns where it ends now. */
uint8_t *scfw_shorten_sample(scfw_originals *originals, uint8_t *start, uint8_t *end);

#endif
