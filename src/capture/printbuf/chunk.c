#include "capture/printbuf/chunk.h"

/* Where code starts at 0, the vector table comes first: on Cortex-M, at least 16 words of 4 bytes.
 */
enum { SMALLEST_CODE_ADDRESS = 64 };

word_chunk word_chunk_of(const word_list *words, uint64_t lowest_code) {
    uint64_t lowest_address = MAX(lowest_code, SMALLEST_CODE_ADDRESS);
    return (word_chunk){.words = words->at,
                        .count = words->count,
                        .largest_sure_count = MIN(lowest_address - 1, DEPTH_LIMIT)};
}

/* Whether a count stands at `index`, and all its addresses follow. */
static bool sample_fits_at(const word_chunk *chunk, size_t index) {
    if (index == chunk->count)
        return false;
    uint64_t depth = chunk->words[index];
    return may_be_count(depth) && depth < chunk->count - index;
}

/* A count that was garbled upwards can swallow the next sample exactly: "4 a 2 b c". */
static bool hides_sample(const word_chunk *chunk, size_t index) {
    const uint64_t *words = chunk->words + index;
    size_t depth = (size_t)words[0];
    /* Both the outer and the hidden sample need an address of their own. */
    for (size_t i = 2; i < depth; i++)
        if (words[i] == depth - i && is_sure_count(chunk, words[i]))
            return true;
    return false;
}

static void step_over_sample(const word_chunk *chunk, intact_prefix *prefix) {
    prefix->words += 1 + (size_t)chunk->words[prefix->words];
    prefix->samples++;
}

/* 1 if word < limit, else 0, for a limit below 2^63: the subtraction sets a top bit that the word
 * lacked. SSE2 cannot compare 64-bit numbers, but compilers vectorise this. */
static uint64_t one_if_below(uint64_t word, uint64_t limit) {
    return ((word - limit) & ~word) >> 63;
}

static uint64_t count_small_words(const word_chunk *chunk, size_t start, size_t end) {
    uint64_t small_words = 0;
    for (size_t i = start; i < end; i++)
        small_words += one_if_below(chunk->words[i], chunk->largest_sure_count + 1);
    return small_words;
}

void extend_intact_prefix(const word_chunk *chunk, intact_prefix *prefix) {
    intact_prefix longest = *prefix;
    uint64_t small_counts = 0;
    while (sample_fits_at(chunk, longest.words)) {
        if (chunk->words[longest.words] <= chunk->largest_sure_count)
            small_counts++;
        step_over_sample(chunk, &longest);
    }
    /* Only an address that looks like a count can hide a sample. Most dumps have none, which one
     * sweep shows sooner than a search of each sample. */
    if (count_small_words(chunk, prefix->words, longest.words) == small_counts) {
        *prefix = longest;
        return;
    }
    while (prefix->words < longest.words && !hides_sample(chunk, prefix->words))
        step_over_sample(chunk, prefix);
}
