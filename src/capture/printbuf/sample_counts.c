#include "capture/printbuf/sample_counts.h"

#include "capture/printbuf/target_notes.h"

static bool is_sum_for(const sample_count *sum, const line_label *label) {
    return sum->line && labels_are_equal(&sum->label, label) &&
           compare_suffixes(&sum->label.suffix, &label->suffix) == SUFFIXES_NAME_NOTHING;
}

static bool is_other_boards(const sample_count *sum, const line_label *label) {
    return labels_name_two_boards(&sum->label, label) ||
           compare_suffixes(&sum->label.suffix, &label->suffix) != SUFFIXES_NAME_NOTHING;
}

/* The label's own, or else the one that has been unused longest, emptied. */
static sample_count *sum_for(sample_counts *counts, const line_label *label) {
    sample_count *oldest = &counts->all[0];
    for (size_t i = 0; i < SAMPLE_COUNT_LIMIT; i++) {
        sample_count *sum = &counts->all[i];
        if (is_sum_for(sum, label))
            return sum;
        if (sum->line < oldest->line)
            oldest = sum;
    }
    *oldest = (sample_count){.label = *label};
    return oldest;
}

void sample_counts_add(sample_counts *counts, span line, uint64_t number) {
    statistics_line found;
    if (!read_statistics(line, &found) || found.numbers.samples > found.numbers.attempts)
        return;
    line_label label;
    label_read(found.before, &label);
    suffix_read(found.after, &label.suffix);
    sample_count *sum = sum_for(counts, &label);
    if (sum->line < counts->last_word_line)
        *sum = (sample_count){.label = label};
    if (found.numbers.cpu < sum->next_cpu)
        return;
    sum->samples += found.numbers.samples;
    sum->next_cpu = found.numbers.cpu + 1;
    sum->line = number;
}

void sample_counts_start_recording(sample_counts *counts) {
    for (size_t i = 0; i < SAMPLE_COUNT_LIMIT; i++)
        counts->all[i].next_cpu = 0;
}

uint64_t sample_counts_take(sample_counts *counts, const line_label *label) {
    uint64_t samples = 0;
    for (size_t i = 0; i < SAMPLE_COUNT_LIMIT; i++) {
        sample_count *sum = &counts->all[i];
        if (is_sum_for(sum, label))
            samples = sum->samples;
        /* Foreign text may have changed a label, and its sum must not count for a later dump. */
        if (sum->line && !is_other_boards(sum, label))
            sum->line = 0;
    }
    return samples;
}

void sample_counts_clear(sample_counts *counts) {
    for (size_t i = 0; i < SAMPLE_COUNT_LIMIT; i++)
        counts->all[i].line = 0;
}
