/* Turns what went wrong with a printbuf into the profile's doubts.
 *
 * The format's only check is the number of words in the length line. Damage that recovery finds
 * has a place; the rest of the difference to that number can only be estimated in samples. */
#ifndef SCFW_CAPTURE_PRINTBUF_DAMAGE_REPORT_H
#define SCFW_CAPTURE_PRINTBUF_DAMAGE_REPORT_H

#include "capture/printbuf/recovery.h"
#include "stream/reader.h"

/* What the target has said of the samples that are not in its buffer. */
typedef struct {
    bool overflowed;       /* the buffer filled up */
    uint64_t without_room; /* samples that found it full; 0 if not said */
    uint64_t missed;       /* attempts that gave no sample */
    uint64_t filtered;     /* attempts in other threads than the one asked for */
    uint64_t announced;    /* samples that should be in it; 0 if not said */
} unbuffered_samples;

/* What one dump has brought so far. */
typedef struct {
    uint64_t declared_words; /* by the length line, or UNKNOWN_LENGTH */
    bool has_start_marker;   /* in place of a length line, so its start is not lost */
    uint64_t received_words;
    uint64_t kept_words, kept_samples;
    uint64_t last_line; /* that held a word */
    unbuffered_samples unbuffered;

    unsigned damaged_places;
    uint64_t placed_missing_words;  /* that those places account for */
    uint64_t lost_samples;          /* in those places */
    uint64_t unlisted_lost_samples; /* in those that have no doubt of their own */
} dump_totals;

void count_damage(dump_totals *totals, const damage *found);
/* Follows count_damage, for a dump that the user wants. */
bool report_damage(doubt_list *doubts, const dump_info *dump, dump_totals *totals,
                   const damage *found, uint64_t line);
/* Adds the doubts that only a dump's end shows, and may mark the dump as damaged. */
bool report_dump_end(doubt_list *doubts, dump_info *dump, const dump_totals *totals);

/* NULL if the samples that were kept and those counted as lost are all that the dump had. */
const char *why_loss_is_unknown(const dump_totals *totals);

bool report_no_length(doubt_list *doubts, const dump_info *dump);
/* Marks the dump as damaged. */
bool report_absurd_length(doubt_list *doubts, dump_info *dump);

/* Words with no length line, in a log where other words have one. */
typedef struct {
    uint64_t words, samples, first_line;
} leftover_words;

bool report_leftovers_before_first_dump(const reader_input *input, const leftover_words *leftovers);
bool report_leftovers_after_dump(reader_input *input, const leftover_words *leftovers);

#endif
