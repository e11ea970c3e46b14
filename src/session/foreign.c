#include "session/foreign.h"

#include "base/vec.h"

#define GIVE_THE_ELF "give the ELF file from the same build, such as zephyr.elf"

static const struct {
    const char *magic, *problem;
} foreign_files[] = {
    {"\x1f\x8b\x08", "this file is compressed with gzip; unpack it, or pipe it in with zcat and "
                     "give - as the file"},
    {"PK\x03\x04", "this is a zip archive; unpack it"},
    {"\x28\xb5\x2f\xfd", "this file is compressed with zstd; unpack it"},
    {"\3757zXZ", "this file is compressed with xz; unpack it"},
    {"PERFILE2", "this is perf's binary data; give the text that \"perf script\" prints for it"},
    {"!<arch>\n", "this is a library archive, not a linked program; give the firmware's ELF file"},
    {"UF2\nWQ]\x9e", "a UF2 image has no symbols; " GIVE_THE_ELF},
};

/* ":", then whole bytes: at least a count, two of address, a type and a checksum. */
static bool is_intel_hex(span head) {
    enum { FEWEST_DIGITS = 10, PRINTBUF_WORD_DIGITS = 16 };
    if (!span_take(&head, ":"))
        return false;
    size_t digits = span_run(head, is_hex);
    return digits >= FEWEST_DIGITS && digits % 2 == 0 && digits != PRINTBUF_WORD_DIGITS;
}

/* "S" and a type digit, then whole bytes: at least a count, two of address and a checksum. */
static bool is_motorola_hex(span head) {
    enum { FEWEST_DIGITS = 8 };
    if (!span_take(&head, "S") || !span_run(head, is_digit))
        return false;
    size_t digits = span_run(span_from(head, 1), is_hex);
    return digits >= FEWEST_DIGITS && digits % 2 == 0;
}

const char *foreign_file_problem(span head) {
    for (size_t i = 0; i < COUNT_OF(foreign_files); i++)
        if (span_starts(head, foreign_files[i].magic))
            return foreign_files[i].problem;
    if (is_intel_hex(head) || is_motorola_hex(head))
        return "a hex image has no symbols; " GIVE_THE_ELF;
    return NULL;
}
