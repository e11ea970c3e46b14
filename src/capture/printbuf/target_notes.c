#include "capture/printbuf/target_notes.h"

#define ATTEMPTS "Attempts="
#define TRACING_THREAD "Tracing thread:"

static bool take_number_after(span *line, const char *phrase, uint64_t *number) {
    if (!span_take_through(line, phrase) || !span_take_decimal(line, number))
        return false;
    /* The target counts in a long. A larger number is damage, and could overflow the sums. */
    return *number <= UINT32_MAX;
}

bool read_statistics(span line, statistics_line *found) {
    const char *attempts = span_find(line, ATTEMPTS);
    if (!attempts)
        return false;
    span before = span_before(line, attempts);
    if (!take_number_after(&before, "CPU ", &found->numbers.cpu))
        return false;
    found->before = span_before(line, span_find(line, "CPU "));
    if (!take_number_after(&line, ATTEMPTS, &found->numbers.attempts))
        return false;
    if (!take_number_after(&line, "Samples=", &found->numbers.samples))
        return false;
    found->after = line;
    return true;
}

static void add_statistics(target_notes *notes, cpu_statistics found) {
    bool is_repeated = found.cpu == notes->last.cpu && found.attempts == notes->last.attempts &&
                       found.samples == notes->last.samples;
    notes->last = found;
    if (is_repeated || found.samples > found.attempts)
        return;
    if (notes->traces_one_thread)
        notes->unbuffered.filtered += found.attempts - found.samples;
    else
        notes->unbuffered.missed += found.attempts - found.samples;
}

static bool ends_recording(span line) {
    return span_find(line, "Perf done") || span_find(line, "Perf buf overflow");
}

bool is_note_of_target(span line) {
    return span_find(line, ATTEMPTS) || span_find(line, TRACING_THREAD) || ends_recording(line);
}

void target_notes_take(target_notes *notes, span line) {
    statistics_line found;
    if (read_statistics(line, &found)) {
        add_statistics(notes, found.numbers);
    } else if (span_find(line, TRACING_THREAD)) {
        notes->traces_one_thread = true;
    } else if (ends_recording(line)) {
        notes->traces_one_thread = false;
        notes->last = (cpu_statistics){0};
    }
}

bool target_notes_are_empty(const target_notes *notes) {
    const unbuffered_samples *said = &notes->unbuffered;
    return !said->overflowed && !said->missed && !said->filtered;
}
