#include "capture/compact/delivery.h"

#include "capture/compact/group.h"
#include "capture/compact/losses.h"
#include "capture/compact/timing.h"

#include <inttypes.h>

enum {
    /* Groups wait while their header or a thread's name is lost. Both are repeated every 16 groups
     * of at most 480 bytes, so past this backlog they are not coming. */
    BACKLOG_BYTES = 1 << 20,
    /* A batch is cut at either size, which keeps it in the CPU's cache. */
    BATCH_SAMPLES = 1 << 10,
    BATCH_WORDS = 1 << 16,
};

void compact_dump_init(compact_dump *dump, reader_input *input, uint64_t line,
                       const compact_dump *other_cpu) {
    dump->input = input;
    if (other_cpu) {
        dump->is_wanted = other_cpu->is_wanted;
        dump->info = (dump_info){.file = input->file,
                                 .number = other_cpu->info.number,
                                 .line = line,
                                 .is_further_cpu = true};
    } else {
        dump->is_wanted = number_next_dump(input, line, &dump->info);
    }
    dump->info.identity = &dump->described.identity;
}

void compact_dump_free(compact_dump *dump) {
    recording_free(&dump->described);
    free(dump->held_bytes.at);
    free(dump->held.at);
    free(dump->received.at);
}

bool compact_dump_take_record(compact_dump *dump, span bytes, bool *is_whole) {
    record found;
    if (!read_record(bytes, &dump->described, &found))
        return false;
    *is_whole = found.type != RECORD_INCOMPLETE;
    if (found.type == RECORD_END)
        dump->has_end = true;
    if (found.type != RECORD_SAMPLES || !dump->is_wanted)
        return true;
    held_group group = {.first_sample = found.first_sample,
                        .offset = dump->held_bytes.count,
                        .size = found.samples.size};
    text_append(&dump->held_bytes, found.samples.at, found.samples.size);
    if (dump->held_bytes.failed)
        return false;
    return VEC_PUSH(&dump->held, group);
}

/* Sets *is_new to false for samples that an earlier printing has brought. */
static bool note_received(compact_dump *dump, sample_run run, bool *is_new) {
    size_t place = dump->received.count;
    while (place && dump->received.at[place - 1].first >= run.end)
        place--;
    sample_run *before = place ? &dump->received.at[place - 1] : NULL;
    bool overlaps = before && before->end > run.first;
    *is_new = run.end > run.first && !overlaps;
    if (!*is_new)
        return true;
    if (before && before->end == run.first) {
        before->end = run.end;
        before->time.end = run.time.end;
        return true;
    }
    if (!VEC_RESERVE(&dump->received, 1))
        return false;
    memmove(dump->received.at + place + 1, dump->received.at + place,
            (dump->received.count - place) * sizeof run);
    dump->received.at[place] = run;
    dump->received.count++;
    return true;
}

static bool hand_on(compact_dump *dump, sample_store *store) {
    for (size_t i = 0; i < store->samples.count; i++) {
        const sample *decoded = &store->samples.at[i];
        dump->info.sample_count += decoded->amount.count;
        if (decoded->flags & SAMPLE_PROFILER && !(decoded->flags & SAMPLE_IDLE))
            dump->profiler_periods += decoded->amount.weight;
    }
    for (size_t i = 0; i < store->gaps.count; i++) {
        time_span gap = store->gaps.at[i];
        dump->gap_periods += 1 + whole_periods_in(&dump->described, gap.end - gap.start);
        if (!doubt_gap(dump, gap))
            return false;
    }
    bool ok = sink_take(dump->input->sink, store_as_batch(store, &dump->info));
    store_roll_back(store, (store_level){0});
    return ok;
}

static bool is_full(const compact_dump *dump, const sample_store *store) {
    size_t words = store->addresses.count + store->stack_words.count;
    size_t samples = MAX(BATCH_SAMPLES, dump->info.least_first_batch);
    return store->samples.count >= samples || words >= BATCH_WORDS;
}

static void forget_groups(compact_dump *dump, size_t count) {
    if (count == dump->held.count)
        dump->held_bytes.count = 0;
    else
        memmove(dump->held.at, dump->held.at + count,
                (dump->held.count - count) * sizeof *dump->held.at);
    dump->held.count -= count;
}

typedef enum { MAY_WAIT, MUST_DELIVER } urgency;

/* In version 1 a sample is taken to lie in the middle of its period. */
static void estimate_times(const compact_dump *dump, uint64_t first_index, sample *samples,
                           size_t count) {
    if (dump->estimated_period_ns <= 0)
        return;
    for (size_t i = 0; i < count; i++) {
        double time_ns = ((double)(first_index + i) + 0.5) * dump->estimated_period_ns;
        samples[i].time_ns = (uint64_t)MIN(time_ns, (double)LONGEST_TIME_NS);
    }
}

/* Where a run begins or ends, given as the sample's index and as the time in units. */
static uint64_t nanoseconds_at(const compact_dump *dump, uint64_t index, uint64_t units) {
    if (recording_has_time(&dump->described))
        return nanoseconds_of_units(&dump->described, units);
    return (uint64_t)MIN((double)index * dump->estimated_period_ns, (double)LONGEST_TIME_NS);
}

/* A second printing goes back in time, and its gap then has no length. */
static void place_gap_before(const compact_dump *dump, sample_run run, stream_event *gap) {
    uint64_t end_ns = nanoseconds_at(dump, run.first, run.time.start);
    uint64_t start_ns = nanoseconds_at(dump, dump->last_run.end, dump->last_run.time.end);
    gap->time_ns = MIN(start_ns, end_ns);
    gap->length_ns = end_ns - gap->time_ns;
}

/* Sets *must_wait, and stores nothing, while a name that it needs may yet come. */
static bool store_group(compact_dump *dump, const held_group *group, sample_store *store,
                        urgency need, bool *must_wait) {
    span bytes = {text_string(&dump->held_bytes) + group->offset, group->size};
    store_level before = store_level_of(store);
    if (!dump->received.count)
        dump->last_run = start_of_samples(dump);
    bool follows_gap = group->first_sample != dump->last_run.end;
    if (follows_gap && !VEC_PUSH(&store->events, (stream_event){.next_sample = before.samples}))
        return false;
    group_summary summary;
    if (!decode_group(bytes, &dump->described, store, &summary))
        return false;
    /* A name comes before its first use, unless its line was lost. */
    *must_wait = summary.lacks_name && dump->has_lost_lines && need == MAY_WAIT;
    sample_run run = {.first = group->first_sample,
                      .end = group->first_sample + summary.sample_count,
                      .time = summary.time};
    bool is_new = false;
    if (!*must_wait && !note_received(dump, run, &is_new))
        return false;
    if (!is_new) {
        store_roll_back(store, before);
        return true;
    }
    if (follows_gap)
        place_gap_before(dump, run, &store->events.at[before.events]);
    estimate_times(dump, run.first, store->samples.at + before.samples,
                   store->samples.count - before.samples);
    dump->last_run = run;
    return true;
}

static bool deliver_groups(compact_dump *dump, sample_store *store, urgency need) {
    size_t done = 0;
    for (; done < dump->held.count; done++) {
        bool must_wait;
        if (!store_group(dump, &dump->held.at[done], store, need, &must_wait))
            return false;
        if (must_wait)
            break;
        if (is_full(dump, store) && !hand_on(dump, store))
            return false;
    }
    forget_groups(dump, done);
    return hand_on(dump, store);
}

/* By the groups' indexes, and without the last group, whose samples have not been counted. */
static uint64_t samples_spanned(const compact_dump *dump) {
    if (!dump->held.count)
        return 0;
    uint64_t first = dump->held.at[0].first_sample;
    uint64_t last = dump->held.at[dump->held.count - 1].first_sample;
    return last > first ? last - first : 0;
}

/* Where no checksum names the ELF, the stage that chooses it judges by the addresses in the first
 * batch, and asks for a large one. A busy target sends its checksum late, which ends that need. */
static bool awaits_first_batch(const compact_dump *dump) {
    bool has_delivered = dump->info.sample_count > 0;
    if (has_delivered || dump->has_end)
        return false;
    if (dump->began_without_checksum && dump->described.identity.code.count)
        return false;
    return samples_spanned(dump) < dump->info.least_first_batch;
}

static bool drop_unreadable_groups(compact_dump *dump) {
    const dump_info *info = &dump->info;
    /* Each group holds at least one sample. */
    doubt found = {.kind = DOUBT_NO_HEADER,
                   .samples = MAX(dump->held.count, samples_spanned(dump) + 1),
                   .file = info->file,
                   .line = info->line};
    found.remedy = doubt_remedy(&found);
    if (dump->may_be_piece) {
        found.samples = 0;
        note_unknown_loss(dump->input, info, SHARED_ID_CAUSE);
    } else {
        note_unknown_loss(dump->input, info, "only a header or an end record says how long it is");
    }
    forget_groups(dump, dump->held.count);
    return doubts_add(dump->input->doubts, found,
                      "dump %" PRIu64
                      " has neither a header nor an end record, so its samples cannot be read",
                      info->number);
}

static double estimated_period_ns(const recording *described) {
    uint64_t millihertz = recording_rate(described);
    if (!millihertz)
        return 0;
    return (double)NANOSECONDS_IN_A_SECOND * MILLIHERTZ_IN_A_HERTZ / (double)millihertz;
}

static bool begin(compact_dump *dump) {
    if (!recording_has_time(&dump->described))
        dump->estimated_period_ns = estimated_period_ns(&dump->described);
    dump->info.has_estimated_times = dump->estimated_period_ns > 0;
    dump->info.has_rate = true;
    dump->has_begun = true;
    dump->began_without_checksum = !dump->described.identity.code.count;
    return sink_begin_dump(dump->input->sink, &dump->info);
}

static bool deliver(compact_dump *dump, sample_store *store, urgency need) {
    uint64_t version = dump->described.numbers[FIELD_VERSION];
    if (!version)
        return need == MAY_WAIT ? true : drop_unreadable_groups(dump);
    if (version > COMPACT_VERSION)
        return diag_fail(dump->input->log, SCFW_BAD_INPUT,
                         "%s:%" PRIu64 ": this recording has compact format version %" PRIu64
                         ", and this program reads up to version %d; update stackcollapse-fw",
                         dump->info.file, dump->info.line, version, COMPACT_VERSION);
    if (!dump->has_begun && !begin(dump))
        return false;
    if (need == MAY_WAIT && awaits_first_batch(dump))
        return true;
    return deliver_groups(dump, store, need);
}

bool compact_dump_deliver(compact_dump *dump, sample_store *store) {
    if (!dump->held.count)
        return true;
    return deliver(dump, store, dump->held_bytes.count > BACKLOG_BYTES ? MUST_DELIVER : MAY_WAIT);
}

static sampler_timing timing_of(const compact_dump *dump) {
    const recording *described = &dump->described;
    const uint64_t *numbers = described->numbers;
    if (!recording_has_time(described))
        return (sampler_timing){0};
    /* Without an end record, the samples reach further than the last header. */
    double recorded =
        MAX((double)numbers[FIELD_TICKS], ticks_of_units(described, described->latest_time));
    /* A flight recording says only how long all of its samples took, also the overwritten ones. */
    double overwritten = MIN(ticks_of_units(described, described->kept.start), recorded);
    double sampling = (double)numbers[FIELD_SAMPLING_TICKS];
    if (overwritten > 0)
        sampling -= sampling * overwritten / recorded;
    recorded -= overwritten;
    double printing = (double)dump->profiler_periods * (double)numbers[FIELD_PERIOD];
    double overhead = MIN(sampling + printing, recorded);
    return (sampler_timing){
        .recorded_ns = recording_nanoseconds(described, recorded),
        .overhead_ns = recording_nanoseconds(described, overhead),
        .longest_delay_ns = recording_nanoseconds(described, (double)numbers[FIELD_LONGEST_DELAY]),
    };
}

bool compact_dump_end(compact_dump *dump, sample_store *store) {
    if (!dump->is_wanted)
        return true;
    if (!deliver(dump, store, MUST_DELIVER))
        return false;
    if (!dump->has_begun)
        return true;
    dump->info.timing = timing_of(dump);
    if (!doubt_recording(dump))
        return false;
    const recording *described = &dump->described;
    dump->info.rate_millihertz = recording_rate(described);
    dump->info.length_ns =
        recording_nanoseconds(described, (double)described->numbers[FIELD_TICKS]);
    return sink_end_dump(dump->input->sink, &dump->info);
}
