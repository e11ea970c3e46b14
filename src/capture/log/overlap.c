#include "capture/log/overlap.h"

#include "base/source.h"
#include "base/splitter.h"
#include "capture/printbuf/decoration.h"

/* Counts up to the next dump, or to the end of the text. */
static uint64_t count_words(span chars, bool *meets_length_line) {
    uint64_t words = 0;
    span line;
    *meets_length_line = false;
    while (!*meets_length_line && take_line(&chars, true, &line)) {
        *meets_length_line = span_find(line, "Perf buf length") != NULL;
        if (!*meets_length_line && may_hold_word(line))
            words++;
    }
    return words;
}

/* Equal text is not enough: an emulator repeats whole runs, and a printbuf has runs of equal
 * samples. `shared` starts `head`, and ends the earlier file. */
static bool is_overlap(const log_end *end, span shared, span head) {
    compact_line first;
    if (find_whole_compact_line(shared, &first))
        return first.number > 0 || compact_is_unfinished(end->compact);
    bool has_length_line;
    uint64_t shared_words = count_words(shared, &has_length_line);
    if (has_length_line)
        return end->lacks_words;
    if (!shared_words || end->partial_line.size)
        return false;
    bool shows_next_dump;
    uint64_t later_words = count_words(span_from(head, shared.size), &shows_next_dump);
    bool shows_end_of_dump = shows_next_dump || head.size < SOURCE_HEAD_SIZE;
    return shows_end_of_dump && later_words == end->words_due;
}

/* 0 if there is none. An overlap starts at a line's start, and the longest is taken. */
static size_t overlap_size(span tail, const log_end *end, span head) {
    while (tail.size) {
        bool is_shared = tail.size <= head.size && memcmp(tail.at, head.at, tail.size) == 0;
        if (is_shared && is_overlap(end, tail, head))
            return tail.size;
        if (!span_take_through(&tail, "\n"))
            break;
    }
    return 0;
}

bool overlaps_find(overlap_list *overlaps, const log_end *end, span head, bool *is_found) {
    size_t size =
        overlap_size((span){.at = overlaps->tail, .size = overlaps->tail_size}, end, head);
    bool is_same_file = size == overlaps->offset && size == head.size;
    *is_found = size > 0 && !is_same_file;
    if (!*is_found)
        return true;
    repeated_bytes found = {.start = overlaps->offset, .end = overlaps->offset + size};
    return VEC_PUSH(&overlaps->all, found);
}

static void add_to_tail(overlap_list *overlaps, span fresh) {
    size_t added = MIN(fresh.size, OVERLAP_LIMIT);
    size_t kept = MIN(overlaps->tail_size, OVERLAP_LIMIT - added);
    if (kept < overlaps->tail_size)
        memmove(overlaps->tail, overlaps->tail + overlaps->tail_size - kept, kept);
    memcpy(overlaps->tail + kept, fresh.at + fresh.size - added, added);
    overlaps->tail_size = kept + added;
}

static span take_bytes(overlap_list *overlaps, span *bytes, uint64_t most) {
    span taken = span_first(*bytes, (size_t)MIN(bytes->size, most));
    *bytes = span_from(*bytes, taken.size);
    overlaps->offset += taken.size;
    return taken;
}

span overlaps_take_fresh(overlap_list *overlaps, span *bytes) {
    repeated_bytes next = {.start = UINT64_MAX};
    if (overlaps->next < overlaps->all.count)
        next = overlaps->all.at[overlaps->next];
    if (overlaps->offset < next.start) {
        span fresh = take_bytes(overlaps, bytes, next.start - overlaps->offset);
        add_to_tail(overlaps, fresh);
        return fresh;
    }
    take_bytes(overlaps, bytes, next.end - overlaps->offset);
    if (overlaps->offset == next.end)
        overlaps->next++;
    return span_of("");
}

void overlaps_rewind(overlap_list *overlaps) {
    overlaps->next = 0;
    overlaps->offset = 0;
    overlaps->tail_size = 0;
}

void overlaps_free(overlap_list *overlaps) {
    free(overlaps->all.at);
}
