#include "capture/compact/line_joiner.h"

#include "base/vec.h"

enum {
    /* A wrong try passes the CRC once in 2^32, so this many invent one line in 500,000 that cannot
     * be joined. */
    TRIES_FOR_A_LINE = 8192,
    /* Each line of the log earns tries, which bounds the time that a log full of noise takes. */
    TRIES_EARNED_BY_A_LINE = 128,
    TRIES_TO_START_WITH = 16 * TRIES_FOR_A_LINE,
    /* How many of the guessed ends may be wrong. */
    MOST_CORRECTIONS = 2,
    /* Our lines end in a CRC, so two share more of their last characters once in 65,000 pairs. */
    LONGEST_CHANCE_MATCH = 2,
};

typedef struct {
    line_joiner *joiner;
    size_t foreign_sizes[PIECE_LIMIT];
    compact_line *whole;
} search;

static span chars_of(const line_joiner *joiner, size_t index) {
    const piece *part = &joiner->pieces[index];
    return (span){.at = joiner->chars + part->offset, .size = part->size};
}

/* In a JSON log, the string's end stands for the line's. */
static char char_after(span line, size_t size) {
    if (size == line.size || line.at[size] == '"')
        return '\0';
    return line.at[size];
}

/* A narrow terminal wraps a line into more pieces than there is room for, but adds no text. */
static void merge_pieces_if_wrapped(line_joiner *joiner) {
    for (size_t i = 0; i < joiner->count; i++)
        if (joiner->pieces[i].next != '\0')
            return;
    const piece *last = &joiner->pieces[joiner->count - 1];
    joiner->pieces[0].size = last->offset + last->size;
    joiner->count = 1;
}

/* False if there is no room. */
static bool add_piece(line_joiner *joiner, span run, char next) {
    if (joiner->count == PIECE_LIMIT)
        merge_pieces_if_wrapped(joiner);
    size_t offset = 0;
    if (joiner->count) {
        const piece *last = &joiner->pieces[joiner->count - 1];
        offset = last->offset + last->size;
    }
    if (joiner->count == PIECE_LIMIT || run.size > PIECE_CHARS_LIMIT - offset)
        return false;
    memcpy(joiner->chars + offset, run.at, run.size);
    joiner->pieces[joiner->count] = (piece){.offset = offset, .size = run.size, .next = next};
    joiner->count++;
    return true;
}

void line_joiner_give_up(line_joiner *joiner) {
    joiner->count = 0;
}

void line_joiner_start(line_joiner *joiner, span rest) {
    span run = span_first(rest, span_run(rest, is_compact_line_char));
    char next = char_after(rest, run.size);
    joiner->count = 0;
    joiner->tries_left = TRIES_FOR_A_LINE;
    remember_run(&joiner->words, run, next);
    add_piece(joiner, run, next);
}

bool line_joiner_lacks_id(const line_joiner *joiner) {
    span first = chars_of(joiner, 0);
    compact_line start;
    return !span_take(&first, COMPACT_MARKER) || !decode_start_of_compact_line(first, &start);
}

static bool has_tries(const line_joiner *joiner) {
    return joiner->tries_left && joiner->tries_used < joiner->tries_earned + TRIES_TO_START_WITH;
}

static bool try_sizes(const search *tried) {
    const line_joiner *joiner = tried->joiner;
    char chars[PIECE_CHARS_LIMIT];
    span joined = {.at = chars, .size = 0};
    for (size_t i = 0; i < joiner->count; i++) {
        span run = chars_of(joiner, i);
        size_t own_size = run.size - tried->foreign_sizes[i];
        memcpy(chars + joined.size, run.at, own_size);
        joined.size += own_size;
    }
    return span_take(&joined, COMPACT_MARKER) && decode_exact_compact_line(joined, tried->whole);
}

static bool try_corrections(search *tried, size_t first_piece, unsigned corrections);

static bool try_other_ends(search *tried, size_t index, unsigned corrections) {
    size_t guessed = tried->foreign_sizes[index];
    size_t largest = MIN(tried->joiner->pieces[index].size, FOREIGN_WORD_LIMIT);
    for (size_t size = 0; size <= largest; size++) {
        tried->foreign_sizes[index] = size;
        if (size != guessed && try_corrections(tried, index + 1, corrections - 1))
            return true;
    }
    tried->foreign_sizes[index] = guessed;
    return false;
}

/* Tries each way to change exactly that many of the guesses, from `first_piece` on. */
static bool try_corrections(search *tried, size_t first_piece, unsigned corrections) {
    if (!has_tries(tried->joiner))
        return false;
    if (!corrections) {
        tried->joiner->tries_left--;
        tried->joiner->tries_used++;
        return try_sizes(tried);
    }
    for (size_t index = first_piece; index < tried->joiner->count; index++)
        if (try_other_ends(tried, index, corrections))
            return true;
    return false;
}

/* Right where messages start with a character that no piece has, such as "[" or an escape. */
static bool try_nothing_foreign(search *tried) {
    memset(tried->foreign_sizes, 0, sizeof tried->foreign_sizes);
    return try_sizes(tried);
}

/* Right where the firmware ends our piece with a line end before it prints a message. */
static bool try_whole_lines(search *tried) {
    for (size_t i = 0; i < tried->joiner->count; i++) {
        const piece *part = &tried->joiner->pieces[i];
        tried->foreign_sizes[i] = part->next == '\0' ? 0 : part->size;
    }
    return try_sizes(tried);
}

static bool try_known_words(search *tried) {
    const line_joiner *joiner = tried->joiner;
    for (size_t i = 0; i < joiner->count; i++)
        tried->foreign_sizes[i] =
            guess_foreign_size(&joiner->words, chars_of(joiner, i), joiner->pieces[i].next);
    return try_sizes(tried);
}

/* Right where one message cuts all pieces. Their own last characters may be alike too, which the
 * known words then take for a part of it. */
static bool try_one_size(line_joiner *joiner, compact_line *whole) {
    search tried = {.joiner = joiner, .whole = whole};
    for (size_t size = 1; size <= FOREIGN_WORD_LIMIT; size++) {
        for (size_t i = 0; i < joiner->count; i++) {
            const piece *part = &joiner->pieces[i];
            tried.foreign_sizes[i] = part->next == '\0' ? 0 : MIN(size, part->size);
        }
        if (try_corrections(&tried, 0, 0))
            return true;
    }
    return false;
}

/* The last piece brings our own line end, so it fills its line and ends in no message. */
static bool may_be_complete(const search *tried) {
    size_t last = tried->joiner->count - 1;
    return tried->joiner->pieces[last].next == '\0' &&
           tried->foreign_sizes[last] <= LONGEST_CHANCE_MATCH;
}

static bool find_whole_line(line_joiner *joiner, compact_line *whole) {
    search tried = {.joiner = joiner, .whole = whole};
    if (try_nothing_foreign(&tried) || try_whole_lines(&tried) || try_known_words(&tried))
        return true;
    if (!may_be_complete(&tried))
        return false;
    if (try_one_size(joiner, whole))
        return true;
    for (unsigned corrections = 1; corrections <= MOST_CORRECTIONS; corrections++)
        if (try_corrections(&tried, 0, corrections))
            return true;
    return false;
}

bool line_joiner_take(line_joiner *joiner, span line, compact_line *whole) {
    span run = span_first(line, span_run(line, is_compact_line_char));
    char next = char_after(line, run.size);
    joiner->tries_earned += TRIES_EARNED_BY_A_LINE;
    if (run.size)
        remember_run(&joiner->words, run, next);
    if (!joiner->count)
        return false;
    /* An empty line is our own line end, and so a piece too. Other lines may be all foreign. */
    if (!run.size && line.size)
        return false;
    if (!add_piece(joiner, run, next)) {
        line_joiner_give_up(joiner);
        return false;
    }
    if (!find_whole_line(joiner, whole))
        return false;
    joiner->count = 0;
    return true;
}
