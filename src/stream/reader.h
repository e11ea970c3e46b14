/* What every input format implements, and what it is given. session/readers.c lists them. */
#ifndef SCFW_STREAM_READER_H
#define SCFW_STREAM_READER_H

#include "image/catalog.h"
#include "profile/profile.h"
#include "profile/time_filter.h"
#include "stream/sink.h"

/* The start of an input, by which its format is recognised. */
typedef struct {
    span bytes;
    span text;   /* the same as UTF-8, if it is text */
    bool is_all; /* the input ends here */
} input_head;

#define EVERY_DUMP 0
#define LAST_DUMP UINT64_MAX

/* The user's choices that a reader has to know. */
typedef struct {
    uint64_t wanted_dump;       /* a number, or one of the above */
    unsigned detail;            /* DETAIL_ flags */
    const time_selection *time; /* never NULL */
    bool shows_pid, shows_tid;
    bool force;
    bool wants_single_samples; /* where a saved profile has them, and not its sums */
    bool is_for_a_verdict;     /* of check or diff */
} reader_options;

/* The dumps of which it cannot be told how many samples they have lost. */
typedef struct {
    uint64_t dumps;
    uint64_t first_dump, first_line;
    const char *first_cause; /* a constant */
} unknown_losses;

/* One input while it is read. It outlives its reader. */
typedef struct {
    const char *file;
    span head; /* the first bytes, which are fed like the rest */
    reader_options options;
    diag *log;
    const sample_sink *sink;
    doubt_list *doubts;
    profile *model;       /* where an importer keeps its names */
    catalog *symbols;     /* shows which words are code, and names perf's bare addresses */
    uint64_t lowest_code; /* of the given images, or 0: a smaller word is a count */

    uint64_t dump_count;
    uint64_t latest_dump_line; /* where the dump starts that starts last */
    unknown_losses uncounted;
    /* Set by a reader that may need the bytes a second time, and cleared as soon as it will not.
     * If it is still set after `finish`, they are all fed and finished again. */
    bool may_read_again;
} reader_input;

typedef struct {
    /* Its samples have addresses, and no names yet. */
    bool holds_addresses;
    bool (*recognises)(const input_head *head);
    /* May be NULL. True if a part of the head is proof enough, so a slow stream need not wait. */
    bool (*recognises_early)(const input_head *head);

    /* A format that streams has these four. `open` gives NULL on failure. */
    void *(*open)(reader_input *input);
    bool (*feed)(void *reader, span bytes);
    bool (*finish)(void *reader);
    void (*close)(void *reader);
    /* May be NULL. Before `finish`: whether the file `next`, of which only the name and the head
     * are known, goes on in the middle of what has been fed. If so, it is fed to the same reader.
     */
    bool (*goes_on_in)(void *reader, const reader_input *next, bool *goes_on);
    /* A format that needs all its bytes at once has this instead. */
    bool (*read_whole)(reader_input *input, span bytes);
} input_format;

/* Gives the next dump its number, and says whether the user wants it. */
static inline bool number_next_dump(reader_input *input, uint64_t line, dump_info *dump) {
    input->dump_count++;
    input->latest_dump_line = MAX(input->latest_dump_line, line);
    *dump = (dump_info){.file = input->file, .number = input->dump_count, .line = line};
    uint64_t wanted = input->options.wanted_dump;
    return wanted == EVERY_DUMP || wanted == dump->number;
}

/* `cause` goes on from "is unknown, since". */
static inline void note_unknown_loss(reader_input *input, const dump_info *dump,
                                     const char *cause) {
    if (!input->uncounted.dumps)
        input->uncounted = (unknown_losses){
            .first_dump = dump->number, .first_line = dump->line, .first_cause = cause};
    input->uncounted.dumps++;
}

#endif
