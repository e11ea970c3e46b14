#include "capture/printbuf/word_run.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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
    if (raw.size > LAYOUT_LIMIT || !find_only(raw, word, &layout->word_offset))
        return false;
    layout->size = raw.size;
    layout->digits = word.size;

    memset(layout->range, UINT8_MAX, sizeof layout->range);
    memset(layout->lowest, 0, sizeof layout->lowest);
    /* The digits of an escape sequence change what a line shows. */
    bool has_escape = memchr(raw.at, 0x1b, raw.size) != NULL;
    for (size_t i = 0; i < raw.size; i++) {
        if (i - layout->word_offset < word.size)
            continue;
        bool varies = is_digit(raw.at[i]) && !has_escape;
        layout->lowest[i] = (uint8_t)(varies ? '0' : raw.at[i]);
        layout->range[i] = varies ? 9 : 0;
    }
    return true;
}

static bool decode_line(const word_layout *layout, const char *line, uint64_t *word) {
    for (size_t i = 0; i < layout->size; i++)
        if ((uint8_t)((uint8_t)line[i] - layout->lowest[i]) > layout->range[i])
            return false;
    span digits = {line + layout->word_offset, layout->digits};
    if (span_run(digits, is_hex) < digits.size)
        return false;
    *word = hex_value(digits);
    return true;
}

size_t word_run_decode_plainly(const word_layout *layout, span ahead, uint64_t *words,
                               size_t room) {
    size_t count = 0;
    for (;
         count < room && ahead.size > layout->size && decode_line(layout, ahead.at, &words[count]);
         count++)
        ahead = span_from(ahead, layout->size);
    return count;
}

/* NOLINTBEGIN(portability-simd-intrinsics): the plain path serves other machines. */
#if defined(__SSE2__) && defined(__x86_64__)

static __m128i load(const void *bytes) {
    return _mm_loadu_si128(bytes);
}

/* Not zero in each byte that lies outside its range. */
static __m128i excess(__m128i bytes, __m128i lowest, __m128i range) {
    return _mm_subs_epu8(_mm_sub_epi8(bytes, lowest), range);
}

static __m128i excess_at(const word_layout *layout, const char *line, size_t offset) {
    return excess(load(line + offset), load(layout->lowest + offset), load(layout->range + offset));
}

/* Reads up to 16 bytes past the line. The compiler makes one copy for each constant `digits`. */
static inline bool decode_line_at_once(const word_layout *layout, size_t digits, const char *line,
                                       uint64_t *word) {
    __m128i chars = load(line + layout->word_offset);
    if (digits == 8)
        chars = _mm_unpacklo_epi64(_mm_set1_epi8('0'), chars);
    __m128i as_digit = _mm_sub_epi8(chars, _mm_set1_epi8('0')),
            as_letter = _mm_sub_epi8(_mm_or_si128(chars, _mm_set1_epi8(0x20)), _mm_set1_epi8('a'));
    __m128i misfit = _mm_min_epu8(_mm_subs_epu8(as_digit, _mm_set1_epi8(9)),
                                  _mm_subs_epu8(as_letter, _mm_set1_epi8(5)));
    for (size_t offset = layout->word_offset ? 0 : digits; offset < layout->size; offset += 16)
        misfit = _mm_or_si128(misfit, excess_at(layout, line, offset));
    __m128i values = _mm_min_epu8(as_digit, _mm_add_epi8(as_letter, _mm_set1_epi8(10)));
    __m128i pairs = _mm_srli_epi16(_mm_or_si128(_mm_slli_epi16(values, 12), values), 8);
    *word = __builtin_bswap64((uint64_t)_mm_cvtsi128_si64(_mm_packus_epi16(pairs, pairs)));
    return _mm_movemask_epi8(_mm_cmpeq_epi8(misfit, _mm_setzero_si128())) == 0xffff;
}

size_t word_run_decode(const word_layout *shared_layout, span ahead, uint64_t *words, size_t room) {
    /* A copy cannot alias `words`, so its fields stay in registers. */
    const word_layout layout = *shared_layout;
    size_t count = 0, safe = ahead.size > 16 ? (ahead.size - 16) / layout.size : 0;
    const char *line = ahead.at;
    for (safe = safe < room ? safe : room; count < safe; count++, line += layout.size)
        if (!(layout.digits == 8 ? decode_line_at_once(&layout, 8, line, &words[count])
                                 : decode_line_at_once(&layout, 16, line, &words[count])))
            return count;
    return count + word_run_decode_plainly(shared_layout, span_from(ahead, count * layout.size),
                                           words + count, room - count);
}

#else

size_t word_run_decode(const word_layout *layout, span ahead, uint64_t *words, size_t room) {
    return word_run_decode_plainly(layout, ahead, words, room);
}

#endif
/* NOLINTEND(portability-simd-intrinsics) */
