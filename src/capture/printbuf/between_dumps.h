/* Makes sense of what lies outside the dumps that have a length line: words without one, which may
 * be a dump all the same, and commands that no dump has answered. */
#ifndef SCFW_CAPTURE_PRINTBUF_BETWEEN_DUMPS_H
#define SCFW_CAPTURE_PRINTBUF_BETWEEN_DUMPS_H

#include "capture/printbuf/printbuf.h"

/* A foreign hex dump can form a sample or two by chance, but hardly this many. */
enum { CONVINCING_SAMPLES = 3 };

/* `earlier_line` is 0 if there is none. */
bool follows_at_once(uint64_t earlier_line, uint64_t line);
/* Whether nothing of any dump has come since that line. */
bool no_dump_follows(const printbuf_reader *reader, uint64_t line);
/* Hex numbers with no length line are a dump only if they are laid out like one. */
bool bare_words_are_convincing(const printbuf_reader *reader, size_t samples);
/* Words with no length line may be another tool's hex dump, or the end of a dump that began before
 * the log did. These signs show them to be a dump that has lost only that line. */
bool bare_words_are_dump(const printbuf_reader *reader, size_t samples);
/* Whether a logger has doubled the word that ended the last dump. */
bool is_last_word_again(const printbuf_reader *reader, span line, uint64_t number);
/* Looks for a surplus word of the last dump, and for the garbled length line of the next. */
void note_line_between_dumps(printbuf_reader *reader, span line, uint64_t number);
void count_leftovers(leftover_words *leftovers, const framer *frames);
/* For when a dump begins. */
bool report_earlier_leftovers(printbuf_reader *reader);

#endif
