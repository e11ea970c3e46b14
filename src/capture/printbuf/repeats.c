#include "capture/printbuf/repeats.h"

#include <string.h>

enum {
    /* Two recordings differ in nearly every leaf, which is one word in about eight. */
    WORDS_FOR_EACH_DIFFERENCE = 32,
    /* After a difference the lists are in step again when this many words agree: more than two
     * different samples share as a rule. */
    WORDS_TO_AGREE = 12,
    /* The longest run of lost or added lines that is looked past. */
    LONGEST_SHIFT = 64,
};

static void push(word_list *list, uint64_t word) {
    list->at[list->count] = word;
    list->count++;
}

/* Recursion repeats an address too, so only the count can show which repeats are the logger's. */
static bool copy_addresses(const uint64_t *addresses, size_t found, size_t promised,
                           word_list *single) {
    if (found < promised)
        return false;
    size_t surplus = found - promised;
    size_t left_to_drop = surplus;
    size_t repeats = 0;
    size_t runs = 0;
    for (size_t i = 0; i < found; i++) {
        bool is_repeat = i > 0 && addresses[i] == addresses[i - 1];
        if (is_repeat) {
            repeats++;
            if (i == 1 || addresses[i - 1] != addresses[i - 2])
                runs++;
        }
        if (is_repeat && left_to_drop)
            left_to_drop--;
        else
            push(single, addresses[i]);
    }
    bool is_ambiguous = surplus && runs > 1 && repeats > surplus;
    return !left_to_drop && !is_ambiguous;
}

bool copy_without_repeats(const word_chunk *chunk, word_list *single) {
    single->count = 0;
    size_t start = 0;
    while (start < chunk->count) {
        uint64_t count = chunk->words[start];
        if (!is_sure_count(chunk, count))
            return false;
        while (start < chunk->count && chunk->words[start] == count)
            start++;
        size_t end = start;
        while (end < chunk->count && !is_sure_count(chunk, chunk->words[end]))
            end++;
        push(single, count);
        if (!copy_addresses(chunk->words + start, end - start, (size_t)count, single))
            return false;
        start = end;
    }
    return true;
}

/* A place in each of two lists. */
typedef struct {
    size_t first, second;
} place_pair;

static bool agree_at(const word_list *first, const word_list *second, place_pair at) {
    if (at.first > first->count || at.second > second->count)
        return false;
    size_t size = MIN(WORDS_TO_AGREE, MIN(first->count - at.first, second->count - at.second));
    return !memcmp(first->at + at.first, second->at + at.second, size * sizeof *first->at);
}

/* Moves past the shortest run of lines that one list lacks, or past one changed word. */
static place_pair step_past_difference(const word_list *first, const word_list *second,
                                       place_pair at) {
    place_pair past_both = {.first = at.first + 1, .second = at.second + 1};
    if (agree_at(first, second, past_both))
        return past_both;
    for (size_t shift = 1; shift <= LONGEST_SHIFT; shift++) {
        place_pair first_ahead = {.first = at.first + shift, .second = at.second};
        place_pair second_ahead = {.first = at.first, .second = at.second + shift};
        if (first_ahead.first < first->count && agree_at(first, second, first_ahead))
            return first_ahead;
        if (second_ahead.second < second->count && agree_at(first, second, second_ahead))
            return second_ahead;
    }
    return past_both;
}

bool are_copies_of_one_dump(const word_list *first, const word_list *second) {
    size_t differences_left = MIN(first->count, second->count) / WORDS_FOR_EACH_DIFFERENCE;
    place_pair at = {0};
    while (at.first < first->count && at.second < second->count) {
        if (first->at[at.first] == second->at[at.second]) {
            at.first++;
            at.second++;
            continue;
        }
        if (!differences_left)
            return false;
        differences_left--;
        at = step_past_difference(first, second, at);
    }
    return true;
}
