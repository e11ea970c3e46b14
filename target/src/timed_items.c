/* Encodes the items around a sample that say when it was taken and what it stands for.
 * docs/compact-format.md specifies them under "Time". */
#include "compact_encode.h"
#include "scale.h"
#include "timed.h"

#if SCFW_REAL_TIME

enum { LONGEST_INTERVAL = 5 }; /* a varint of 32 bits, in bytes */

/* Not inlined, since a 32-bit core takes seven instructions for the shift. */
__attribute__((noinline)) uint32_t scfw_in_units(const scfw_timed_recorder *recorder,
                                                 uint64_t ticks) {
    return (uint32_t)(ticks >> recorder->unit_shift);
}

__attribute__((noinline)) static uint8_t *put_item(uint8_t *out, unsigned head, uint32_t value) {
    return put_varint(put_byte(out, head), value);
}

uint8_t *scfw_put_clock_and_weight(scfw_timed *timed, const scfw_compact *recording, uint8_t *out) {
    scfw_timed_recorder *recorder = &timed->recorder;
    if (recording->group_samples == 0) {
        out = put_item(out, SCFW_ITEM_CLOCK, recorder->stored_time);
        recorder->group_weight = 1;
        recorder->originals.count = 0;
    }
    if (recorder->group_weight != timed->weigher.weight) {
        recorder->group_weight = timed->weigher.weight;
        out = put_item(out, SCFW_ITEM_WEIGHT, recorder->group_weight);
    }
    return out;
}

/* The five items that may come before this checks the room take
 * 30 bytes, which is less than a method may pass `limit` by. */
static uint8_t *put_timed(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                          uint8_t *out, const uint8_t *limit) {
    scfw_timed *timed = scfw_console_of(sampler)->timed;
    scfw_timed_recorder *recorder = &timed->recorder;
    scfw_compact *recording = sampler->storage;
    const uint8_t *start = out;
    out = scfw_put_clock_and_weight(timed, recording, out);

    uint32_t sleep = scfw_in_units(recorder, recorder->sleep_ticks) - recorder->stored_sleep;
    uint32_t interval = recorder->time - recorder->stored_time - sleep;
    if (recorder->gap_periods > 0) {
        uint64_t gap_ticks = (uint64_t)recorder->gap_periods * sampler->period;
        uint32_t gap = scfw_at_most(scfw_in_units(recorder, gap_ticks), interval);
        out = put_item(out, SCFW_ITEM_GAP, gap);
        interval -= gap;
    }
    if (sleep > 0)
        out = put_item(out, SCFW_ITEM_ASLEEP, sleep);
    if (recorder->late_count > 0)
        out = put_item(out, SCFW_ITEM_LATE, recorder->late_count);
    if (limit - out < LONGEST_INTERVAL)
        return NULL;

    uint8_t *sample = out;
    if (recorder->own_item)
        out = put_byte(out, recorder->own_item);
    else
        out = recorder->method->encode(sampler, context, kind, out, limit - LONGEST_INTERVAL);
    if (!out)
        return NULL;
    out = scfw_shorten_sample(&recorder->originals, sample, out);
    out = put_varint(out, interval);

    if (sleep > 0) {
        recording->samples++;
        recording->group_samples++;
    }
    recorder->stored_sleep += sleep;
    recorder->stored_time = recorder->time;
    recorder->gap_periods = 0;
    timed->traffic.stored_bytes += (uint32_t)(out - start);
    timed->traffic.samples++;
    return out;
}

const scfw_stack_method scfw_timed_stacks = {.encode = put_timed};

#endif
