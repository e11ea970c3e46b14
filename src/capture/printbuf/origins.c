#include "capture/printbuf/origins.h"

/* More boards than share a log in practice. Each costs a look at every line. */
enum { ORIGIN_LIMIT = 32 };

/* NULL on failure. */
static origin *add_origin(origin_list *origins, printbuf_reader reader) {
    origin *added = calloc(1, sizeof *added);
    if (!added || !VEC_PUSH(&origins->all, added)) {
        free(added);
        return NULL;
    }
    added->reader = reader;
    return added;
}

bool origins_open(origin_list *origins, printbuf_reader first) {
    return add_origin(origins, first) != NULL;
}

static bool ends_more_like(span line, const origin *first, const origin *second) {
    if (compare_suffixes(&first->label.suffix, &second->label.suffix) == SUFFIXES_NAME_NOTHING)
        return false;
    line_suffix found;
    suffix_read(line, &found);
    return suffix_fit(&first->label.suffix, &found) > suffix_fit(&second->label.suffix, &found);
}

static origin *best_fitting(const origin_list *origins, span line) {
    origin *best = origins->all.at[0];
    if (origins->all.count == 1)
        return best;
    int best_fit = label_fit(&best->label, line);
    for (size_t i = 1; i < origins->all.count; i++) {
        int fit = label_fit(&origins->all.at[i]->label, line);
        if (fit > best_fit ||
            (fit == best_fit && !ends_more_like(line, best, origins->all.at[i]))) {
            best = origins->all.at[i];
            best_fit = fit;
        }
    }
    return best;
}

static void read_label(const origin *likely, const boundary *found, span line, line_label *label) {
    if (found->kind == BOUNDARY_LENGTH) {
        label_read(found->before, label);
        suffix_read(found->after, &label->suffix);
        return;
    }
    /* Other boundaries may follow a prompt or a message's start, which are no part of a label. */
    label_read(line, label);
    label->count = MIN(label->count, likely->label.count);
    suffix_read(line, &label->suffix);
    label->suffix.count = MIN(label->suffix.count, likely->label.suffix.count);
}

static bool has_other_suffix(const origin *likely, const boundary *found, const line_label *label) {
    if (!labels_are_equal(&likely->label, label))
        return false;
    suffix_difference difference = compare_suffixes(&likely->label.suffix, &label->suffix);
    /* With the same length, a number rather counts the copies of a line that is logged twice. */
    if (difference == SUFFIXES_DIFFER_IN_NUMBER)
        return found->kind == BOUNDARY_LENGTH && found->length != likely->reader.opening.length;
    return difference == SUFFIXES_DIFFER_IN_WORD;
}

/* For a boundary that comes in the middle of the likely origin's dump. */
static bool has_other_origin(const origin *likely, const boundary *found, const line_label *label) {
    if (has_other_suffix(likely, found, label))
        return true;
    if (found->kind != BOUNDARY_LENGTH)
        return labels_name_two_boards(&likely->label, label);
    /* This is a second logger, or else foreign text before the phrase. */
    if (one_label_extends_other(&likely->label, label))
        return found->length == likely->reader.opening.length;
    return !labels_are_equal(&likely->label, label);
}

/* NULL on failure. */
static origin *origin_of_boundary(origin_list *origins, origin *likely, const boundary *found,
                                  const line_label *label) {
    if (!printbuf_lacks_words(&likely->reader) || origins->all.count == ORIGIN_LIMIT)
        return likely;
    if (!has_other_origin(likely, found, label))
        return likely;
    origin *added = add_origin(origins, printbuf_beside(&likely->reader));
    if (!added)
        return NULL;
    added->label = *label;
    /* What the target said before the dump has come through this logger too. */
    if (!labels_name_two_boards(&likely->label, label) && !has_other_suffix(likely, found, label))
        added->reader.notes.unbuffered = printbuf_unbuffered(&likely->reader);
    /* It may be another board all the same, whose dump is shorter. */
    added->reader.notes.unbuffered.announced = 0;
    return added;
}

static void link_as_twins(origin *first, origin *second, twin_kind kind) {
    first->reader.twin = &second->reader;
    first->reader.twin_is = kind;
    second->reader.twin = &first->reader;
    second->reader.twin_is = kind;
}

/* A dump of the same length may be the same dump. Any other has begun earlier, so it gets its
 * number first. */
static void compare_with_others(origin_list *origins, origin *starting, const boundary *found) {
    for (size_t i = origins->all.count; i > 0; i--) {
        origin *other = origins->all.at[i - 1];
        if (other == starting)
            continue;
        bool is_as_long = found->length == other->reader.last_length;
        if (is_as_long && !labels_name_two_boards(&other->label, &starting->label))
            link_as_twins(other, starting, TWIN_OTHER_LOGGER);
        else if (printbuf_is_repeated_length(&other->reader, found, starting->length_line))
            link_as_twins(other, starting, TWIN_MAY_BE_COUNTER);
        else
            printbuf_reserve_number(&other->reader);
    }
}

static void free_origin(origin *ended) {
    printbuf_free(&ended->reader);
    free(ended);
}

static bool finish_origin(origin_list *origins, size_t index) {
    origin *ended = origins->all.at[index];
    if (!printbuf_finish(&ended->reader))
        return false;
    origins->leftover_samples += ended->reader.leftovers.samples;
    origins->unprinted_line = MAX(origins->unprinted_line, printbuf_unprinted_line(&ended->reader));
    return true;
}

static void remove_origin(origin_list *origins, size_t index) {
    origin *ended = origins->all.at[index];
    origins->all.count--;
    memmove(origins->all.at + index, origins->all.at + index + 1,
            (origins->all.count - index) * sizeof *origins->all.at);
    for (size_t i = 0; i < origins->all.count; i++)
        if (origins->all.at[i]->reader.twin == &ended->reader)
            origins->all.at[i]->reader.twin = NULL;
    free_origin(ended);
}

/* A label that holds a counter never comes again, and its origin would slow down every line. */
static bool remove_origins_silent_since(origin_list *origins, uint64_t line) {
    for (size_t i = origins->all.count; i > 0; i--) {
        if (origins->all.at[i - 1]->last_line >= line)
            continue;
        if (!finish_origin(origins, i - 1))
            return false;
        remove_origin(origins, i - 1);
    }
    return true;
}

static bool take_boundary(origin_list *origins, origin *likely, const boundary *found, span line,
                          uint64_t number) {
    line_label label;
    read_label(likely, found, line, &label);
    origin *chosen = origin_of_boundary(origins, likely, found, &label);
    if (!chosen)
        return false;
    chosen->last_line = number;
    if (!printbuf_take_other(&chosen->reader, found, line, number))
        return false;
    if (found->kind != BOUNDARY_LENGTH)
        return true;
    chosen->reader.notes.unbuffered.announced += sample_counts_take(&origins->announced, &label);
    uint64_t earlier_length_line = chosen->length_line;
    chosen->label = label;
    chosen->length_line = number;
    compare_with_others(origins, chosen, found);
    /* A board may pause while another prints one dump, but hardly for longer. */
    bool is_second_dump_alone = earlier_length_line && !chosen->reader.opening.is_repeated;
    return is_second_dump_alone ? remove_origins_silent_since(origins, earlier_length_line) : true;
}

/* The fast path lets every digit of a prefix vary, so it cannot tell dut1 from dut2. */
static bool is_alone(const origin_list *origins, const origin *printing) {
    for (size_t i = 0; i < origins->all.count; i++) {
        const origin *other = origins->all.at[i];
        if (other != printing && other->reader.phase != PRINTBUF_IDLE)
            return false;
    }
    return true;
}

static void count_announced_samples(sample_counts *counts, const boundary *found, span line,
                                    uint64_t number) {
    if (found->kind == BOUNDARY_RECORDING)
        sample_counts_start_recording(counts);
    else if (found->kind == BOUNDARY_CLEARED || found->kind == BOUNDARY_END)
        sample_counts_clear(counts);
    else
        sample_counts_add(counts, line, number);
}

bool origins_take(origin_list *origins, span line, uint64_t number, printbuf_reader **fast,
                  const char **word) {
    *fast = NULL;
    origin *likely = best_fitting(origins, line);
    printbuf_reader *reader = &likely->reader;
    if (!printbuf_take_word(reader, line, number, word))
        return false;
    if (*word) {
        likely->last_line = number;
        origins->announced.last_word_line = number;
        if (reader->dump.copies == 1 && is_alone(origins, likely))
            *fast = reader;
        return true;
    }
    boundary found = find_boundary(&reader->finder, line);
    count_announced_samples(&origins->announced, &found, line, number);
    bool may_be_other_boards_note = printbuf_lacks_words(reader) && is_note_of_target(line);
    if (found.kind != BOUNDARY_NONE || may_be_other_boards_note)
        return take_boundary(origins, likely, &found, line, number);
    likely->last_line = number;
    return printbuf_take_other(reader, &found, line, number);
}

bool origins_apply(origin_list *origins, bool (*step)(printbuf_reader *)) {
    for (size_t i = 0; i < origins->all.count; i++)
        if (!step(&origins->all.at[i]->reader))
            return false;
    return true;
}

bool origins_have(const origin_list *origins, bool (*test)(const printbuf_reader *)) {
    for (size_t i = 0; i < origins->all.count; i++)
        if (test(&origins->all.at[i]->reader))
            return true;
    return false;
}

uint64_t origins_words_due(const origin_list *origins) {
    uint64_t words = 0;
    for (size_t i = 0; i < origins->all.count; i++)
        words += printbuf_words_due(&origins->all.at[i]->reader);
    return words;
}

bool origins_finish(origin_list *origins) {
    /* Of two copies of a dump the first to end is kept, so those with all their words go first. */
    if (!origins_apply(origins, printbuf_settle_if_all_came))
        return false;
    for (size_t i = origins->all.count; i > 0; i--)
        if (!finish_origin(origins, i - 1))
            return false;
    return true;
}

void origins_free(origin_list *origins) {
    for (size_t i = 0; i < origins->all.count; i++)
        free_origin(origins->all.at[i]);
    free(origins->all.at);
    *origins = (origin_list){0};
}
