#include "capture/printbuf/word_run.h"

#include "base/vec.h"
#include "capture/printbuf/decoration.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { ESCAPE = 0x1b };

/* Cleaning may have moved the digits, so they are looked for again; they must occur once. */
static bool find_only(span raw, span word, size_t *offset) {
    size_t found = 0;
    for (size_t at = 0; at + word.size <= raw.size; at++) {
        if (raw.at[at] != *word.at || memcmp(raw.at + at, word.at, word.size) != 0)
            continue;
        *offset = at;
        found++;
    }
    return found == 1;
}

bool word_layout_of(span raw, span word, word_layout *layout) {
    if (raw.size > LAYOUT_LIMIT)
        return false;
    if (!find_only(raw, word, &layout->word_offset))
        return false;
    layout->size = raw.size;
    layout->digits = word.size;

    memset(layout->lowest, 0, sizeof layout->lowest);
    memset(layout->range, UINT8_MAX, sizeof layout->range);
    /* The digits of an escape sequence change what a line shows. */
    bool has_escape = memchr(raw.at, ESCAPE, raw.size) != NULL;
    for (size_t i = 0; i < raw.size; i++) {
        if (i >= layout->word_offset && i < layout->word_offset + word.size)
            continue;
        bool may_vary = is_digit(raw.at[i]) && !has_escape;
        layout->lowest[i] = (uint8_t)(may_vary ? '0' : raw.at[i]);
        layout->range[i] = may_vary ? '9' - '0' : 0;
    }
    return true;
}

static bool decode_line(const word_layout *layout, const char *line, uint64_t *word) {
    for (size_t i = 0; i < layout->size; i++) {
        int above_lowest = (uint8_t)line[i] - layout->lowest[i];
        if (above_lowest < 0 || above_lowest > layout->range[i])
            return false;
    }
    span digits = {.at = line + layout->word_offset, .size = layout->digits};
    if (span_run(digits, is_hex) < digits.size)
        return false;
    *word = hex_value(digits);
    return true;
}

size_t word_run_decode_plainly(const word_layout *layout, span ahead, uint64_t *words,
                               size_t room) {
    size_t count = 0;
    while (count < room && ahead.size > layout->size) {
        if (!decode_line(layout, ahead.at, &words[count]))
            break;
        ahead = span_from(ahead, layout->size);
        count++;
    }
    return count;
}

/* NOLINTBEGIN(portability-simd-intrinsics): the plain path serves other machines. */
#if defined(__SSE2__) && defined(__x86_64__)

/* The lines of a group share the loads of the layout, and one test of whether they all fit. */
enum { GROUP_LINES = 8 };

/* Each use gets a copy for its constant arguments, with the loops unrolled. */
#define SPECIALISED static inline __attribute__((always_inline))

static __m128i load(const void *bytes) {
    return _mm_loadu_si128(bytes);
}

/* By how much each byte exceeds its limit, or 0. */
static __m128i excess(__m128i bytes, __m128i limits) {
    return _mm_subs_epu8(bytes, limits);
}

static bool is_all_zero(__m128i bytes) {
    const int bit_for_every_byte = 0xffff;
    __m128i is_zero = _mm_cmpeq_epi8(bytes, _mm_setzero_si128());
    return _mm_movemask_epi8(is_zero) == bit_for_every_byte;
}

/* The value of each of a word's 16 digits. Makes *misfit non-zero if one is no hex digit. */
SPECIALISED __m128i digit_values(const char *word, size_t digits, __m128i *misfit) {
    __m128i chars = load(word);
    /* Eight zeros in front make a narrow word wide, and push out what follows it. */
    if (digits == NARROW_WORD_DIGITS)
        chars = _mm_unpacklo_epi64(_mm_set1_epi8('0'), chars);

    /* Take each character both ways: '0'-'9' as 0-9, and 'a'-'f' or 'A'-'F' as 0-5. A character
     * below the range wraps around, and so ends up above it. */
    __m128i as_digit = _mm_sub_epi8(chars, _mm_set1_epi8('0'));
    __m128i lower_case = _mm_or_si128(chars, _mm_set1_epi8('a' - 'A'));
    __m128i as_letter = _mm_sub_epi8(lower_case, _mm_set1_epi8('a'));

    /* A hex digit is within one of the two ranges, so its smaller excess is 0. */
    __m128i digit_excess = excess(as_digit, _mm_set1_epi8('9' - '0'));
    __m128i letter_excess = excess(as_letter, _mm_set1_epi8('f' - 'a'));
    *misfit = _mm_or_si128(*misfit, _mm_min_epu8(digit_excess, letter_excess));

    /* Taken the wrong way, a hex digit comes to more than 15, so the smaller value is right. */
    __m128i letter_value = _mm_add_epi8(as_letter, _mm_set1_epi8(0xa));
    return _mm_min_epu8(as_digit, letter_value);
}

static uint64_t word_of_digits(__m128i values) {
    /* A 16-bit lane holds a high digit H and then a low one L, which reads as 0x0L0H. Times 0x1001
     * that is 0xHL0H, and shifted down 0x00HL. */
    __m128i spread = _mm_mullo_epi16(values, _mm_set1_epi16(0x1001));
    __m128i lanes = _mm_srli_epi16(spread, 8);
    /* Narrow the eight lanes to eight bytes. */
    __m128i bytes = _mm_packus_epi16(lanes, lanes);
    /* The text has the highest byte first, and x86 the lowest. */
    return __builtin_bswap64((uint64_t)_mm_cvtsi128_si64(bytes));
}

/* Decodes `count` lines, and says whether they all fit. Reads up to a vector past the last. */
SPECIALISED bool decode_group(const word_layout *layout, size_t digits, const char *lines,
                              size_t count, uint64_t *restrict words) {
    __m128i misfit = _mm_setzero_si128();
    for (size_t i = 0; i < count; i++) {
        const char *word = lines + i * layout->size + layout->word_offset;
        words[i] = word_of_digits(digit_values(word, digits, &misfit));
    }
    /* Check the text around the words, a vector at a time. A word at the start needs no check. */
    size_t start = layout->word_offset == 0 ? digits : 0;
    for (size_t offset = start; offset < layout->size; offset += VECTOR_BYTES) {
        __m128i lowest = load(layout->lowest + offset);
        /* Keep the farthest that any of the lines lies above the lowest. Here too, a byte below its
         * range wraps around. */
        __m128i farthest = _mm_setzero_si128();
        for (size_t i = 0; i < count; i++) {
            __m128i chars = load(lines + i * layout->size + offset);
            farthest = _mm_max_epu8(farthest, _mm_sub_epi8(chars, lowest));
        }
        misfit = _mm_or_si128(misfit, excess(farthest, load(layout->range + offset)));
    }
    return is_all_zero(misfit);
}

/* Goes by groups, and then singly up to the line that does not fit. */
SPECIALISED size_t decode_lines(const word_layout *layout, size_t digits, const char *lines,
                                size_t limit, uint64_t *words) {
    size_t count = 0;
    while (count + GROUP_LINES <= limit) {
        if (!decode_group(layout, digits, lines + count * layout->size, GROUP_LINES, words + count))
            break;
        count += GROUP_LINES;
    }
    while (count < limit) {
        if (!decode_group(layout, digits, lines + count * layout->size, 1, words + count))
            break;
        count++;
    }
    return count;
}

size_t word_run_decode(const word_layout *layout, span ahead, uint64_t *words, size_t room) {
    /* The last lines are left to the plain path, so that no load reaches past the bytes. */
    size_t safe_bytes = ahead.size - MIN(ahead.size, VECTOR_BYTES);
    size_t limit = MIN(safe_bytes / layout->size, room);
    size_t count = layout->digits == NARROW_WORD_DIGITS
                       ? decode_lines(layout, NARROW_WORD_DIGITS, ahead.at, limit, words)
                       : decode_lines(layout, WIDE_WORD_DIGITS, ahead.at, limit, words);
    if (count < limit)
        return count;
    span rest = span_from(ahead, count * layout->size);
    return count + word_run_decode_plainly(layout, rest, words + count, room - count);
}

#else

size_t word_run_decode(const word_layout *layout, span ahead, uint64_t *words, size_t room) {
    return word_run_decode_plainly(layout, ahead, words, room);
}

#endif
/* NOLINTEND(portability-simd-intrinsics) */
