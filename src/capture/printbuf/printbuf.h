/* Finds the dumps of Zephyr's `perf printbuf` among a log's lines. A dump is a length line and then
 * one hex word a line:
 *
 *     Perf buf length 3         the number of words
 *     0000000000000002          a sample: the number of its addresses,
 *     0000000080001f3a          its leaf,
 *     00000000800004c0          and its root
 *
 * A logger may decorate every line, other output may land anywhere, and lines may be lost. The
 * lines pass through these files:
 *
 *     origins                   which board or logger has written the line?
 *     target_notes              what does the target say that it left out?
 *     boundary                  where does a dump start and end?
 *     between_dumps, numbering  is it a dump at all, and which?
 *     held_lines, learning      which decoration do its first lines show?
 *     dump_lines, word_joiner   lines -> words; word_run is the fast path
 *     framer, chunk, recovery   words -> samples
 *     damage_report             what was lost? */
#ifndef SCFW_CAPTURE_PRINTBUF_PRINTBUF_H
#define SCFW_CAPTURE_PRINTBUF_PRINTBUF_H

#include "capture/printbuf/boundary.h"
#include "capture/printbuf/dump_lines.h"
#include "capture/printbuf/held_lines.h"
#include "capture/printbuf/target_notes.h"

typedef enum {
    PRINTBUF_IDLE,     /* between dumps */
    PRINTBUF_LEARNING, /* a dump may have begun, and its lines are held */
    PRINTBUF_READING,  /* the decoration is known, and lines go to `dump` */
} printbuf_phase;

/* Why another reader's dump may be the same as this one's. */
typedef enum {
    TWIN_OTHER_LOGGER,
    /* Its label differs as another board's would. But if one of the two dumps gets no words, and
     * the other each word twice, then the labels only counted the lines. */
    TWIN_MAY_BE_COUNTER,
} twin_kind;

typedef struct {
    bool is_given;
    bool is_wanted;
    dump_info dump;
} dump_number;

/* The lines of one board, through one logger. Starts zeroed but for the first two fields. */
typedef struct printbuf_reader {
    reader_input *input;
    bool uses_bare_words; /* words with no length line are dumps, not leftovers */
    printbuf_phase phase;
    boundary_finder finder;
    boundary opening; /* the last boundary, until the dump after it ends */
    uint64_t opening_line;
    uint64_t last_length; /* of the last length line */
    target_notes notes;
    held_lines held;
    dump_lines dump;
    dump_number number;       /* of the dump at hand; leftovers get none */
    bool reads_leftovers;     /* in order to count them */
    decoration proven_header; /* of the last dump's length line, if it was read without damage */
    bool has_seen_dump;
    decoration last_decoration; /* of the last dump's words */
    leftover_words leftovers;   /* since the last dump */

    /* Lines after which a dump is due, or 0. */
    uint64_t command_line, recording_line;
    uint64_t garbled_line, garbled_length; /* of what may be a length line */

    /* While there is a twin, a dump gets its number only at its end, and only if it is no copy. */
    struct printbuf_reader *twin;
    twin_kind twin_is;
    word_list last_words; /* of the last dump, unless that was a copy */
    uint64_t length_of_last_words;
} printbuf_reader;

static inline bool has_length_line(const printbuf_reader *reader) {
    return reader->opening.kind == BOUNDARY_LENGTH;
}

/* A new reader for another board or logger in the same log. */
printbuf_reader printbuf_beside(const printbuf_reader *other);

/* Takes the line if it is one whole word of a dump, and sets *word to its digits. Else to NULL. */
bool printbuf_take_word(printbuf_reader *reader, span line, uint64_t number, const char **word);
/* Takes any other line, with what find_boundary has found in it. */
bool printbuf_take_other(printbuf_reader *reader, const boundary *found, span line,
                         uint64_t number);
/* Ends the dump if its last word has come. */
bool printbuf_end_if_complete(printbuf_reader *reader);
/* Reads a dump that is too short to learn from in the usual way, if all its words have come. */
bool printbuf_settle_if_all_came(printbuf_reader *reader);
/* Stops holding back the lines of a dump that has begun. */
bool printbuf_settle(printbuf_reader *reader);
/* Gives a dump that has begun its number now, before a later one takes it. */
void printbuf_reserve_number(printbuf_reader *reader);
bool printbuf_finish(printbuf_reader *reader);
void printbuf_free(printbuf_reader *reader);

/* Whether a length line has come, but not all the words that it promises. */
bool printbuf_lacks_words(const printbuf_reader *reader);
/* How many, if it does. Else 0. */
uint64_t printbuf_words_due(const printbuf_reader *reader);
/* Whether "perf printbuf" has come, and nothing of its dump. */
bool printbuf_awaits_length(const printbuf_reader *reader);
/* Whether `found`, on line `number`, is the reader's length line once more. */
bool printbuf_is_repeated_length(const printbuf_reader *reader, const boundary *found,
                                 uint64_t number);
/* Of the dump at hand. */
unbuffered_samples printbuf_unbuffered(const printbuf_reader *reader);
/* After printbuf_finish: where a recording starts that no dump follows, or 0. */
uint64_t printbuf_unprinted_line(const printbuf_reader *reader);

#endif
