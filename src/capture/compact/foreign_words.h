/* Guesses how many characters at the end of a run belong to the application's message.
 *
 * Base64 looks random, and messages start with the same few words. So what the run shares with the
 * ends of recent runs is the message's. */
#ifndef SCFW_CAPTURE_COMPACT_FOREIGN_WORDS_H
#define SCFW_CAPTURE_COMPACT_FOREIGN_WORDS_H

#include "base/span.h"

enum {
    FOREIGN_WORD_LIMIT = 24, /* characters; longer than a module's or a function's usual name */
    REMEMBERED_RUNS = 32,    /* a few of each message that is printed often */
};

typedef struct {
    char chars[FOREIGN_WORD_LIMIT];
    size_t size;
    char next;
} run_end;

/* Starts zeroed. */
typedef struct {
    run_end runs[REMEMBERED_RUNS];
    size_t count; /* of all runs so far; the oldest are overwritten */
} foreign_words;

/* `next` is the character after the run, or NUL at the line's end. */
void remember_run(foreign_words *words, span run, char next);
/* The run itself should be among those remembered. */
size_t guess_foreign_size(const foreign_words *words, span run, char next);

#endif
