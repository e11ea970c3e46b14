/* Finds the whole samples among damaged words; chunk.h shows how words form samples.
 *
 * The words are cut before each one that is surely a count. A piece that has as many addresses as
 * its count says is a sample. A shorter one has lost addresses, and a longer one the next count. */
#ifndef SCFW_CAPTURE_PRINTBUF_RECOVERY_H
#define SCFW_CAPTURE_PRINTBUF_RECOVERY_H

#include "capture/printbuf/chunk.h"

#define UNKNOWN_LENGTH UINT64_MAX

typedef VEC(size_t) index_list;

/* Words that were dropped. */
typedef struct {
    size_t index, size;
    size_t lost_samples;    /* at least */
    uint64_t missing_words; /* that never came, at least */
    const char *cause;
} damage;

typedef struct {
    word_chunk chunk;
    const index_list *gaps; /* ascending indexes of the words that follow an unreadable one */
    uint64_t missing_words; /* that the length line promises beyond these, or UNKNOWN_LENGTH */
    bool is_last;           /* no more words will come */
    bool (*on_damage)(void *context, const damage *found); /* false stops the recovery */
    void *context;
} recovery_input;

typedef struct {
    size_t samples;
    size_t used_words; /* the rest wait for the next chunk */
    /* Words are missing from unknown places, so what looks whole may be parts of two samples. */
    bool may_be_spliced;
} recovery_result;

size_t count_whole_samples(const word_chunk *chunk);
/* Replaces the content of `kept` with the words of the whole samples. */
bool recover_samples(const recovery_input *input, word_list *kept, recovery_result *result);

#endif
