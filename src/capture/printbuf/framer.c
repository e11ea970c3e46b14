#include "capture/printbuf/framer.h"

#include "capture/printbuf/repeats.h"

#include <string.h>

/* Words to make room for at a time, so that the fast path gets long runs. */
enum { LEAST_ROOM = 4096 };

/* Our sampler ends a sample with this word plus its flags. No code lies there. */
static const uint64_t flag_word_base = 0xfffffc00;

/* Forgets all that refers to the words by their index, but for their lines. */
static void forget_indexes(framer *frames) {
    frames->intact = (intact_prefix){0};
    frames->uncertain.count = 0;
    frames->gaps.count = 0;
}

bool framer_begin(framer *frames, reader_input *input, const dump_start *start) {
    frames->input = input;
    frames->totals = (dump_totals){.declared_words = start->declared_words,
                                   .has_start_marker = start->has_start_marker,
                                   .last_line = start->dump.line,
                                   .unbuffered = start->unbuffered};
    /* The lists keep their memory, since a rig prints thousands of dumps alike. */
    frames->words.count = 0;
    frames->runs.count = 0;
    forget_indexes(frames);
    return framer_identify(frames, &start->dump, start->is_wanted);
}

bool framer_identify(framer *frames, const dump_info *dump, bool is_wanted) {
    frames->dump = *dump;
    frames->is_wanted = is_wanted;
    if (!is_wanted)
        return true;
    return sink_begin_dump(frames->input->sink, &frames->dump);
}

void framer_free(framer *frames) {
    free(frames->words.at);
    free(frames->runs.at);
    free(frames->uncertain.at);
    free(frames->gaps.at);
    free(frames->kept.at);
    free(frames->batch.at);
}

static uint64_t line_of_word(const framer *frames, size_t index) {
    for (size_t i = frames->runs.count; i > 0; i--) {
        const line_run *run = &frames->runs.at[i - 1];
        if (run->index <= index)
            return run->line + (index - run->index);
    }
    return frames->dump.line;
}

static word_chunk current_chunk(const framer *frames) {
    return word_chunk_of(&frames->words, frames->input->lowest_code);
}

/* The flags that a sample's last word stands for; 0 if that word is an address. */
static uint32_t marked_flags(const uint64_t *addresses, uint32_t depth) {
    uint64_t last = addresses[depth - 1];
    bool is_flag_word = last > flag_word_base && last <= flag_word_base + SAMPLE_TARGET_FLAGS;
    if (!is_flag_word || depth == 1)
        return 0;
    return (uint32_t)(last - flag_word_base) | SAMPLE_MARKED;
}

/* `words` are whole samples, each a count and its addresses. */
static void fill_samples(sample *samples, size_t count, const uint64_t *words, uint32_t flags) {
    for (size_t i = 0; i < count; i++) {
        uint32_t depth = (uint32_t)words[0];
        const uint64_t *addresses = words + 1;
        samples[i] = blank_sample();
        samples[i].addresses = addresses;
        samples[i].depth = depth;
        samples[i].flags = flags | marked_flags(addresses, depth);
        words = addresses + depth;
    }
}

static bool deliver(framer *frames, const uint64_t *words, size_t word_count, size_t sample_count,
                    uint32_t flags) {
    frames->totals.kept_samples += sample_count;
    frames->totals.kept_words += word_count;
    if (!frames->is_wanted)
        return true;
    if (!VEC_RESERVE(&frames->batch, sample_count))
        return false;
    fill_samples(frames->batch.at, sample_count, words, flags);
    sample_batch batch = {
        .samples = frames->batch.at, .count = sample_count, .dump = &frames->dump};
    return sink_take(frames->input->sink, batch);
}

static bool copy_certain_words(const framer *frames, word_list *certain) {
    certain->count = 0;
    if (!VEC_RESERVE(certain, frames->words.count))
        return false;
    size_t skipped = 0;
    for (size_t i = 0; i < frames->words.count; i++) {
        if (skipped < frames->uncertain.count && frames->uncertain.at[skipped] == i) {
            skipped++;
            continue;
        }
        certain->at[certain->count] = frames->words.at[i];
        certain->count++;
    }
    return true;
}

/* `fewer` lacks words that turn out not to be the target's. */
static void replace_words(framer *frames, const word_list *fewer) {
    frames->totals.received_words -= frames->words.count - fewer->count;
    memcpy(frames->words.at, fewer->at, fewer->count * sizeof *fewer->at);
    frames->words.count = fewer->count;
    forget_indexes(frames);
}

/* Uncertain words stay only if more samples are whole with them than without. */
static bool decide_uncertain_words(framer *frames) {
    if (!frames->uncertain.count)
        return true;
    word_list *certain = &frames->kept;
    if (!copy_certain_words(frames, certain))
        return false;
    word_chunk with = current_chunk(frames);
    word_chunk without = word_chunk_of(certain, frames->input->lowest_code);
    if (count_whole_samples(&with) > count_whole_samples(&without)) {
        frames->uncertain.count = 0;
        return true;
    }
    replace_words(frames, certain);
    return true;
}

/* Moves the words that were not used to the start of the next chunk. */
static void carry_over(framer *frames, size_t used_words) {
    frames->runs.at[0] = (line_run){.index = 0, .line = line_of_word(frames, used_words)};
    frames->runs.count = 1;
    forget_indexes(frames);
    word_list *words = &frames->words;
    words->count -= used_words;
    memmove(words->at, words->at + used_words, words->count * sizeof *words->at);
}

static bool deliver_intact_prefix(framer *frames) {
    intact_prefix intact = frames->intact;
    if (!deliver(frames, frames->words.at, intact.words, intact.samples, 0))
        return false;
    carry_over(frames, intact.words);
    return true;
}

static bool note_damage(void *context, const damage *found) {
    framer *frames = context;
    frames->dump.is_damaged = true;
    count_damage(&frames->totals, found);
    if (!frames->is_wanted)
        return true;
    return report_damage(frames->input->doubts, &frames->dump, &frames->totals, found,
                         line_of_word(frames, found->index));
}

/* The caller fills in `missing_words` and `is_last`. */
static bool deliver_recovered(framer *frames, recovery_input damaged) {
    damaged.chunk = current_chunk(frames);
    damaged.gaps = &frames->gaps;
    damaged.on_damage = note_damage;
    damaged.context = frames;
    recovery_result result;
    if (!recover_samples(&damaged, &frames->kept, &result))
        return false;
    uint32_t flags = result.may_be_spliced ? SAMPLE_SUSPECT : 0;
    if (!deliver(frames, frames->kept.at, frames->kept.count, result.samples, flags))
        return false;
    carry_over(frames, result.used_words);
    return true;
}

static size_t words_after_intact_prefix(framer *frames) {
    word_chunk chunk = current_chunk(frames);
    extend_intact_prefix(&chunk, &frames->intact);
    return chunk.count - frames->intact.words;
}

static bool cut_full_chunk(framer *frames) {
    if (!decide_uncertain_words(frames))
        return false;
    /* So few words may be the start of a sample that goes on in the next chunk. */
    if (words_after_intact_prefix(frames) <= DEPTH_LIMIT)
        return deliver_intact_prefix(frames);
    return deliver_recovered(frames, (recovery_input){.missing_words = UNKNOWN_LENGTH});
}

/* The words that never came, and that no damage in an earlier chunk accounts for. */
static uint64_t unplaced_missing_words(const dump_totals *totals) {
    uint64_t known_words = totals->received_words + totals->placed_missing_words;
    if (totals->declared_words == UNKNOWN_LENGTH || totals->declared_words < known_words)
        return UNKNOWN_LENGTH;
    return totals->declared_words - known_words;
}

/* Takes out lines that were doubled, if that leaves just the words that the length line gives. */
static bool drop_repeats(framer *frames) {
    dump_totals *totals = &frames->totals;
    if (totals->received_words <= totals->declared_words)
        return true;
    word_list *single = &frames->kept;
    single->count = 0;
    if (!VEC_RESERVE(single, frames->words.count))
        return false;
    word_chunk chunk = current_chunk(frames);
    if (!copy_without_repeats(&chunk, single))
        return true;
    if (chunk.count - single->count != totals->received_words - totals->declared_words)
        return true;
    replace_words(frames, single);
    return true;
}

static bool cut_last_chunk(framer *frames) {
    if (!frames->words.count)
        return true;
    frames->last_word = frames->words.at[frames->words.count - 1];
    if (!decide_uncertain_words(frames))
        return false;
    if (!drop_repeats(frames))
        return false;
    uint64_t missing = unplaced_missing_words(&frames->totals);
    if (missing == 0 && words_after_intact_prefix(frames) == 0)
        return deliver_intact_prefix(frames);
    return deliver_recovered(frames, (recovery_input){.missing_words = missing, .is_last = true});
}

uint64_t *framer_space(framer *frames, size_t *room) {
    word_list *words = &frames->words;
    if (words->count >= CHUNK_WORDS && !cut_full_chunk(frames))
        return NULL;
    if (!VEC_RESERVE(words, LEAST_ROOM))
        return NULL;
    *room = MIN(words->capacity, CHUNK_WORDS) - words->count;
    /* The caller has to stop at the declared end, to see whether the dump is complete. */
    const dump_totals *totals = &frames->totals;
    if (totals->declared_words > totals->received_words)
        *room = (size_t)MIN(*room, totals->declared_words - totals->received_words);
    return words->at + words->count;
}

bool framer_added(framer *frames, size_t count, uint64_t line) {
    if (!count)
        return true;
    line_run run = {.index = frames->words.count, .line = line};
    bool continues_last_run = frames->runs.count && line_of_word(frames, run.index) == line;
    frames->words.count += count;
    frames->totals.received_words += count;
    frames->totals.last_line = line + count - 1;
    if (continues_last_run)
        return true;
    return VEC_PUSH(&frames->runs, run);
}

bool framer_add(framer *frames, uint64_t word, uint64_t line) {
    size_t room;
    uint64_t *space = framer_space(frames, &room);
    if (!space)
        return false;
    *space = word;
    return framer_added(frames, 1, line);
}

bool framer_add_uncertain(framer *frames, uint64_t word, uint64_t line) {
    if (!framer_add(frames, word, line))
        return false;
    return VEC_PUSH(&frames->uncertain, frames->words.count - 1);
}

bool framer_add_gap(framer *frames) {
    index_list *gaps = &frames->gaps;
    size_t next_word = frames->words.count;
    if (gaps->count && gaps->at[gaps->count - 1] == next_word)
        return true;
    return VEC_PUSH(gaps, next_word);
}

bool framer_is_complete(framer *frames) {
    if (frames->totals.received_words != frames->totals.declared_words)
        return false;
    return words_after_intact_prefix(frames) == 0;
}

bool framer_end(framer *frames) {
    if (!cut_last_chunk(frames))
        return false;
    if (!frames->is_wanted)
        return true;
    if (!report_dump_end(frames->input->doubts, &frames->dump, &frames->totals))
        return false;
    const char *cause = why_loss_is_unknown(&frames->totals);
    if (cause)
        note_unknown_loss(frames->input, &frames->dump, cause);
    frames->dump.sample_count = frames->totals.kept_samples;
    return sink_end_dump(frames->input->sink, &frames->dump);
}
