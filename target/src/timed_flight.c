/* The flight recorder: a recording into the buffer, whose oldest groups make room for new ones. */
#include "timed_marks.h"

#if SCFW_REAL_TIME

/* The ring gives up a whole group at a time. With groups of an eighth, it stays about three
 * quarters full. Smaller ones would spend more on their first samples, which are whole. */
enum { FEWEST_GROUPS = 8 };

void scfw_start_flight_recording(scfw_console *console) {
    scfw_marks_of(console)->log.is_flight_recording = true;
    /* The room never runs out, so the sampling has no reason to slow down. */
    console->timed->weigher.room = UINT32_MAX;
}

/* Where the oldest group is, if there is one; otherwise scfw_compact.ready. */
static uint8_t *oldest_group(const scfw_compact *recording) {
    uint8_t *group = recording->oldest;
    if (group != recording->ready && scfw_is_end_of_ring(group))
        return recording->ring;
    return group;
}

/* False if the ring is empty. */
static bool give_up_oldest_group(scfw_console *console) {
    scfw_compact *recording = console->sampler.storage;
    if (recording->oldest == recording->ready)
        return false;
    recording->oldest = oldest_group(recording);
    if (recording->oldest == recording->ready)
        return true;
    const scfw_group_header *header = (const scfw_group_header *)recording->oldest;
    size_t size = scfw_group_size(header);
    recording->samples_streamed += header->samples;
    recording->oldest += sizeof *header + size;
    console->timed->traffic.printed_bytes += (uint32_t)size;
    return true;
}

void scfw_store_over_oldest(scfw_sampler *sampler, const scfw_context *context) {
    scfw_console *console = scfw_console_of(sampler);
    scfw_compact *recording = sampler->storage;
    const scfw_mark_log *log = &scfw_marks_of(console)->log;
    uint32_t lost_before = recording->without_room;
    log->store_in_free_room(sampler, context);
    while (recording->without_room != lost_before && give_up_oldest_group(console)) {
        recording->without_room = lost_before;
        log->store_in_free_room(sampler, context);
    }
    if (recording->next - recording->ready >
        (recording->ring_end - recording->ring) / FEWEST_GROUPS)
        scfw_close_group(recording);
}

/* In units, modulo 2^32. */
static uint32_t clock_of_oldest_group(const scfw_console *console) {
    const scfw_compact *recording = console->sampler.storage;
    const uint8_t *group = oldest_group(recording);
    if (group == recording->ready)
        return console->timed->recorder.stored_time;

    /* Each group starts with the clock's item: its head, and a varint. */
    const uint8_t *byte = group + sizeof(scfw_group_header);
    uint32_t time = 0;
    unsigned shift = 0;
    do {
        byte++;
        time |= (uint32_t)(*byte % SCFW_VARINT_MORE) << shift;
        shift += SCFW_VARINT_BITS;
    } while (*byte >= SCFW_VARINT_MORE);
    return time;
}

uint64_t scfw_oldest_time(const scfw_console *console) {
    uint64_t end = console->sampler.ticks >> console->timed->recorder.unit_shift;
    uint32_t length = (uint32_t)end - clock_of_oldest_group(console);
    /* Signed, since the last sample's time can lie a little past the end. */
    return (uint64_t)((int64_t)end - (int32_t)length);
}

#endif
