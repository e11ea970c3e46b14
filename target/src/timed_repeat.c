/* docs/compact-format.md specifies the result, under "Repeats". */
#include "timed_repeat.h"

#include "compact_encode.h"
#include "scfw_real_time.h"

#if SCFW_REAL_TIME

enum {
    WHOLE_SAMPLE_HEAD = 1, /* it keeps no entry, and its kind follows */
    FIRST_REPEAT_HEAD = 224,
    /* Fewer shared bytes are little more than the thread and its entry function. Such a sample is
     * of more use as an original. On Zephyr's logs, larger limits saved less. */
    FEWEST_SHARED_BYTES = 7,
    /* This keeps the count one byte, and bounds the time that a comparison takes. */
    MOST_SHARED_BYTES = 127,
};

static size_t count_shared_bytes(const uint8_t *original, const uint8_t *sample, size_t size) {
    /* The host copies only bytes that come before the sample. */
    if (size > (size_t)(sample - original))
        size = (size_t)(sample - original);
    size_t shared = 0;
    while (shared < size && original[shared] == sample[shared])
        shared++;
    return shared;
}

/* `volatile` keeps the compiler from turning the loop into a call to memmove. */
static uint8_t *move_down(uint8_t *to, const volatile uint8_t *from, const uint8_t *end) {
    for (; from != end; from++)
        to = put_byte(to, *from);
    return to;
}

static void add_original(scfw_originals *originals, const uint8_t *start) {
    if (originals->count == 0)
        originals->first = start;
    if (originals->count == SCFW_ORIGINAL_LIMIT)
        return;
    originals->offsets[originals->count] = (uint16_t)(start - originals->first);
    originals->count++;
}

uint8_t *scfw_shorten_sample(scfw_originals *originals, uint8_t *start, uint8_t *end) {
    if (*start != WHOLE_SAMPLE_HEAD)
        return end;
    size_t size = (size_t)(end - start);
    if (size > MOST_SHARED_BYTES)
        size = MOST_SHARED_BYTES;

    unsigned best = 0;
    size_t most_shared = 0;
    for (unsigned i = 0; i < originals->count; i++) {
        size_t shared = count_shared_bytes(originals->first + originals->offsets[i], start, size);
        if (shared > most_shared) {
            best = i;
            most_shared = shared;
        }
    }
    if (most_shared < FEWEST_SHARED_BYTES) {
        add_original(originals, start);
        return end;
    }
    uint8_t *out = put_byte(start, FIRST_REPEAT_HEAD + best);
    out = put_byte(out, most_shared);
    return move_down(out, start + most_shared, end);
}

#endif
