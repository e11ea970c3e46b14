#include "capture/printbuf/numbering.h"

#include "capture/printbuf/repeats.h"

void take_number(printbuf_reader *reader, uint64_t line) {
    dump_number *number = &reader->number;
    if (number->is_given)
        return;
    number->is_wanted = number_next_dump(reader->input, line, &number->dump);
    number->is_given = true;
}

bool may_be_copy(const printbuf_reader *reader) {
    return reader->twin && has_length_line(reader) && reader->opening.length < CHUNK_WORDS / 2;
}

void printbuf_reserve_number(printbuf_reader *reader) {
    bool has_begun = has_length_line(reader) && reader->opening.length != UNKNOWN_LENGTH;
    if (reader->phase == PRINTBUF_LEARNING && has_begun && !may_be_copy(reader))
        take_number(reader, reader->opening_line);
}

static bool is_copy_of_twin(const printbuf_reader *reader) {
    const printbuf_reader *twin = reader->twin;
    const framer *frames = &reader->dump.frames;
    if (!twin)
        return false;
    if (reader->twin_is == TWIN_MAY_BE_COUNTER)
        return !frames->words.count && twin->dump.copies > 1;
    uint64_t length = frames->totals.declared_words;
    const framer *twins_frames = &twin->dump.frames;
    if (twin->phase == PRINTBUF_READING && twin->number.is_given &&
        twins_frames->totals.declared_words == length)
        return are_copies_of_one_dump(&frames->words, &twins_frames->words);
    return twin->length_of_last_words == length && length &&
           are_copies_of_one_dump(&frames->words, &twin->last_words);
}

static bool keep_words_for_twin(printbuf_reader *reader) {
    const framer *frames = &reader->dump.frames;
    reader->length_of_last_words = frames->totals.declared_words;
    reader->last_words.count = 0;
    return append_words(&reader->last_words, frames->words.at,
                        frames->words.count * sizeof *frames->words.at);
}

bool compare_with_twin(printbuf_reader *reader) {
    reader->length_of_last_words = 0;
    if (reader->reads_leftovers)
        return true;
    if (!reader->number.is_given) {
        if (is_copy_of_twin(reader))
            return true;
        take_number(reader, reader->opening_line);
        if (!framer_identify(&reader->dump.frames, &reader->number.dump, reader->number.is_wanted))
            return false;
    }
    return reader->twin && reader->dump.frames.words.count ? keep_words_for_twin(reader) : true;
}

void number_dump_that_never_came(printbuf_reader *reader) {
    dump_info lost;
    if (number_next_dump(reader->input, reader->command_line, &lost))
        note_unknown_loss(reader->input, &lost, "the log ends before its first sample");
}
