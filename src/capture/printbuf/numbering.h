/* Gives each of a reader's dumps its number in the log, and none to a second logger's copy. */
#ifndef SCFW_CAPTURE_PRINTBUF_NUMBERING_H
#define SCFW_CAPTURE_PRINTBUF_NUMBERING_H

#include "capture/printbuf/printbuf.h"

/* Does nothing if the dump at hand has one. */
void take_number(printbuf_reader *reader, uint64_t line);
/* A copy can be recognised only while all its words are still at hand. */
bool may_be_copy(const printbuf_reader *reader);
/* Numbers a dump that began without a number, unless it is a copy. */
bool compare_with_twin(printbuf_reader *reader);
/* It gets a number, so that --dump last does not take the one before for it. */
void number_dump_that_never_came(printbuf_reader *reader);

#endif
