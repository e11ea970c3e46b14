/* Cuts a printbuf's words into samples, and saves what is whole when words are missing. */
#ifndef SCFW_CAPTURE_PRINTBUF_FRAMER_H
#define SCFW_CAPTURE_PRINTBUF_FRAMER_H

#include "stream/reader.h"

#define UNKNOWN_LENGTH UINT64_MAX

/* Words on consecutive lines, from `index` to the next run. */
typedef struct {
    size_t index;
    uint64_t line;
} line_run;

typedef VEC(size_t) index_list;

typedef struct {
    reader_input *reading;
    dump_info dump;
    bool wanted;
    bool overflowed; /* the caller sets this after framer_begin */
    bool failed;     /* a doubt could not be noted */
    uint64_t lost_samples, unlisted_lost_samples;
    VEC(sample) batch;
    uint64_t declared, received;
    uint64_t accounted; /* missing words whose place is known */
    uint64_t samples, kept_words;
    uint64_t last_line;
    unsigned warnings;
    word_list words, kept;
    VEC(line_run) runs;
    index_list doubtful; /* words that may be foreign */
    index_list gaps;     /* words that follow a garbled one */
} framer;

/* An unwanted dump is framed silently and goes nowhere. */
bool framer_begin(framer *frames, reader_input *reading, const dump_info *dump, bool wanted);
/* Room for up to *room words, to be followed by framer_added. NULL on failure. */
uint64_t *framer_space(framer *frames, size_t *room);
/* The words stood on consecutive lines from `line` on. */
bool framer_added(framer *frames, size_t count, uint64_t line);
bool framer_add(framer *frames, uint64_t word, uint64_t line, bool doubtful);
bool framer_add_gap(framer *frames);
/* Whether the declared words have all come and form whole samples. */
bool framer_is_complete(const framer *frames);
bool framer_end(framer *frames);
void framer_free(framer *frames);

#endif
