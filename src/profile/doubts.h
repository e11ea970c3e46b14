/* Whatever makes a profile less than the whole truth. Warnings, --strict, the summary and the
 * reports all read this one list. */
#ifndef SCFW_PROFILE_DOUBTS_H
#define SCFW_PROFILE_DOUBTS_H

#include "base/text.h"

/* doubt_kinds.c says what each kind means. */
typedef enum {
    DOUBT_LOST_SAMPLES,
    DOUBT_DAMAGED_WORDS,
    DOUBT_MISSING_LINES,
    DOUBT_SPLICED_SAMPLES,
    DOUBT_LEFTOVER_WORDS,
    DOUBT_NO_HEADER,
    DOUBT_SLOW_LINK,
    DOUBT_UNKNOWN_STACK,
    DOUBT_CUT_SAMPLE,
    DOUBT_MISSED_SAMPLES,
    DOUBT_UNKNOWN_LOSS,
    DOUBT_CUT_START,
    DOUBT_UNPRINTED,
    DOUBT_NO_END,
    DOUBT_MISSING_CPU,
    DOUBT_STALLED_CPU,
    DOUBT_WRONG_LENGTH,
    DOUBT_NO_LENGTH,
    DOUBT_SKIPPED_LINES,
    DOUBT_OVERFLOW,
    DOUBT_GAP,
    DOUBT_UNSEEN_SLEEP,
    DOUBT_OVERHEAD,
    DOUBT_EMPTY_DUMP,
    DOUBT_CUT_SHORT,
    DOUBT_REBOOT,
    DOUBT_REPEATED_ROUND,
    DOUBT_SAMPLER_ERROR,
    DOUBT_WRONG_RATE,
    DOUBT_KERNEL_TICK,
    DOUBT_FIXED_PERIOD,
    DOUBT_UNLIKE_RATES,
    DOUBT_UNKNOWN_RATE,
    DOUBT_FOLDED_COUNTS,
    DOUBT_FOLDED_PERIODS,
    DOUBT_REPEATED,
    DOUBT_FORCED_ELF,
    DOUBT_DOUBTFUL_ELF,
    DOUBT_UNCHECKED_ELF,
    DOUBT_IMPOSSIBLE_FRAMES,
    DOUBT_OTHER_EVENTS,
    DOUBT_CHOSEN_DUMP,
    DOUBT_FILTER,
    DOUBT_CUT_FRAMES,
    DOUBT_NO_DEBUG_INFO,
    DOUBT_HIDDEN_INLINING,
    DOUBT_OLD_PROFILE,
    DOUBT_TIME_SPAN,
    DOUBT_ESTIMATED_TIMES,
    DOUBT_THINNED_TIMES,
    DOUBT_UNKNOWN_PHASE,
    DOUBT_LOST_MARKS,
    DOUBT_FLIGHT_RECORDING,
    DOUBT_NO_TRIGGER,
    DOUBT_UNKNOWN_FRAMES,
    DOUBT_TRUNCATED_STACKS,
    DOUBT_APPROXIMATE_STACKS,
    DOUBT_OTHER,
    DOUBT_KIND_COUNT
} doubt_kind;

/* What follows from a kind of doubt. */
enum {
    EFFECT_LOSS = 1 << 0,      /* its samples were taken, and are not in the profile */
    EFFECT_DAMAGE = 1 << 1,    /* --strict refuses it, even where no loss can be counted */
    EFFECT_MAY_ALIAS = 1 << 2, /* the sampler can fall into step with periodic work */
    EFFECT_DERIVED = 1 << 3,   /* the stacks themselves show it, so it is not saved */
    EFFECT_UNCOUNTED = 1 << 4, /* more may be missing than its `samples` say */
};

#define ALWAYS_WARN UINT64_MAX

typedef struct {
    const char *name; /* in saved profiles and JSON */
    unsigned effects;
    uint64_t most_warnings;
    const char *remedy; /* for an entry that has none of its own */
} doubt_kind_info;

const doubt_kind_info *doubt_kind_of(doubt_kind kind);
/* DOUBT_OTHER for a name that a later release has added. */
doubt_kind doubt_kind_named(span name);

typedef struct {
    doubt_kind kind;
    uint64_t samples;     /* how many it affects; 0 if that is not known */
    uint64_t occurrences; /* of this very doubt; 0 is taken for 1 */
    const char *file;     /* NULL if it is about no file in particular */
    uint64_t line;        /* 0 if it is about no line in particular */
    const char *cause;
    const char *remedy;   /* may be NULL */
    const char *saved_in; /* the saved profile that brought it, or NULL */
    bool is_quiet;        /* too small to warn of */
} doubt;

/* Starts zeroed but for `log`. It owns the strings of its entries, and its size is bounded. */
typedef struct {
    diag *log; /* is warned of each doubt as it is added; may be NULL */
    VEC(doubt) entries;
} doubt_list;

/* Adds `found`, with the formatted text as its cause. */
PRINTF_LIKE(3) bool doubts_add(doubt_list *list, doubt found, const char *cause_format, ...);
bool doubts_add_entry(doubt_list *list, doubt found);
bool doubts_add_all(doubt_list *list, const doubt_list *others);
/* Adds the doubt that every sampler without dither deserves. */
bool doubts_add_fixed_period(doubt_list *list);
/* Into an order that depends only on the entries' content. */
void doubts_sort(doubt_list *list);
void doubts_free(doubt_list *list);

uint64_t doubts_lost_samples(const doubt_list *list);
uint64_t doubts_occurrences(const doubt_list *list, doubt_kind kind);
uint64_t doubts_samples(const doubt_list *list, doubt_kind kind);
bool doubts_have_effect(const doubt_list *list, unsigned effect);
/* The first entry that --strict refuses, or NULL. */
const doubt *doubts_first_damage(const doubt_list *list);

/* Never NULL. */
const char *doubt_remedy(const doubt *entry);
/* "FILE:LINE: CAUSE; REMEDY", without a place that it lacks. Overwrites `sentence`. */
const char *describe_doubt(const doubt *entry, text *sentence);

#endif
