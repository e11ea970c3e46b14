/* Chooses how many periods a sample stands for, so that the samples fit the ring and the link.
 *
 * The choice rests only on the past, and holds for samples that are still to come. So it cannot
 * favour any code, and the weighted shares stay unbiased. */
#ifndef SCFW_TARGET_SRC_TIMED_WEIGHT_H
#define SCFW_TARGET_SRC_TIMED_WEIGHT_H

#include <stdbool.h>
#include <stdint.h>

#define SCFW_OPEN_ENDED UINT32_MAX

/* Totals since the recording began. They may wrap. */
typedef struct {
    uint32_t periods;
    uint32_t samples;
    uint32_t stored_bytes;
    /* The printer's. */
    volatile uint32_t printed_bytes;
    volatile uint32_t catch_ups; /* how often it found no group to print */
} scfw_traffic;

/* Starts zeroed but for the first three fields. */
typedef struct {
    uint32_t weight; /* 1 at first */
    uint32_t room;   /* how many bytes may wait in the ring */
    bool streams;

    scfw_traffic reviewed; /* at the last review */
    uint32_t sample_size;  /* a running mean, in bytes */
    /* The link's speed: it printed so many bytes in so many periods. Older ones count less. */
    uint32_t link_bytes, link_periods;
    uint32_t periods_behind; /* since the printer last caught up */
} scfw_weigher;

bool scfw_review_is_due(const scfw_weigher *weigher, const scfw_traffic *traffic);

/* Sets weigher->weight. `periods_left` of the recording may be SCFW_OPEN_ENDED. */
void scfw_review_weight(scfw_weigher *weigher, const scfw_traffic *traffic, uint32_t periods_left);

#endif
