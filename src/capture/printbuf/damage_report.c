#include "capture/printbuf/damage_report.h"

#include "capture/dump_doubts.h"

#include <inttypes.h>

enum {
    /* Enough to show what kind of damage a dump has, without filling the screen. */
    LISTED_PLACES_LIMIT = 10,
    /* A guess for a dump with no whole sample to go by: a count and seven frames. */
    ASSUMED_SAMPLE_WORDS = 8,
};

/* Keeps a garbled length from overflowing the sums of lost samples. */
#define LARGEST_ESTIMATED_LOSS UINT32_MAX

void count_damage(dump_totals *totals, const damage *found) {
    totals->damaged_places++;
    totals->lost_samples += found->lost_samples;
    totals->placed_missing_words += found->missing_words;
}

bool report_damage(doubt_list *doubts, const dump_info *dump, dump_totals *totals,
                   const damage *found, uint64_t line) {
    if (totals->damaged_places > LISTED_PLACES_LIMIT) {
        totals->unlisted_lost_samples += found->lost_samples;
        return true;
    }
    doubt entry = {.kind = DOUBT_DAMAGED_WORDS,
                   .samples = found->lost_samples,
                   .file = dump->file,
                   .line = line};
    return doubts_add(doubts, entry, "%s; dropped %zu word%s, %zu sample%s lost", found->cause,
                      found->size, plural(found->size), found->lost_samples,
                      plural(found->lost_samples));
}

static bool report_unlisted_damage(doubt_list *doubts, const dump_info *dump,
                                   const dump_totals *totals) {
    if (totals->damaged_places <= LISTED_PLACES_LIMIT)
        return true;
    doubt entry = {
        .kind = DOUBT_DAMAGED_WORDS, .samples = totals->unlisted_lost_samples, .file = dump->file};
    return doubts_add(doubts, entry, "dump %" PRIu64 " is damaged in %u more places", dump->number,
                      totals->damaged_places - LISTED_PLACES_LIMIT);
}

/* Words that were lost without a trace took whole samples with them, of about the usual size. */
static uint64_t estimate_lost_samples(const dump_totals *totals, uint64_t unplaced_words) {
    uint64_t usual_size = ASSUMED_SAMPLE_WORDS;
    if (totals->kept_samples)
        usual_size = totals->kept_words / totals->kept_samples;
    uint64_t unplaced_samples = MIN(unplaced_words / usual_size, LARGEST_ESTIMATED_LOSS);
    return MAX(totals->lost_samples + unplaced_samples, 1);
}

static bool report_missing_words(doubt_list *doubts, const dump_info *dump,
                                 const dump_totals *totals) {
    uint64_t missing = totals->declared_words - totals->received_words;
    uint64_t unplaced = missing - MIN(missing, totals->placed_missing_words);
    uint64_t lost = estimate_lost_samples(totals, unplaced);
    /* The damaged places have doubts of their own, and no sample may count twice. */
    doubt entry = {.kind = DOUBT_MISSING_LINES,
                   .samples = lost - totals->lost_samples,
                   .file = dump->file,
                   .line = dump->line};
    entry.remedy = doubt_remedy(&entry);
    return doubts_add(
        doubts, entry,
        "dump %" PRIu64 " ends at line %" PRIu64 " with %" PRIu64 " of its %" PRIu64
        " words missing, about %" PRIu64 " sample%s lost%s",
        dump->number, totals->last_line, missing, totals->declared_words, lost, plural(lost),
        unplaced ? "; a run of lost lines may have spliced two samples into one unnoticed" : "");
}

static bool report_wrong_length(doubt_list *doubts, dump_info *dump, const dump_totals *totals) {
    uint64_t declared = totals->declared_words;
    if (declared == UNKNOWN_LENGTH || declared == totals->received_words)
        return true;
    dump->is_damaged = true;
    if (declared > totals->received_words)
        return report_missing_words(doubts, dump, totals);
    doubt entry = {.kind = DOUBT_WRONG_LENGTH, .file = dump->file, .line = dump->line};
    return doubts_add(doubts, entry,
                      "dump %" PRIu64 " has %" PRIu64 " words where its length line says %" PRIu64
                      "; lines were repeated, or a length line was damaged",
                      dump->number, totals->received_words, declared);
}

static bool report_missed(doubt_list *doubts, const dump_info *dump, uint64_t missed) {
    if (!missed)
        return true;
    doubt entry = {.kind = DOUBT_MISSED_SAMPLES, .samples = missed, .file = dump->file};
    entry.remedy = doubt_remedy(&entry);
    return doubts_add(doubts, entry,
                      "the target says that %" PRIu64 " attempt%s for dump %" PRIu64
                      " gave no sample",
                      missed, plural(missed), dump->number);
}

static bool report_filtered(doubt_list *doubts, const dump_info *dump, uint64_t filtered) {
    if (!filtered)
        return true;
    doubt entry = {.kind = DOUBT_FILTER,
                   .samples = filtered,
                   .file = dump->file,
                   .remedy = "give \"perf record\" no thread to see all"};
    return doubts_add(doubts, entry,
                      "the target traced one thread for dump %" PRIu64 ", and left out %" PRIu64
                      " sample%s of others",
                      dump->number, filtered, plural(filtered));
}

static bool report_unbuffered(doubt_list *doubts, const dump_info *dump,
                              const unbuffered_samples *said) {
    static const char overflow_remedy[] =
        "raise the buffer size (Zephyr: CONFIG_PROFILING_PERF_BUFFER_SIZE), or lower the rate or "
        "the duration";
    if (!report_missed(doubts, dump, said->missed))
        return false;
    if (!report_filtered(doubts, dump, said->filtered))
        return false;
    if (!said->overflowed)
        return true;
    return doubt_overflow(doubts, dump, said->without_room, overflow_remedy);
}

/* The samples that the target's statistics have, and that no other doubt accounts for. */
static uint64_t samples_that_never_came(const dump_totals *totals) {
    uint64_t known = totals->kept_samples + totals->lost_samples;
    if (totals->unbuffered.announced <= known || why_loss_is_unknown(totals))
        return 0;
    return totals->unbuffered.announced - known;
}

static bool report_shortfall(doubt_list *doubts, dump_info *dump, const dump_totals *totals) {
    uint64_t lost = samples_that_never_came(totals);
    if (!lost || totals->unbuffered.overflowed)
        return true;
    dump->is_damaged = true;
    doubt entry = {.kind = DOUBT_MISSING_LINES,
                   .samples = lost,
                   .file = dump->file,
                   .line = dump->line,
                   .remedy =
                       "look for a reset or a lost dump since the recording, and record again"};
    return doubts_add(doubts, entry,
                      "dump %" PRIu64 " lacks %" PRIu64 " of the %" PRIu64
                      " samples that the target's statistics give",
                      dump->number, lost, totals->unbuffered.announced);
}

bool report_dump_end(doubt_list *doubts, dump_info *dump, const dump_totals *totals) {
    static const char emptiness_remedy[] =
        "run \"perf record\" and wait for \"Perf done!\" first, and note that printing erases the "
        "buffer";
    if (!report_unlisted_damage(doubts, dump, totals))
        return false;
    if (!report_wrong_length(doubts, dump, totals))
        return false;
    if (!report_shortfall(doubts, dump, totals))
        return false;
    unbuffered_samples said = totals->unbuffered;
    if (said.overflowed)
        said.without_room += samples_that_never_came(totals);
    if (!report_unbuffered(doubts, dump, &said))
        return false;
    bool is_empty = !totals->kept_samples && !dump->is_damaged;
    if (is_empty && !doubt_emptiness(doubts, dump, emptiness_remedy))
        return false;
    return doubts_add_fixed_period(doubts);
}

const char *why_loss_is_unknown(const dump_totals *totals) {
    if (totals->declared_words == UNKNOWN_LENGTH) {
        bool seems_whole = totals->has_start_marker && !totals->damaged_places;
        return seems_whole ? NULL : "it has no length that could be read";
    }
    if (totals->received_words > totals->declared_words)
        return "it has more words than its length line says";
    uint64_t missing = totals->declared_words - totals->received_words;
    if (missing > totals->placed_missing_words)
        return "words are missing that left no trace";
    if (missing < totals->placed_missing_words)
        return "words are changed, doubled or out of order";
    return NULL;
}

bool report_no_length(doubt_list *doubts, const dump_info *dump) {
    doubt entry = {.kind = DOUBT_NO_LENGTH,
                   .file = dump->file,
                   .line = dump->line,
                   .remedy =
                       "save the log from before that line, and give rotated files oldest first"};
    return doubts_add(doubts, entry,
                      "words with no \"Perf buf length\" line are used, but lost lines cannot "
                      "be counted and may have spliced samples");
}

bool report_absurd_length(doubt_list *doubts, dump_info *dump) {
    dump->is_damaged = true;
    doubt entry = {.kind = DOUBT_WRONG_LENGTH, .file = dump->file, .line = dump->line};
    return doubts_add(doubts, entry,
                      "no target has a buffer of this length; the length line is damaged, so lost "
                      "lines cannot be counted");
}

static bool report_leftovers(const reader_input *input, const leftover_words *leftovers,
                             const char *where) {
    if (!leftovers->words || input->options.wanted_dump != EVERY_DUMP)
        return true;
    doubt entry = {.kind = DOUBT_LEFTOVER_WORDS,
                   .samples = leftovers->samples,
                   .file = input->file,
                   .line = leftovers->first_line};
    return doubts_add(input->doubts, entry,
                      "skipped %" PRIu64 " leftover word%s with no length line %s",
                      leftovers->words, plural(leftovers->words), where);
}

/* These are as a rule the end of a dump that began before the log did, so they are no loss to the
 * dumps that follow. */
bool report_leftovers_before_first_dump(const reader_input *input,
                                        const leftover_words *leftovers) {
    leftover_words without_loss = *leftovers;
    without_loss.samples = 0;
    if (!report_leftovers(input, &without_loss,
                          "before a dump; if the log was rotated, give its files oldest first"))
        return false;
    if (!leftovers->samples || input->options.wanted_dump != EVERY_DUMP)
        return true;
    doubt entry = {.kind = DOUBT_CUT_START, .file = input->file, .line = leftovers->first_line};
    return doubts_add(input->doubts, entry,
                      "the start of a dump is missing, so its rest is skipped");
}

/* Whole samples after a dump are another one that has lost its length line. */
bool report_leftovers_after_dump(reader_input *input, const leftover_words *leftovers) {
    if (leftovers->samples && input->options.wanted_dump == EVERY_DUMP) {
        dump_info unnumbered = {.number = input->dump_count + 1, .line = leftovers->first_line};
        note_unknown_loss(input, &unnumbered, "its words have no length line");
    }
    return report_leftovers(input, leftovers,
                            "after a dump; to use them, cut them into a file of their own");
}
