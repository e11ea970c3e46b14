#include "capture/printbuf/framer.h"

#include "capture/dump_doubts.h"
#include "capture/printbuf/salvage.h"

#include <inttypes.h>
#include <string.h>

/* Longer dumps are framed in parts of this many words. */
enum { CHUNK_WORDS = 1 << 18, WARNING_LIMIT = 10 };

bool framer_begin(framer *frames, reader_input *reading, const dump_info *dump, bool wanted) {
    framer_free(frames);
    *frames = (framer){.reading = reading,
                       .dump = *dump,
                       .wanted = wanted,
                       .declared = UNKNOWN_LENGTH,
                       .last_line = dump->line};
    return !wanted || sink_begin_dump(reading->sink, &frames->dump);
}

void framer_free(framer *frames) {
    free(frames->batch.at);
    free(frames->words.at);
    free(frames->kept.at);
    free(frames->runs.at);
    free(frames->doubtful.at);
    free(frames->gaps.at);
}

static uint64_t line_of(const framer *frames, size_t index) {
    for (size_t i = frames->runs.count; i-- > 0;) {
        const line_run *run = &frames->runs.at[i];
        if (run->index <= index)
            return run->line + (index - run->index);
    }
    return frames->dump.line;
}

static salvage_input chunk_of(const framer *frames) {
    return (salvage_input){.words = frames->words.at,
                           .count = frames->words.count,
                           .lowest_code = frames->reading->lowest_code,
                           .gaps = frames->gaps.at,
                           .gap_count = frames->gaps.count};
}

/* Our sampler ends a sample with this word plus its flags. No code lies there. */
static const uint64_t marker_base = 0xfffffc00;

static sample sample_at(const uint64_t *count_word, uint32_t flags) {
    sample found = blank_sample();
    found.addresses = count_word + 1;
    found.depth = (uint32_t)*count_word;
    found.flags = flags;
    uint64_t last = found.addresses[found.depth - 1];
    uint32_t marked = (uint32_t)last & SAMPLE_TARGET_FLAGS;
    if (found.depth > 1 && marked && last - marked == marker_base)
        found.flags |= marked | SAMPLE_MARKED;
    return found;
}

/* `words` are whole samples, each a count and its addresses. */
static bool deliver(framer *frames, const uint64_t *words, size_t count, size_t samples,
                    uint32_t flags) {
    frames->samples += samples;
    frames->kept_words += count;
    if (!frames->wanted)
        return true;
    if (!VEC_RESERVE(&frames->batch, samples))
        return false;
    for (size_t i = 0; i < samples; i++) {
        frames->batch.at[i] = sample_at(words, flags);
        words += 1 + *words;
    }
    sample_batch batch = {.samples = frames->batch.at, .count = samples, .dump = &frames->dump};
    return sink_take(frames->reading->sink, batch);
}

static void note_damage(void *context, const damage *found) {
    framer *frames = context;
    frames->dump.is_damaged = true;
    frames->lost_samples += found->samples;
    frames->accounted += found->missing;
    if (!frames->wanted)
        return;
    if (frames->warnings++ >= WARNING_LIMIT) {
        frames->unlisted_lost_samples += found->samples;
        return;
    }
    doubt damaged = {.kind = DOUBT_DAMAGED_WORDS,
                     .samples = found->samples,
                     .file = frames->dump.file,
                     .line = line_of(frames, found->index)};
    if (!doubts_add(frames->reading->doubts, damaged, "%s; dropped %zu word%s, %zu sample%s lost",
                    found->cause, found->size, plural(found->size), found->samples,
                    plural(found->samples)))
        frames->failed = true;
}

/* Doubtful words stay only if the dump is in better shape with them than without. */
static bool settle_doubts(framer *frames) {
    word_list *sure = &frames->kept;
    sure->count = 0;
    if (!VEC_RESERVE(sure, frames->words.count))
        return false;
    for (size_t i = 0, next = 0; i < frames->words.count; i++) {
        if (next < frames->doubtful.count && frames->doubtful.at[next] == i)
            next++;
        else
            sure->at[sure->count++] = frames->words.at[i];
    }
    salvage_input with = chunk_of(frames), without = with;
    without.words = sure->at;
    without.count = sure->count;
    if (count_whole_samples(&with) <= count_whole_samples(&without)) {
        memcpy(frames->words.at, sure->at, sure->count * sizeof *sure->at);
        frames->words.count = sure->count;
        frames->received -= frames->doubtful.count;
        frames->gaps.count = 0;
    }
    frames->doubtful.count = 0;
    return true;
}

static void carry_over(framer *frames, size_t used) {
    word_list *words = &frames->words;
    frames->runs.at[0] = (line_run){0, line_of(frames, used)};
    frames->runs.count = 1;
    frames->gaps.count = 0;
    words->count -= used;
    memmove(words->at, words->at + used, words->count * sizeof *words->at);
}

static bool frame_chunk(framer *frames, bool is_last) {
    if (!frames->words.count)
        return true;
    if (frames->doubtful.count && !settle_doubts(frames))
        return false;
    salvage_input chunk = chunk_of(frames);
    bool knows_length = is_last && frames->declared != UNKNOWN_LENGTH &&
                        frames->declared >= frames->received + frames->accounted;
    chunk.missing =
        knows_length ? frames->declared - frames->received - frames->accounted : UNKNOWN_LENGTH;
    chunk.is_last = is_last;

    size_t samples = 0, used = intact_prefix(&chunk, &samples);
    bool is_intact =
        is_last ? used == chunk.count && !chunk.missing : chunk.count - used <= DEPTH_LIMIT;
    const uint64_t *words = chunk.words;
    size_t count = used;
    bool may_be_spliced = false;
    if (!is_intact) {
        if (!salvage(&chunk, note_damage, frames, &frames->kept, &samples, &used,
                     &may_be_spliced) ||
            frames->failed)
            return false;
        words = frames->kept.at;
        count = frames->kept.count;
    }
    if (!deliver(frames, words, count, samples, may_be_spliced ? SAMPLE_SUSPECT : 0))
        return false;
    carry_over(frames, used);
    return true;
}

uint64_t *framer_space(framer *frames, size_t *room) {
    word_list *words = &frames->words;
    if (words->count >= CHUNK_WORDS && !frame_chunk(frames, false))
        return NULL;
    if (!VEC_RESERVE(words, 4096))
        return NULL;
    *room = MIN(words->capacity, CHUNK_WORDS) - words->count;
    if (frames->declared > frames->received)
        *room = (size_t)MIN(*room, frames->declared - frames->received);
    return words->at + words->count;
}

bool framer_added(framer *frames, size_t count, uint64_t line) {
    if (!count)
        return true;
    line_run run = {frames->words.count, line};
    bool continues = frames->runs.count && line_of(frames, run.index) == line;
    frames->words.count += count;
    frames->received += count;
    frames->last_line = line + count - 1;
    return continues || VEC_PUSH(&frames->runs, run);
}

bool framer_add(framer *frames, uint64_t word, uint64_t line, bool doubtful) {
    size_t room;
    uint64_t *space = framer_space(frames, &room);
    if (!space || (doubtful && !VEC_PUSH(&frames->doubtful, frames->words.count)))
        return false;
    *space = word;
    return framer_added(frames, 1, line);
}

bool framer_add_gap(framer *frames) {
    index_list *gaps = &frames->gaps;
    return (gaps->count && gaps->at[gaps->count - 1] == frames->words.count) ||
           VEC_PUSH(gaps, frames->words.count);
}

bool framer_is_complete(const framer *frames) {
    if (frames->received != frames->declared)
        return false;
    salvage_input chunk = chunk_of(frames);
    size_t samples;
    chunk.is_last = true;
    return intact_prefix(&chunk, &samples) == chunk.count;
}

static bool doubt_missing_words(framer *frames) {
    const dump_info *dump = &frames->dump;
    uint64_t missing = frames->declared - frames->received;
    uint64_t unplaced = missing - MIN(missing, frames->accounted);
    /* Words lost in one run took whole samples with them, of about the usual size. */
    uint64_t usual_size = frames->samples ? frames->kept_words / frames->samples : 8;
    uint64_t lost = MAX(frames->lost_samples + MIN(unplaced / usual_size, UINT32_MAX), 1);
    doubt found = {.kind = DOUBT_MISSING_LINES,
                   .samples = lost - frames->lost_samples,
                   .file = dump->file,
                   .line = dump->line};
    found.remedy = doubt_remedy(&found);
    return doubts_add(
        frames->reading->doubts, found,
        "dump %" PRIu64 " ends at line %" PRIu64 " with %" PRIu64 " of its %" PRIu64
        " words missing, about %" PRIu64 " sample%s lost%s",
        dump->number, frames->last_line, missing, frames->declared, lost, plural(lost),
        unplaced ? "; a run of lost lines may have spliced two samples into one unnoticed" : "");
}

static bool doubt_length(framer *frames) {
    dump_info *dump = &frames->dump;
    if (frames->declared == UNKNOWN_LENGTH || frames->declared == frames->received)
        return true;
    dump->is_damaged = true;
    if (frames->declared > frames->received)
        return doubt_missing_words(frames);
    doubt found = {.kind = DOUBT_WRONG_LENGTH, .file = dump->file, .line = dump->line};
    return doubts_add(frames->reading->doubts, found,
                      "dump %" PRIu64 " has %" PRIu64 " words where its length line says %" PRIu64
                      "; lines were repeated, or a length line was damaged",
                      dump->number, frames->received, frames->declared);
}

static bool doubt_unlisted_damage(const framer *frames) {
    if (frames->warnings <= WARNING_LIMIT)
        return true;
    doubt found = {.kind = DOUBT_DAMAGED_WORDS,
                   .samples = frames->unlisted_lost_samples,
                   .file = frames->dump.file};
    return doubts_add(frames->reading->doubts, found,
                      "dump %" PRIu64 " is damaged in %u more places", frames->dump.number,
                      frames->warnings - WARNING_LIMIT);
}

static bool doubt_dump(framer *frames) {
    doubt_list *doubts = frames->reading->doubts;
    const dump_info *dump = &frames->dump;
    if (!doubt_unlisted_damage(frames) || !doubt_length(frames))
        return false;
    if (frames->overflowed &&
        !doubt_overflow(doubts, dump,
                        "raise the buffer size (Zephyr: CONFIG_PROFILING_PERF_BUFFER_SIZE), or "
                        "lower the rate or the duration"))
        return false;
    if (!frames->samples && !dump->is_damaged &&
        !doubt_emptiness(doubts, dump,
                         "run \"perf record\" and wait for \"Perf done!\" first, and note that "
                         "printing erases the buffer"))
        return false;
    return doubts_add_fixed_period(doubts);
}

bool framer_end(framer *frames) {
    if (!frame_chunk(frames, true))
        return false;
    if (!frames->wanted)
        return true;
    if (!doubt_dump(frames))
        return false;
    frames->dump.sample_count = frames->samples;
    return sink_end_dump(frames->reading->sink, &frames->dump);
}
