/* Decides whose a line is where boards, or loggers, share a recording's id and their prefixes do
 * not tell them apart. second_source.h has the idea. */
#include "capture/compact/compact_private.h"

#include <limits.h>

/* How well the line's label fits, with its suffix. INT_MIN if the prefixes differ. */
static int fit_of(const line_label *known, const line_label *label) {
    if (!labels_are_equal(known, label))
        return INT_MIN;
    return suffix_fit(&known->suffix, &label->suffix);
}

/* Of the streams with the line's id, the newest that fits best. NULL if none has its prefix. */
static line_stream *best_stream(const compact_reader *reader, found_line found, int *best_fit) {
    line_stream *best = NULL;
    *best_fit = INT_MIN;
    for (size_t index = reader->streams.count; index > 0; index--) {
        line_stream *stream = reader->streams.at[index - 1];
        if (stream->recording_id != found.line->recording_id)
            continue;
        int fit = fit_of(&stream->label, found.label);
        if (stream->has_copy_label)
            fit = MAX(fit, fit_of(&stream->copy_label, found.label));
        if (fit > *best_fit) {
            best = stream;
            *best_fit = fit;
        }
    }
    return best;
}

/* The one that the line fits better than `best_fit`, or NULL. */
static waiting_lines *best_second_source(compact_reader *reader, found_line found, int best_fit) {
    waiting_lines *best = NULL;
    for (size_t i = 0; i < WAITING_LINE_LIMIT; i++) {
        waiting_lines *held = &reader->second_sources[i];
        if (!held->count || held->at[0]->line.recording_id != found.line->recording_id)
            continue;
        int fit = fit_of(&held->at[0]->label, found.label);
        if (fit > best_fit) {
            best = held;
            best_fit = fit;
        }
    }
    return best;
}

/* `known` is the stream that fits the line best, or NULL. */
static bool starts_second_source(const compact_reader *reader, const line_stream *known,
                                 found_line found) {
    if (found.line->number || reader->second_source_count == WAITING_LINE_LIMIT)
        return false;
    const line_stream *open =
        known ? known : compact_find_stream(reader, found.line->recording_id, NULL);
    if (!open || open->dump.has_end || open->label_varies)
        return false;
    if (!known)
        return !labels_name_two_boards(&open->label, found.label);
    const line_suffix *suffix = &found.label->suffix;
    return known->label.suffix.count != suffix->count ||
           compare_suffixes(&known->label.suffix, suffix) != SUFFIXES_NAME_NOTHING;
}

static bool add_second_source(compact_reader *reader, found_line found) {
    waiting_lines *unused = reader->second_sources;
    while (unused->count)
        unused++;
    if (!waiting_lines_add(unused, found))
        return false;
    reader->second_source_count++;
    return true;
}

/* The stream whose lines are most like the held ones, or NULL if every stream's differ. */
static line_stream *find_original(const compact_reader *reader, const waiting_lines *held,
                                  line_comparison *likeness) {
    line_stream *original = NULL;
    *likeness = LINES_DIFFER;
    for (size_t i = 0; i < reader->streams.count; i++) {
        line_stream *stream = reader->streams.at[i];
        if (stream->recording_id != held->at[0]->line.recording_id)
            continue;
        line_comparison found = compare_with_stream(held, stream);
        if (found != LINES_DIFFER && (!original || found > *likeness)) {
            original = stream;
            *likeness = found;
        }
    }
    return original;
}

/* Where foreign text has changed the label, only the line's number can show whose it is. A line
 * that two boards await is left out, and so counted as lost. */
static bool take_by_number(compact_reader *reader, found_line found) {
    line_stream *awaiting = NULL;
    for (size_t i = 0; i < reader->streams.count; i++) {
        line_stream *stream = reader->streams.at[i];
        if (stream->recording_id != found.line->recording_id ||
            stream->next_number != found.line->number)
            continue;
        if (awaiting)
            return true;
        awaiting = stream;
    }
    if (!awaiting)
        return true;
    found.label = &awaiting->label;
    return line_stream_take(awaiting, found);
}

static bool take_unheld(compact_reader *reader, found_line found) {
    int fit;
    line_stream *best = best_stream(reader, found, &fit);
    const line_stream *any =
        best ? best : compact_find_stream(reader, found.line->recording_id, NULL);
    if (!any || !any->shares_id)
        return compact_take_by_label(reader, found);
    if (best && found.label->suffix.count == best->label.suffix.count)
        return compact_take_in(reader, best, found);
    if (!found.line->number || !compact_is_unfinished(reader))
        return compact_take_by_label(reader, found);
    return take_by_number(reader, found);
}

static bool take_as_other_board(compact_reader *reader, const waiting_lines *held) {
    if (!compact_open_stream(reader, as_found(held->at[0])))
        return false;
    for (size_t i = 0; i < reader->streams.count; i++)
        if (reader->streams.at[i]->recording_id == held->at[0]->line.recording_id)
            reader->streams.at[i]->shares_id = true;
    for (size_t i = 1; i < held->count; i++)
        if (!take_unheld(reader, as_found(held->at[i])))
            return false;
    return true;
}

static bool take_as_copies(line_stream *original, const waiting_lines *held) {
    original->has_copy_label = true;
    original->copy_label = held->at[0]->label;
    for (size_t i = 0; i < held->count; i++)
        if (!line_stream_take(original, as_found(held->at[i])))
            return false;
    return true;
}

static void drop_second_source(compact_reader *reader, waiting_lines *held) {
    waiting_lines_free(held);
    reader->second_source_count--;
}

typedef enum { IF_DECIDED, IN_ANY_CASE } release_rule;

static bool release_second_source(compact_reader *reader, waiting_lines *held, release_rule rule) {
    line_comparison likeness;
    line_stream *original = find_original(reader, held, &likeness);
    /* A single line may owe its label to foreign text. */
    bool is_decided = held->count > 1 && (likeness == LINES_ARE_COPIES || !original);
    if (rule == IF_DECIDED && !is_decided && held->count < REMEMBERED_LINES)
        return true;
    bool ok = original ? take_as_copies(original, held) : take_as_other_board(reader, held);
    drop_second_source(reader, held);
    return ok;
}

static bool release_second_sources(compact_reader *reader, release_rule rule) {
    for (size_t i = 0; reader->second_source_count && i < WAITING_LINE_LIMIT; i++) {
        waiting_lines *held = &reader->second_sources[i];
        if (held->count && !release_second_source(reader, held, rule))
            return false;
    }
    return true;
}

static bool holds_number(const waiting_lines *held, uint64_t number) {
    for (size_t i = 0; i < held->count; i++)
        if (held->at[i]->line.number == number)
            return true;
    return false;
}

/* The held line was the first after a reboot, and has foreign text or a counter around it. */
static bool release_as_start_of(compact_reader *reader, waiting_lines *held, found_line next) {
    found_line first = as_found(held->at[0]);
    first.label = next.label;
    bool ok = take_unheld(reader, first);
    drop_second_source(reader, held);
    return ok;
}

/* Releases the held lines if they must come before `found`, which has a stream's own label. */
static bool release_before(compact_reader *reader, waiting_lines *held, found_line found) {
    int fit;
    const line_stream *stream = best_stream(reader, found, &fit);
    if (!stream || !held->count || held->at[0]->line.recording_id != found.line->recording_id)
        return true;
    uint64_t number = found.line->number;
    bool fits = line_stream_fits(stream, found);
    bool goes_back = number + 1 < stream->next_number || !fits;
    if (goes_back && number && held->count == 1)
        return release_as_start_of(reader, held, found);
    bool fills_gap = number > stream->next_number && holds_number(held, stream->next_number);
    return fills_gap || !fits ? release_second_source(reader, held, IN_ANY_CASE) : true;
}

static bool take_or_hold(compact_reader *reader, found_line found) {
    int fit;
    const line_stream *known = best_stream(reader, found, &fit);
    waiting_lines *held =
        reader->second_source_count ? best_second_source(reader, found, fit) : NULL;
    if (held) {
        bool starts_anew = !found.line->number && held->at[held->count - 1]->line.number;
        if (!starts_anew)
            return waiting_lines_add(held, found);
        return release_second_source(reader, held, IN_ANY_CASE) ? take_unheld(reader, found)
                                                                : false;
    }
    if (starts_second_source(reader, known, found))
        return add_second_source(reader, found);
    for (size_t i = 0; reader->second_source_count && i < WAITING_LINE_LIMIT; i++)
        if (!release_before(reader, &reader->second_sources[i], found))
            return false;
    return take_unheld(reader, found);
}

bool compact_take(compact_reader *reader, found_line found) {
    if (!take_or_hold(reader, found))
        return false;
    return release_second_sources(reader, IF_DECIDED);
}

bool compact_release_held_lines(compact_reader *reader) {
    return release_second_sources(reader, IN_ANY_CASE);
}
