#include "session/readers.h"

#include "base/decoder.h"
#include "capture/log/log.h"
#include "capture/printbuf/buffer_image.h"
#include "image/elf_file.h"
#include "import/folded.h"
#include "import/perf_text.h"
#include "import/saved.h"
#include "session/foreign.h"

static bool starts_as_elf(const input_head *head) {
    return is_elf(head->bytes);
}

const input_format elf_format = {.recognises = starts_as_elf};

/* Stands for the files that foreign_file_problem knows. */
static bool is_foreign(const input_head *head) {
    return foreign_file_problem(head->bytes) != NULL;
}

static const input_format foreign_format = {.recognises = is_foreign};

/* The first that recognises the head is taken, so those with a magic number come first. */
static const input_format *const formats[] = {
    &elf_format,       &saved_format,  &buffer_image_format, &foreign_format,
    &perf_text_format, &folded_format, &log_format,
};

static const input_format *format_of(const input_head *head) {
    size_t row = 0;
    while (!formats[row]->recognises(head))
        row++;
    return formats[row];
}

static bool is_proven_early(const input_format *format, const input_head *head) {
    return format->recognises_early && format->recognises_early(head);
}

static const input_format *recognise_decoded(const input_head *head, head_extent extent) {
    const input_format *format = format_of(head);
    if (extent == HEAD_IS_PARTIAL && !is_proven_early(format, head))
        return NULL;
    return format;
}

bool recognise_input(span head, head_extent extent, const char *name, diag *log,
                     const input_format **format) {
    input_head start = {.bytes = head, .is_all = extent == HEAD_IS_ALL};
    text_decoder decoder;
    bool is_decoded =
        decoder_open(&decoder, head, name, log) && decoder_convert(&decoder, head, &start.text);
    *format = is_decoded ? recognise_decoded(&start, extent) : NULL;
    decoder_close(&decoder);
    if (*format == &foreign_format)
        return diag_fail(log, SCFW_BAD_INPUT, "%s: %s", name, foreign_file_problem(head));
    return is_decoded;
}
