#include "capture/compact/foreign_words.h"

#include "base/vec.h"

/* Chance keeps one run in 64, and two words with the same ending keep one in two. */
enum { FALL_AT_WORD_START = 6 };

void remember_run(foreign_words *words, span run, char next) {
    run_end *kept = &words->runs[words->count % REMEMBERED_RUNS];
    kept->size = MIN(run.size, FOREIGN_WORD_LIMIT);
    kept->next = next;
    memcpy(kept->chars, run.at + run.size - kept->size, kept->size);
    words->count++;
}

static size_t shared_end_size(const run_end *known, span run) {
    size_t size = 0;
    while (size < known->size && size < run.size &&
           known->chars[known->size - 1 - size] == run.at[run.size - 1 - size])
        size++;
    return size;
}

/* By size: how many other runs end in that many of this one's characters. */
typedef struct {
    size_t runs[FOREIGN_WORD_LIMIT + 1];
} shared_ends;

static shared_ends count_shared_ends(const foreign_words *words, span run, char next) {
    shared_ends sharing = {0};
    for (size_t i = 0; i < MIN(words->count, REMEMBERED_RUNS); i++) {
        if (words->runs[i].next != next)
            continue;
        size_t shared = shared_end_size(&words->runs[i], run);
        for (size_t size = 0; size <= shared; size++)
            sharing.runs[size]++;
    }
    /* One of the runs is this one itself. */
    for (size_t size = 0; size <= FOREIGN_WORD_LIMIT; size++)
        if (sharing.runs[size])
            sharing.runs[size]--;
    return sharing;
}

size_t guess_foreign_size(const foreign_words *words, span run, char next) {
    shared_ends sharing = count_shared_ends(words, run, next);
    size_t guess = 0;
    for (size_t size = 1; size <= FOREIGN_WORD_LIMIT; size++) {
        size_t kept = sharing.runs[size];
        size_t before = sharing.runs[size - 1];
        /* Inside a word, each further character is shared by most of the same runs. */
        if (2 * kept > before)
            guess = size;
        /* Past a word's start they fall away, and what is still shared is a stack that repeats. */
        if (guess && FALL_AT_WORD_START * kept < before)
            break;
    }
    return guess;
}
