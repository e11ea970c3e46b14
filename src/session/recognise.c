#include "session/recognise.h"

#include "capture/printbuf/buffer_image.h"
#include "image/elf_file.h"
#include "import/folded.h"
#include "import/perf_line.h"
#include "import/saved.h"

static const struct {
    const char *magic, *problem;
} foreign_files[] = {
    {"\x1f\x8b\x08", "this file is compressed with gzip; unpack it, or pipe it in with zcat and "
                     "give - as the file"},
    {"PK\x03\x04", "this is a zip archive; unpack it"},
    {"\x28\xb5\x2f\xfd", "this file is compressed with zstd; unpack it"},
    {"\xfd"
     "7zXZ",
     "this file is compressed with xz; unpack it"},
    {"PERFILE2", "this is perf's binary data; give the text that \"perf script\" prints for it"},
    {"!<arch>\n", "this is a library archive, not a linked program; give the firmware's ELF file"},
    {"UF2\nWQ]\x9e",
     "a UF2 image has no symbols; give the ELF file from the same build, such as zephyr.elf"},
};

static bool is_hex_image(span head) {
    size_t intel = span_starts(head, ":") ? span_run(span_from(head, 1), is_hex) : 0;
    size_t motorola = span_starts(head, "S") ? span_run(span_from(head, 1), is_hex) : 0;
    return (intel >= 10 && intel % 2 == 0 && intel != 16) ||
           (motorola >= 9 && motorola % 2 == 1 && is_digit(head.at[1]));
}

static bool recognise_text(source *in, input_kind *kind) {
    /* Only the head is decoded, so that a pipe need not be kept. */
    source head = {.name = in->name,
                   .log = in->log,
                   .head = span_first(in->head, MIN(in->head.size, SOURCE_HEAD_SIZE - 1))};
    line_reader lines;
    bool ok = lines_open(&lines, &head), is_all = in->head.size < SOURCE_HEAD_SIZE;
    span start = ok ? lines_ahead(&lines) : span_of("");
    *kind = looks_like_perf(start, is_all) ? INPUT_PERF
            : looks_folded(start, is_all)  ? INPUT_FOLDED
                                           : INPUT_LOG;
    lines_close(&lines);
    return ok;
}

bool recognise_input(source *in, input_kind *kind) {
    *kind = is_elf(in->head)             ? INPUT_ELF
            : is_saved_profile(in->head) ? INPUT_SAVED
            : is_buffer_image(in->head)  ? INPUT_BUFFER_IMAGE
                                         : INPUT_LOG;
    if (*kind != INPUT_LOG)
        return true;
    for (size_t i = 0; i < COUNT_OF(foreign_files); i++)
        if (span_starts(in->head, foreign_files[i].magic))
            return diag_fail(in->log, SCFW_BAD_INPUT, "%s: %s", in->name, foreign_files[i].problem);
    if (is_hex_image(in->head))
        return diag_fail(in->log, SCFW_BAD_INPUT,
                         "%s: a hex image has no symbols; give the ELF file from the same build, "
                         "such as zephyr.elf",
                         in->name);
    return recognise_text(in, kind);
}
