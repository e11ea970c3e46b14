/* Slows the sampling to what the ring and the link carry, and speeds it up again. */
#include "timed_weight.h"

#include "scale.h"

enum {
    /* A review comes after a sixteenth of the room, so that a wrong weight fills little of it. */
    REVIEWS_PER_RING = 16,
    /* It also comes after this many periods, so that a large weight does not outlast its cause. */
    PERIODS_PER_REVIEW = 128,
    /* A stream keeps its weight while less than a quarter of the room is in use: a printer that
     * keeps up on average is still behind after each group. */
    HARMLESS_BACKLOG_PARTS = 4,
    /* An overload is expected to last as long again as it has, and at least this many periods.
     * Fewer would spend the room on its first moments; more would slow down much for a short one.
     */
    SHORTEST_OVERLOAD = 1024,
    /* One review in which the link happened to stand still must not all but end the sampling. */
    LARGEST_GROWTH = 4,
    /* Nor may a weight outlast an overload by much, since the next review waits for a sample. It
     * stays below an eighth of the overload so far, unless it is small anyway. */
    OVERLOAD_PARTS = 8,
    SMALL_WEIGHT = 32,
    /* An eighth of the link is left unplanned, so that a backlog shrinks. */
    LINK_PARTS = 8,
    /* Over ten minutes at 100 Hz, and still three bytes on the wire. */
    LARGEST_WEIGHT = UINT16_MAX,
};

bool scfw_review_is_due(const scfw_weigher *weigher, const scfw_traffic *traffic) {
    if (traffic->periods - weigher->reviewed.periods >= PERIODS_PER_REVIEW)
        return true;
    uint32_t stored = traffic->stored_bytes - weigher->reviewed.stored_bytes;
    return stored >= weigher->room / REVIEWS_PER_RING;
}

/* Takes in what has happened since the last review. */
static void update_estimates(scfw_weigher *weigher, const scfw_traffic *traffic) {
    scfw_traffic *last = &weigher->reviewed;
    uint32_t periods = traffic->periods - last->periods;
    uint32_t samples = traffic->samples - last->samples;
    if (samples > 0) {
        uint32_t size = (traffic->stored_bytes - last->stored_bytes) / samples + 1;
        weigher->sample_size = weigher->sample_size ? (weigher->sample_size + size) / 2 : size;
    }
    weigher->link_bytes = weigher->link_bytes / 2 + (traffic->printed_bytes - last->printed_bytes);
    weigher->link_periods = weigher->link_periods / 2 + periods;
    weigher->periods_behind += periods;
    if (traffic->catch_ups != last->catch_ups)
        weigher->periods_behind = 0;

    /* By field, since copying the struct may call memcpy. */
    last->periods = traffic->periods;
    last->samples = traffic->samples;
    last->stored_bytes = traffic->stored_bytes;
    last->printed_bytes = traffic->printed_bytes;
    last->catch_ups = traffic->catch_ups;
}

/* The smallest weight at which the samples of so many periods fit into the free room and what the
 * link prints meanwhile. */
static uint32_t weight_to_last(const scfw_weigher *weigher, uint32_t backlog, uint32_t periods) {
    uint32_t free_room = backlog < weigher->room ? weigher->room - backlog : 0;
    uint32_t planned_bytes = weigher->link_bytes - weigher->link_bytes / LINK_PARTS;
    uint64_t printed = scfw_scale(periods, planned_bytes, scfw_at_least(weigher->link_periods, 1));
    uint32_t bytes = scfw_at_most(free_room + printed, UINT32_MAX);
    uint32_t samples = scfw_at_least(bytes / scfw_at_least(weigher->sample_size, 1), 1);
    return scfw_at_most(periods / samples + 1, LARGEST_WEIGHT);
}

static uint32_t next_weight(const scfw_weigher *weigher, uint32_t backlog, uint32_t periods_left) {
    uint32_t weight = weigher->weight;
    if (!weigher->streams && periods_left != SCFW_OPEN_ENDED)
        return weight_to_last(weigher, backlog, periods_left);
    /* A printer that has caught up does not show how much more it could carry, so try a bit. */
    if (weigher->streams && weigher->periods_behind == 0)
        return scfw_at_least(weight * 3 / 4, 1);
    if (backlog < weigher->room / HARMLESS_BACKLOG_PARTS)
        return weight;

    uint32_t expected = scfw_at_least(weigher->periods_behind, SHORTEST_OVERLOAD);
    uint32_t wanted = weight_to_last(weigher, backlog, scfw_at_most(expected, periods_left));
    uint32_t largest = scfw_at_least(weigher->periods_behind / OVERLOAD_PARTS, SMALL_WEIGHT);
    return scfw_at_most(scfw_at_most(wanted, largest), weight * LARGEST_GROWTH);
}

void scfw_review_weight(scfw_weigher *weigher, const scfw_traffic *traffic, uint32_t periods_left) {
    update_estimates(weigher, traffic);
    uint32_t backlog = traffic->stored_bytes - traffic->printed_bytes;
    weigher->weight = next_weight(weigher, backlog, periods_left);
}
