/* Recognises words that a logger has written more than once. */
#ifndef SCFW_CAPTURE_PRINTBUF_REPEATS_H
#define SCFW_CAPTURE_PRINTBUF_REPEATS_H

#include "capture/printbuf/chunk.h"

/* For a dump in which a few lines were doubled. Copies its words into `single` without those, and
 * gives false unless that makes every sample whole, in only one way. `single` has room for all. */
bool copy_without_repeats(const word_chunk *chunk, word_list *single);

/* Whether two lists are one dump as two loggers wrote it, each with a few lines damaged. Either may
 * be cut off. */
bool are_copies_of_one_dump(const word_list *first, const word_list *second);

#endif
