/* Collects the words of one dump, cuts them into samples and hands those to the sink.
 *
 * Words wait until the dump ends, because only its length shows whether any were lost. A very long
 * dump is cut chunk by chunk. chunk.h shows how words form samples. */
#ifndef SCFW_CAPTURE_PRINTBUF_FRAMER_H
#define SCFW_CAPTURE_PRINTBUF_FRAMER_H

#include "capture/printbuf/damage_report.h"

/* 2 MiB of words. That bounds the memory, and is more than a microcontroller's buffer holds. */
enum { CHUNK_WORDS = 1 << 18 };

/* Words on consecutive lines, from `index` to the next run. */
typedef struct {
    size_t index;
    uint64_t line;
} line_run;

/* A dump as it is known before its first word. */
typedef struct {
    dump_info dump;
    uint64_t declared_words; /* or UNKNOWN_LENGTH */
    bool is_wanted;          /* if not, its samples are only counted */
    bool has_start_marker;
    unbuffered_samples unbuffered;
} dump_start;

/* Starts zeroed, and can be used for one dump after another. */
typedef struct {
    reader_input *input;
    dump_info dump;
    bool is_wanted;
    dump_totals totals;
    uint64_t last_word; /* set at the dump's end */

    /* The chunk that is being collected. The indexes are into `words`. */
    word_list words;
    intact_prefix intact; /* as far as it has been checked */
    VEC(line_run) runs;
    index_list uncertain; /* words that may be foreign text */
    index_list gaps;      /* words that follow an unreadable one */

    /* Scratch space. */
    word_list kept;
    VEC(sample) batch;
} framer;

bool framer_begin(framer *frames, reader_input *input, const dump_start *start);
/* For a dump that began unwanted, since its number was not known. No chunk has been cut yet. */
bool framer_identify(framer *frames, const dump_info *dump, bool is_wanted);
bool framer_add(framer *frames, uint64_t word, uint64_t line);
/* Adds what may be a word, or a hex number in foreign text. */
bool framer_add_uncertain(framer *frames, uint64_t word, uint64_t line);
/* Notes that an unreadable word came here. */
bool framer_add_gap(framer *frames);

/* To add many words: room for up to *room, to be followed by framer_added. NULL on failure. */
uint64_t *framer_space(framer *frames, size_t *room);
/* The words stood on consecutive lines from `line` on. */
bool framer_added(framer *frames, size_t count, uint64_t line);

/* Whether the declared words have all come and form whole samples. */
bool framer_is_complete(framer *frames);
bool framer_end(framer *frames);
void framer_free(framer *frames);

#endif
