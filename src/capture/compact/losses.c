#include "capture/compact/losses.h"

#include "capture/dump_doubts.h"

#include <inttypes.h>

static bool doubt_missing_lines(compact_dump *dump) {
    const uint64_t *numbers = dump->described.numbers;
    /* Without an end record, the last sample that came is the last one known of. */
    uint64_t recorded = numbers[FIELD_SAMPLES];
    uint64_t received = 0;
    for (size_t i = 0; i < dump->received.count; i++) {
        const sample_run *run = &dump->received.at[i];
        received += run->end - run->first;
        recorded = MAX(recorded, run->end);
    }
    if (received == recorded)
        return true;
    dump->info.is_damaged = true;
    doubt found = {.kind = DOUBT_MISSING_LINES,
                   .samples = recorded - received,
                   .file = dump->info.file,
                   .line = dump->info.line,
                   .remedy = numbers[FIELD_STREAMED] ? "log from the start, with other output off"
                                                     : "print it again into the same log"};
    return doubts_add(dump->input->doubts, found,
                      "dump %" PRIu64 " lost %" PRIu64 " of its %" PRIu64
                      " samples in missing or damaged lines",
                      dump->info.number, found.samples, recorded);
}

static bool doubt_dropped(compact_dump *dump, doubt_kind kind, uint64_t samples, const char *why) {
    if (!samples)
        return true;
    dump->info.is_damaged = true;
    doubt found = {.kind = kind, .samples = samples, .file = dump->info.file};
    found.remedy = doubt_remedy(&found);
    return doubts_add(dump->input->doubts, found,
                      "the target dropped %" PRIu64 " samples of dump %" PRIu64 " %s", samples,
                      dump->info.number, why);
}

/* A stream's full buffer leaves holes anywhere. A buffered recording's merely ends it early. */
static bool doubt_full_buffer(compact_dump *dump) {
    uint64_t without_room = dump->described.numbers[FIELD_WITHOUT_ROOM];
    if (dump->described.numbers[FIELD_STREAMED])
        return doubt_dropped(dump, DOUBT_SLOW_LINK, without_room, "because the link was too slow");
    if (!without_room)
        return true;
    return doubt_overflow(
        dump->input->doubts, &dump->info,
        "raise the sampler's buffer size, or stream, or lower the rate or the duration");
}

static bool doubt_unknown_stacks(compact_dump *dump) {
    return doubt_dropped(dump, DOUBT_UNKNOWN_STACK, dump->described.numbers[FIELD_DROPPED],
                         "that were in secure code or on an unknown stack");
}

static bool doubt_end(compact_dump *dump) {
    if (dump->has_end)
        return true;
    dump->info.is_damaged = true;
    doubt found = {.kind = DOUBT_NO_END, .file = dump->info.file, .line = dump->info.line};
    found.remedy = doubt_remedy(&found);
    return doubts_add(dump->input->doubts, found,
                      "dump %" PRIu64 " has no end record, so more samples may be lost",
                      dump->info.number);
}

static bool doubt_timer(compact_dump *dump) {
    doubt_list *doubts = dump->input->doubts;
    if (!dump->described.numbers[FIELD_DITHERED] && !doubts_add_fixed_period(doubts))
        return false;
    if (!dump->described.is_on_kernel_tick)
        return true;
    doubt found = {.kind = DOUBT_KERNEL_TICK,
                   .file = dump->info.file,
                   .remedy = "give the sampler a timer of its own (Zephyr: choose \"scfw,counter\" "
                             "in the devicetree), or raise the tick rate"};
    return doubts_add(doubts, found,
                      "sampled on the kernel's tick, which misses timer callbacks and work that "
                      "ends before the next tick");
}

static bool doubt_silence(compact_dump *dump) {
    if (dump->info.sample_count || dump->info.is_damaged)
        return true;
    return doubt_emptiness(dump->input->doubts, &dump->info,
                           "check that the timer's interrupt reaches the sampler");
}

bool doubt_recording(compact_dump *dump) {
    /* The last one rests on those before it. */
    static bool (*const checks[])(compact_dump *) = {
        doubt_missing_lines, doubt_full_buffer, doubt_unknown_stacks,
        doubt_end,           doubt_timer,       doubt_silence,
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (!checks[i](dump))
            return false;
    return true;
}
