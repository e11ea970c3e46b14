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
 *     boundary                  where does a dump start and end?
 *     held_lines, learning      which decoration do its first lines show?
 *     dump_lines, word_joiner   lines -> words; word_run is the fast path
 *     framer, chunk, recovery   words -> samples
 *     damage_report             what was lost? */
#ifndef SCFW_CAPTURE_PRINTBUF_PRINTBUF_H
#define SCFW_CAPTURE_PRINTBUF_PRINTBUF_H

#include "capture/printbuf/boundary.h"
#include "capture/printbuf/dump_lines.h"
#include "capture/printbuf/held_lines.h"

typedef enum {
    PRINTBUF_IDLE,     /* between dumps */
    PRINTBUF_LEARNING, /* a dump may have begun, and its lines are held */
    PRINTBUF_READING,  /* the decoration is known, and lines go to `dump` */
} printbuf_phase;

/* Starts zeroed but for the first two fields. */
typedef struct {
    reader_input *input;
    bool uses_bare_words; /* words with no length line are dumps, not leftovers */
    printbuf_phase phase;
    boundary_finder finder;
    boundary opening; /* the last boundary, until the dump after it ends */
    uint64_t opening_line;
    bool next_dump_overflowed;
    held_lines held;
    dump_lines dump;
    decoration proven_header; /* of the last dump's length line, if it was read without damage */
    bool has_seen_length_line;
    leftover_words leftovers; /* since the last length line */
} printbuf_reader;

/* Sets *word to the digits if the line was one whole word of a dump, else to NULL. */
bool printbuf_take(printbuf_reader *reader, span line, uint64_t number, const char **word);
/* Ends the dump if its last word has come. */
bool printbuf_end_if_complete(printbuf_reader *reader);
/* Reads a dump that is too short to learn from in the usual way, if all its words have come. */
bool printbuf_end_if_all_held(printbuf_reader *reader);
/* Stops holding back the lines of a dump that has begun. */
bool printbuf_settle(printbuf_reader *reader);
bool printbuf_finish(printbuf_reader *reader);
void printbuf_free(printbuf_reader *reader);

#endif
