#include "capture/printbuf/decoration.h"

#include "base/vec.h"

#include <strings.h>

enum { EMPTY_SHAPE = 0, LONGEST_DECORATED_LINE = 2048, USUAL_DEPTH = 160, CANDIDATE_LIMIT = 48 };

static bool is_alphanumeric(char c) {
    return is_letter(c) || is_digit(c);
}

static bool is_calendar_word(span word) {
    static const char names[] = "janfebmaraprmayjunjulaugsepoctnovdecmontuewedthufrisatsun";
    for (const char *name = names; word.size == 3 && *name; name += 3)
        if (!strncasecmp(word.at, name, 3))
            return true;
    return span_is(word, "AM") || span_is(word, "PM");
}

static bool varies(span word, decoration_fit fit) {
    return fit == FIT_NAMES_VARY || span_run(word, is_letter) < word.size ||
           (word.size > 1 && span_run(word, is_hex) == word.size) || is_calendar_word(word);
}

static uint64_t extend(uint64_t shape, char c) {
    return (shape + (uint8_t)c + 1) * 0x100000001b3U;
}

/* Adds the first token of `rest` to the shape. A clock's fields are one token, signed or not. */
static uint64_t take_token(span *rest, uint64_t shape, decoration_fit fit) {
    if (rest->size > 1 && (*rest->at == '-' || *rest->at == '+') && is_digit(rest->at[1]))
        *rest = span_from(*rest, 1);
    span word = span_first(*rest, span_run(*rest, is_alphanumeric));
    if (word.size && varies(word, fit)) {
        *rest = span_from(*rest, word.size);
        while (rest->size > 1 && (*rest->at == '.' || *rest->at == ':') && is_digit(rest->at[1]))
            *rest = span_from(*rest, 1 + span_run(span_from(*rest, 1), is_alphanumeric));
        shape = extend(shape, '0');
    } else {
        word.size = MAX(word.size, 1);
        for (size_t i = 0; i < word.size; i++)
            shape = extend(shape, word.at[i]);
        *rest = span_from(*rest, word.size);
    }
    *rest = span_from(*rest, span_run(*rest, is_blank));
    return shape;
}

static uint64_t shape_of(span chars, decoration_fit fit) {
    uint64_t shape = EMPTY_SHAPE;
    for (chars = span_trim(chars); chars.size;)
        shape = take_token(&chars, shape, fit);
    return shape;
}

static uint64_t suffix_shape(span after, decoration_fit fit) {
    return fit == FIT_SUFFIX_VARIES ? after.size && is_alphanumeric(*after.at)
                                    : shape_of(after, fit);
}

static decoration decoration_at(span line, size_t offset, size_t digits, decoration_fit fit) {
    span before = span_first(line, offset);
    if (span_ends(before, "0x") || span_ends(before, "0X"))
        before.size -= 2;
    return (decoration){digits, fit, shape_of(before, fit),
                        suffix_shape(span_from(line, offset + digits), fit)};
}

decoration decoration_of_header(span before, span after) {
    return (decoration){16, FIT_NUMBERS_VARY, shape_of(before, FIT_NUMBERS_VARY),
                        shape_of(after, FIT_NUMBERS_VARY)};
}

bool decoration_equals(const decoration *a, const decoration *b) {
    return a->digits == b->digits && a->fit == b->fit && a->prefix == b->prefix &&
           a->suffix == b->suffix;
}

bool decoration_is_bare(const decoration *around) {
    return around->fit != FIT_SUFFIX_VARIES && around->prefix == EMPTY_SHAPE &&
           around->suffix == EMPTY_SHAPE;
}

/* Moves *offset to the next place where a word may start. A 16-digit word may touch a decoration
 * that ends or starts with a hex digit, so both ends of a longer run count. */
static bool next_word_place(span line, size_t digits, size_t *offset) {
    for (size_t start = 0, run; start + digits <= line.size; start += run + 1) {
        run = span_run(span_from(line, start), is_hex);
        if (run < digits || (run > digits && digits < 16) || start + run - digits < *offset)
            continue;
        *offset = start >= *offset ? start : start + run - digits;
        return true;
    }
    return false;
}

bool may_hold_word(span line) {
    size_t run = 0;
    for (size_t i = 0; i < line.size && run < 8; i++)
        run = is_hex(line.at[i]) ? run + 1 : 0;
    return run == 8 && line.size <= LONGEST_DECORATED_LINE;
}

const char *decoration_find_word(const decoration *around, span line) {
    if (line.size > LONGEST_DECORATED_LINE)
        return NULL;
    for (size_t offset = 0; next_word_place(line, around->digits, &offset); offset++) {
        decoration found = decoration_at(line, offset, around->digits, around->fit);
        if (decoration_equals(&found, around))
            return line.at + offset;
    }
    return NULL;
}

static span without_suffix(const decoration *around, span body) {
    if (around->fit == FIT_SUFFIX_VARIES)
        return span_take_field(&body);
    for (size_t size = body.size + 1; around->suffix != EMPTY_SHAPE && size-- > 0;) {
        bool splits_token = size && size < body.size && is_alphanumeric(body.at[size - 1]) &&
                            is_alphanumeric(body.at[size]);
        if (!splits_token && shape_of(span_from(body, size), around->fit) == around->suffix)
            return span_trim(span_first(body, size));
    }
    return body;
}

bool decoration_strip(const decoration *around, span line, span *body) {
    line = span_trim(line);
    if (line.size > LONGEST_DECORATED_LINE / 4)
        return false;
    for (uint64_t shape = EMPTY_SHAPE; shape != around->prefix;) {
        if (!line.size)
            return false;
        shape = take_token(&line, shape, around->fit);
    }
    *body = without_suffix(around, line);
    return true;
}

typedef struct {
    size_t samples, words;
} score;

static bool is_usual_count(uint64_t word) {
    return word >= 1 && word <= USUAL_DEPTH;
}

/* A well-formed sample is a count, then that many words that are no counts, then a count. */
static score score_of(const decoration *around, const span *lines, size_t count) {
    score total = {0};
    uint64_t promised = 0, seen = 0;
    for (size_t i = 0; i <= count; i++) {
        const char *digits = i < count ? decoration_find_word(around, lines[i]) : NULL;
        if (!digits && i < count)
            continue;
        uint64_t word = digits ? hex_value((span){digits, around->digits}) : 1;
        if (!is_usual_count(word) || (digits && word > 16 && seen < promised)) {
            seen++;
            continue;
        }
        if (promised && seen == promised)
            total = (score){total.samples + 1, total.words + 4 * (promised + 1)};
        else if (promised && seen)
            total.words += MIN(seen, promised);
        promised = word;
        seen = 0;
    }
    return total;
}

typedef struct {
    decoration at[CANDIDATE_LIMIT];
    size_t count;
} candidate_list;

static void add_candidate(candidate_list *list, decoration candidate) {
    for (size_t i = 0; i < list->count; i++)
        if (decoration_equals(&list->at[i], &candidate))
            return;
    if (list->count < CANDIDATE_LIMIT)
        list->at[list->count++] = candidate;
}

/* Every sample starts with a small count, so the lines that hold one show the decoration. */
static void add_candidates(candidate_list *list, span line, decoration_fit fit) {
    for (size_t digits = 16; digits >= 8 && may_hold_word(line); digits /= 2)
        for (size_t offset = 0; next_word_place(line, digits, &offset); offset++)
            if (is_usual_count(hex_value((span){line.at + offset, digits})))
                add_candidate(list, decoration_at(line, offset, digits, fit));
}

size_t decoration_learn(const span *lines, size_t count, const decoration *header,
                        decoration *best) {
    score top = {0};
    *best = header ? *header : decoration_of_header(span_of(""), span_of(""));
    for (decoration_fit fit = FIT_NUMBERS_VARY; fit < FIT_COUNT; fit++) {
        candidate_list list = {0};
        if (fit == FIT_NUMBERS_VARY)
            add_candidate(&list, *best);
        for (size_t i = 0; i < count; i++)
            add_candidates(&list, lines[i], fit);
        /* A looser fit lets more foreign lines in, so it has to be clearly better. */
        size_t to_beat = top.words * 2;
        for (size_t i = 0; i < list.count; i++) {
            score found = score_of(&list.at[i], lines, count);
            if (header && list.at[i].prefix == header->prefix)
                found.words *= 2;
            if (found.words <= to_beat)
                continue;
            *best = list.at[i];
            top = found;
            to_beat = found.words;
        }
        if (top.words >= 4 * count)
            break;
    }
    return top.samples;
}
