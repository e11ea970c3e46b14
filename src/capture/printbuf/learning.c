#include "capture/printbuf/learning.h"

/* These are judgements. They steer only the choice of a decoration, and limit no sample. */
enum {
    /* Covers the stacks that firmware has, and leaves out most other numbers. */
    LARGEST_USUAL_COUNT = 160,
    /* Within a sample, a larger word is rather a low address than an early count. */
    LARGEST_INTERRUPTING_COUNT = 16,
    /* Each candidate costs a pass over the lines. This is one for every second line of the usual
     * 96, which is as many as can be counts. */
    CANDIDATE_LIMIT = 48,
    /* Each handler that a logger has too many adds a copy of every line. Few have more. */
    MOST_COPIES = 8,

    /* A word of a whole sample is much better evidence than one of a broken sample. */
    POINTS_FOR_WORD_OF_WHOLE_SAMPLE = 4,
    POINTS_FOR_WORD_OF_BROKEN_SAMPLE = 1,
    /* One logger has decorated both the words and their length line. */
    FACTOR_FOR_HEADERS_PREFIX = 2,
    /* A looser fit lets more foreign lines in, so it has to be clearly better. */
    FACTOR_TO_BEAT_STRICTER_FIT = 2,
};

typedef struct {
    size_t samples, points;
} score;

static bool is_usual_count(uint64_t word) {
    return word >= 1 && word <= LARGEST_USUAL_COUNT;
}

/* A count, and the addresses seen since. All are 0 at first. */
typedef struct {
    uint64_t count;
    size_t promised, seen;
} open_sample;

static bool starts_next_sample(open_sample current, uint64_t word) {
    if (!is_usual_count(word))
        return false;
    return current.seen >= current.promised || word <= LARGEST_INTERRUPTING_COUNT;
}

static void add_to_score(score *total, open_sample ended) {
    if (ended.promised && ended.seen == ended.promised) {
        total->samples++;
        total->points += POINTS_FOR_WORD_OF_WHOLE_SAMPLE * (1 + ended.promised);
    } else {
        total->points += POINTS_FOR_WORD_OF_BROKEN_SAMPLE * MIN(ended.seen, ended.promised);
    }
}

static score score_of(const decoration *around, const held_lines *held) {
    score total = {0};
    open_sample current = {0};
    for (size_t i = 0; i < held->lines.count; i++) {
        const char *digits = decoration_find_word(around, held_line_at(held, i));
        if (!digits)
            continue;
        uint64_t word = hex_value((span){.at = digits, .size = around->digits});
        /* Where each line is logged twice, so are the count and all its addresses. */
        if (current.promised && !current.seen && word == current.count) {
            current.promised += (size_t)word;
        } else if (starts_next_sample(current, word)) {
            add_to_score(&total, current);
            current = (open_sample){.count = word, .promised = (size_t)word};
        } else {
            current.seen++;
        }
    }
    add_to_score(&total, current);
    return total;
}

typedef struct {
    decoration at[CANDIDATE_LIMIT];
    size_t count;
} candidate_list;

static void add_candidate(candidate_list *list, decoration candidate) {
    if (list->count == CANDIDATE_LIMIT)
        return;
    for (size_t i = 0; i < list->count; i++)
        if (decoration_equals(&list->at[i], &candidate))
            return;
    list->at[list->count] = candidate;
    list->count++;
}

static void add_candidates_of_line(candidate_list *list, span line, size_t digits,
                                   decoration_fit fit) {
    size_t offset = 0;
    while (next_word_place(line, digits, &offset)) {
        uint64_t word = hex_value((span){.at = line.at + offset, .size = digits});
        if (is_usual_count(word))
            add_candidate(list, decoration_at(line, offset, digits, fit));
        offset++;
    }
}

static void add_candidates(candidate_list *list, const held_lines *held, decoration_fit fit) {
    for (size_t i = 0; i < held->lines.count; i++) {
        span line = held_line_at(held, i);
        if (!may_hold_word(line))
            continue;
        add_candidates_of_line(list, line, WIDE_WORD_DIGITS, fit);
        add_candidates_of_line(list, line, NARROW_WORD_DIGITS, fit);
    }
}

size_t learn_decoration(const held_lines *held, const decoration *header, decoration *best) {
    *best = header ? *header : decoration_of_header(span_of(""), span_of(""));
    score best_score = {0};
    for (decoration_fit fit = FIT_NUMBERS_VARY; fit < FIT_COUNT; fit++) {
        candidate_list list = {0};
        /* The length line's decoration, or the bare one, comes first and so wins a tie. */
        if (fit == FIT_NUMBERS_VARY)
            add_candidate(&list, *best);
        add_candidates(&list, held, fit);

        size_t points_to_beat = best_score.points * FACTOR_TO_BEAT_STRICTER_FIT;
        for (size_t i = 0; i < list.count; i++) {
            score found = score_of(&list.at[i], held);
            if (header && list.at[i].prefix == header->prefix)
                found.points *= FACTOR_FOR_HEADERS_PREFIX;
            if (found.points <= points_to_beat)
                continue;
            *best = list.at[i];
            best_score = found;
            points_to_beat = found.points;
        }
        /* No looser fit can double a score as good as if every line were part of a sample. */
        if (best_score.points >= POINTS_FOR_WORD_OF_WHOLE_SAMPLE * held->lines.count)
            break;
    }
    return best_score.samples;
}

/* An address can follow itself, but a count cannot. So counts show how often each line comes. */
unsigned learn_copies(const held_lines *held, const decoration *around) {
    size_t runs_of_size[MOST_COPIES + 1] = {0};
    uint64_t previous = 0;
    size_t run = 0;
    for (size_t i = 0; i < held->lines.count; i++) {
        const char *digits = decoration_find_word(around, held_line_at(held, i));
        if (!digits)
            continue;
        uint64_t word = hex_value((span){.at = digits, .size = around->digits});
        if (word != previous) {
            if (is_usual_count(previous) && run <= MOST_COPIES)
                runs_of_size[run]++;
            run = 0;
        }
        previous = word;
        run++;
    }
    unsigned commonest = 1;
    for (unsigned size = 2; size <= MOST_COPIES; size++)
        if (runs_of_size[size] > runs_of_size[commonest])
            commonest = size;
    return commonest;
}

size_t count_words_decorated_like(const held_lines *held, const decoration *header) {
    decoration narrow = *header;
    narrow.digits = NARROW_WORD_DIGITS;
    size_t words = 0;
    for (size_t i = 0; i < held->lines.count; i++) {
        span line = held_line_at(held, i);
        if (decoration_find_word(header, line) || decoration_find_word(&narrow, line))
            words++;
    }
    return words;
}
