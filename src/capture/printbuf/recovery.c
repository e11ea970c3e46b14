#include "capture/printbuf/recovery.h"

#include "base/table.h"

#include <string.h>

#define NO_GAP SIZE_MAX

/* The words from one count up to the next. */
typedef struct {
    size_t index;    /* of its first word */
    size_t promised; /* addresses, by that word; 0 if it is no count */
    size_t found;    /* words after the first */
} segment;

static size_t next_sure_count(const word_chunk *chunk, size_t index) {
    while (index < chunk->count && !is_sure_count(chunk, chunk->words[index]))
        index++;
    return index;
}

/* A deep stack's count can be as large as a low code address. Such a word is taken for a count if
 * it leads exactly to `end`. */
static bool is_count_up_to(const word_chunk *chunk, size_t index, size_t end) {
    uint64_t word = chunk->words[index];
    return may_be_count(word) && index + 1 + word == end;
}

static segment segment_at(const word_chunk *chunk, size_t index) {
    uint64_t first = chunk->words[index];
    size_t end = next_sure_count(chunk, index + 1);
    segment part = {.index = index, .found = end - index - 1};
    if (!is_sure_count(chunk, first) && !is_count_up_to(chunk, index, end))
        return part;
    part.promised = (size_t)first;
    size_t promised_end = index + 1 + part.promised;
    if (promised_end < end && is_count_up_to(chunk, promised_end, end))
        part.found = part.promised;
    return part;
}

static size_t segment_end(segment part) {
    return part.index + 1 + part.found;
}

static bool is_whole(segment part) {
    return part.promised && part.found == part.promised;
}

static uint64_t least_missing_words(segment part) {
    bool lacks_a_count = !part.promised || part.found > part.promised;
    return lacks_a_count ? 1 : part.promised - part.found;
}

size_t count_whole_samples(const word_chunk *chunk) {
    size_t whole = 0;
    size_t index = 0;
    while (index < chunk->count) {
        segment part = segment_at(chunk, index);
        if (is_whole(part))
            whole++;
        index = segment_end(part);
    }
    return whole;
}

typedef struct {
    const recovery_input *input;
    table roots;            /* the outermost addresses of whole samples */
    table inner_addresses;  /* their other addresses */
    bool all_losses_placed; /* the segments show as many missing words as the length line does */
    size_t passed_gaps;
} recovery;

static bool note_addresses(recovery *work, segment whole) {
    const uint64_t *words = work->input->chunk.words;
    size_t root = segment_end(whole) - 1;
    for (size_t i = whole.index + 1; i < root; i++)
        if (table_add(&work->inner_addresses, &words[i], sizeof *words) == NO_ID)
            return false;
    return table_add(&work->roots, &words[root], sizeof *words) != NO_ID;
}

/* The first pass learns what whole samples look like, and how much of the loss can be seen. */
static bool scan_segments(recovery *work) {
    const word_chunk *chunk = &work->input->chunk;
    uint64_t missing_words = 0;
    size_t index = 0;
    while (index < chunk->count) {
        segment part = segment_at(chunk, index);
        missing_words += least_missing_words(part);
        if (is_whole(part) && !note_addresses(work, part))
            return false;
        index = segment_end(part);
    }
    work->all_losses_placed = missing_words == work->input->missing_words;
    return true;
}

/* `index` must not go back between calls. */
static size_t next_gap_after(recovery *work, size_t index) {
    const index_list *gaps = work->input->gaps;
    while (work->passed_gaps < gaps->count && gaps->at[work->passed_gaps] <= index)
        work->passed_gaps++;
    return work->passed_gaps < gaps->count ? gaps->at[work->passed_gaps] : NO_GAP;
}

static bool is_only_ever_root(const recovery *work, uint64_t address) {
    if (table_find(&work->roots, &address, sizeof address) == NO_ID)
        return false;
    return table_find(&work->inner_addresses, &address, sizeof address) == NO_ID;
}

static bool starts_with_whole_sample(recovery *work, segment part) {
    if (!part.promised || part.found < part.promised)
        return false;
    size_t sample_end = part.index + 1 + part.promised;
    size_t gap = next_gap_after(work, part.index);
    if (is_whole(part)) {
        /* An unreadable line inside it was foreign, unless it can be one of the missing words. */
        bool has_gap = gap < sample_end;
        return !has_gap || !work->input->missing_words || work->all_losses_placed;
    }

    /* The segment is too long, so the next count is lost. Was anything lost before that? */
    if (gap < sample_end)
        return false;
    if (gap == sample_end || work->all_losses_placed)
        return true;
    /* Perhaps, so the sample has to end as whole ones do, and not amid a run of one address. */
    const uint64_t *words = work->input->chunk.words;
    uint64_t root = words[sample_end - 1];
    return is_only_ever_root(work, root) && words[sample_end] != root;
}

static damage damage_of_segment(const word_chunk *chunk, segment part) {
    damage found = {.index = part.index,
                    .size = 1 + part.found,
                    .lost_samples = 1,
                    .missing_words = least_missing_words(part)};
    if (!part.promised) {
        found.cause = "a sample lacks its start";
    } else if (part.found > part.promised) {
        found.cause = "words of two samples run together";
        found.lost_samples = 2;
    } else if (segment_end(part) == chunk->count) {
        found.cause = "the last sample is cut off";
    } else {
        found.cause = "a sample lacks words";
    }
    return found;
}

/* What is left of a segment that is too long, without its first sample. */
static segment after_first_sample(segment part) {
    size_t sample_size = 1 + part.promised;
    return (segment){.index = part.index + sample_size, .found = part.found - sample_size};
}

static bool keep_first_sample(const word_chunk *chunk, segment part, word_list *kept) {
    size_t size = 1 + part.promised;
    if (!VEC_RESERVE(kept, size))
        return false;
    memcpy(kept->at + kept->count, chunk->words + part.index, size * sizeof *kept->at);
    kept->count += size;
    return true;
}

static bool drop_segment(const recovery_input *input, segment part) {
    damage found = damage_of_segment(&input->chunk, part);
    return input->on_damage(input->context, &found);
}

static bool may_go_on_in_next_chunk(const recovery_input *input, segment part) {
    return !input->is_last && segment_end(part) == input->chunk.count && part.found <= DEPTH_LIMIT;
}

/* The second pass keeps or drops each segment. */
static bool sort_segments(recovery *work, word_list *kept, recovery_result *result) {
    const recovery_input *input = work->input;
    result->may_be_spliced = input->missing_words && !work->all_losses_placed;
    while (result->used_words < input->chunk.count) {
        segment part = segment_at(&input->chunk, result->used_words);
        if (may_go_on_in_next_chunk(input, part))
            break;
        result->used_words = segment_end(part);
        if (starts_with_whole_sample(work, part)) {
            if (!keep_first_sample(&input->chunk, part, kept))
                return false;
            result->samples++;
            if (is_whole(part))
                continue;
            part = after_first_sample(part);
        }
        if (!drop_segment(input, part))
            return false;
    }
    return true;
}

bool recover_samples(const recovery_input *input, word_list *kept, recovery_result *result) {
    kept->count = 0;
    *result = (recovery_result){0};
    recovery work = {.input = input};
    bool ok = scan_segments(&work);
    if (ok)
        ok = sort_segments(&work, kept, result);
    table_clear(&work.roots);
    table_clear(&work.inner_addresses);
    return ok;
}
