#include "capture/printbuf/salvage.h"

#include "base/table.h"

#include <string.h>

/* Where code starts at 0, no function lies below the vector table's end. */
enum { SMALLEST_CODE_ADDRESS = 64 };

static bool may_be_count(uint64_t word) {
    return word - 1 < DEPTH_LIMIT;
}

static uint64_t largest_sure_count(const salvage_input *input) {
    return MIN(MAX(input->lowest_code, SMALLEST_CODE_ADDRESS) - 1, DEPTH_LIMIT);
}

static bool is_count(const salvage_input *input, uint64_t word) {
    return word - 1 < largest_sure_count(input);
}

/* A count that was garbled upwards can swallow the next sample exactly. */
static bool hides_sample(const salvage_input *input, const uint64_t *words) {
    bool hides = false;
    for (size_t size = (size_t)words[0], i = 2; i < size; i++)
        hides |= words[i] == size - i && is_count(input, words[i]);
    return hides;
}

static size_t follow_counts(const salvage_input *input, bool is_wary, size_t *samples,
                            size_t *sure_counts) {
    size_t at = 0, found = 0, sure = 0;
    for (; at < input->count; found++) {
        uint64_t size = input->words[at];
        if (!may_be_count(size) || size >= input->count - at ||
            (is_wary && hides_sample(input, input->words + at)))
            break;
        sure += is_count(input, size);
        at += (size_t)size + 1;
    }
    *samples = found;
    *sure_counts = sure;
    return at;
}

size_t intact_prefix(const salvage_input *input, size_t *samples) {
    size_t counts, small_words = 0, end = follow_counts(input, false, samples, &counts);
    /* Only an address that looks like a count can hide a sample, and most dumps have none. */
    for (size_t i = 0; i < end; i++)
        small_words += is_count(input, input->words[i]);
    return small_words == counts ? end : follow_counts(input, true, samples, &counts);
}

/* The words from one count to the next. `promised` is 0 where the first word is no count. */
typedef struct {
    size_t index, promised, found;
} segment;

static size_t next_count(const salvage_input *input, size_t from) {
    while (from < input->count && !is_count(input, input->words[from]))
        from++;
    return from;
}

static segment segment_at(const salvage_input *input, size_t index) {
    uint64_t first = input->words[index];
    size_t found = next_count(input, index + 1) - index - 1;
    /* A deep stack's count can be as large as a low code address. */
    bool is_deep = may_be_count(first) && first == found;
    if (is_count(input, first) && first < found && may_be_count(input->words[index + first + 1]) &&
        input->words[index + first + 1] == found - first - 1)
        found = (size_t)first;
    return (segment){index, is_deep || is_count(input, first) ? (size_t)first : 0, found};
}

static size_t segment_end(segment part) {
    return part.index + part.found + 1;
}

static bool is_whole(segment part) {
    return part.promised && part.found == part.promised;
}

static uint64_t least_missing(segment part) {
    return part.promised >= part.found && part.promised ? part.promised - part.found : 1;
}

size_t count_whole_samples(const salvage_input *input) {
    size_t whole = 0;
    for (size_t at = 0; at < input->count;) {
        segment part = segment_at(input, at);
        whole += is_whole(part);
        at = segment_end(part);
    }
    return whole;
}

typedef struct {
    const salvage_input *input;
    table roots;   /* the outermost addresses of whole samples */
    table inner;   /* their other addresses */
    bool is_exact; /* every missing word has a known place */
    size_t gap;
} survey;

static bool take_survey(survey *facts) {
    const salvage_input *input = facts->input;
    uint64_t missing = 0;
    for (size_t at = 0; at < input->count;) {
        segment part = segment_at(input, at);
        at = segment_end(part);
        missing += least_missing(part);
        for (size_t i = part.index + 1; is_whole(part) && i < at; i++)
            if (table_add(i == at - 1 ? &facts->roots : &facts->inner, &input->words[i],
                          sizeof *input->words) == NO_ID)
                return false;
    }
    facts->is_exact = missing == input->missing;
    return true;
}

/* A segment that is too long has lost the next count. Its first sample is whole only if nothing
 * else was lost there, or if it ends as whole samples do and nothing in it looks out of place. */
static bool starts_with_whole_sample(survey *facts, segment part) {
    const salvage_input *input = facts->input;
    size_t end = part.index + part.promised + 1;
    if (!part.promised || part.found < part.promised)
        return false;
    while (facts->gap < input->gap_count && input->gaps[facts->gap] <= part.index)
        facts->gap++;
    size_t gap = facts->gap < input->gap_count ? input->gaps[facts->gap] : SIZE_MAX;
    if (part.found == part.promised)
        return gap >= end || !input->missing || facts->is_exact;
    if (gap <= end)
        return gap == end;
    const uint64_t *last = &input->words[end - 1];
    return facts->is_exact ||
           (table_find(&facts->roots, last, sizeof *last) != NO_ID &&
            table_find(&facts->inner, last, sizeof *last) == NO_ID && last[1] != *last);
}

static damage damage_of(const salvage_input *input, segment part, bool first_is_kept) {
    damage found = {part.index, part.found + 1, 1, least_missing(part), "a sample lacks words"};
    if (first_is_kept) {
        found.index += part.promised + 1;
        found.size -= part.promised + 1;
    }
    if (first_is_kept || !part.promised) {
        found.cause = "a sample lacks its start";
    } else if (part.found > part.promised) {
        found.cause = "words of two samples run together";
        found.samples = 2;
    } else if (segment_end(part) == input->count) {
        found.cause = "the last sample is cut off";
    }
    return found;
}

static bool keep(const survey *facts, segment part, word_list *kept) {
    if (!VEC_RESERVE(kept, part.promised + 1))
        return false;
    uint64_t *words = kept->at + kept->count;
    memcpy(words, facts->input->words + part.index, (part.promised + 1) * sizeof *words);
    kept->count += part.promised + 1;
    return true;
}

bool salvage(const salvage_input *input, damage_fn *on_damage, void *context, word_list *kept,
             size_t *samples, size_t *used, bool *may_be_spliced) {
    survey facts = {.input = input};
    bool ok = take_survey(&facts);
    *may_be_spliced = !facts.is_exact && input->missing;
    kept->count = *samples = *used = 0;
    while (ok && *used < input->count) {
        segment part = segment_at(input, *used);
        if (!input->is_last && segment_end(part) == input->count && part.found <= DEPTH_LIMIT)
            break;
        bool first_is_kept = starts_with_whole_sample(&facts, part);
        ok = !first_is_kept || keep(&facts, part, kept);
        *samples += first_is_kept;
        if (!first_is_kept || !is_whole(part)) {
            damage found = damage_of(input, part, first_is_kept);
            on_damage(context, &found);
        }
        *used = segment_end(part);
    }
    table_clear(&facts.roots);
    table_clear(&facts.inner);
    return ok;
}
