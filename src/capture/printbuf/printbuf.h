/* Reads the dumps of Zephyr's `perf printbuf` from a log's lines. */
#ifndef SCFW_CAPTURE_PRINTBUF_PRINTBUF_H
#define SCFW_CAPTURE_PRINTBUF_PRINTBUF_H

#include "base/text.h"
#include "capture/printbuf/framer.h"
#include "capture/printbuf/landmark.h"
#include "capture/printbuf/mender.h"

typedef enum { PRINTBUF_IDLE, PRINTBUF_LEARNING, PRINTBUF_READING } printbuf_state;

typedef struct {
    size_t offset, size;
    uint64_t number;
} held_line;

/* Starts zeroed but for the first two fields. */
typedef struct {
    reader_input *reading;
    bool uses_bare_words; /* words with no length line are dumps, not leftovers */
    printbuf_state state;
    landmark_finder finder;
    landmark opening;
    uint64_t opening_line;
    bool overflowed;
    text held_text; /* the lines from which the decoration will be learned */
    VEC(held_line) held;
    size_t held_with_words;
    decoration around;
    decoration proven_header; /* of the last dump, if `around` read it without damage */
    mender pieces;
    framer frames;
    uint64_t length_lines;
    struct {
        uint64_t words, samples, first_line;
    } leftovers;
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
