#include "session/foreign.h"

#include "base/cursor.h"
#include "base/vec.h"
#include "capture/compact/line.h"

#define GIVE_THE_ELF "give the ELF file from the same build, such as zephyr.elf"
#define COMPRESSED(tool) "this file is compressed with " tool "; unpack it"
#define OTHER_PROGRAM(format)                                                                      \
    "this is a " format " file, which is not supported; give the firmware's ELF file, or with "    \
    "--kallsyms what nm prints"
#define OTHER_PROFILE(what)                                                                        \
    "this is " what ", which is not supported as an input; give the capture or the saved profile " \
    "that it was made from, or convert it to folded stacks"
#define PERF_DATA "this is perf's binary data; give the text that \"perf script\" prints for it"
#define LIBRARY "this is a library archive, not a linked program; give the firmware's ELF file"
#define MAP_FILE "this is a linker's map file, which is not supported; " GIVE_THE_ELF

typedef struct {
    span magic;
    size_t offset;
    const char *problem;
} binary_signature;

/* The bytes may hold a NUL. */
#define MAGIC_AT(place, bytes, message)                                                            \
    { .magic = {.at = (bytes), .size = sizeof(bytes) - 1}, .offset = (place), .problem = (message) }
#define MAGIC(bytes, message) MAGIC_AT(0, bytes, message)

static const binary_signature binary_files[] = {
    MAGIC("\x1f\x8b\x08",
          "this file is compressed with gzip; unpack it, or pipe it in with zcat and "
          "give - as the file (a pprof profile is not supported as an input)"),
    MAGIC("\x28\xb5\x2f\xfd", COMPRESSED("zstd")),
    MAGIC("\3757zXZ", COMPRESSED("xz")),
    MAGIC("\x04\x22\x4d\x18", COMPRESSED("lz4")),
    MAGIC_AT(4, "1AY&SY", COMPRESSED("bzip2")), /* the first block, after "BZh" and a level */
    MAGIC("PK\x03\x04", "this is a zip archive; unpack it"),
    MAGIC("7z\xbc\xaf\x27\x1c", "this is a 7-Zip archive; unpack it"),
    MAGIC("Rar!\x1a\x07", "this is a RAR archive; unpack it"),
    MAGIC("!<arch>\n", LIBRARY),
    MAGIC("!<thin>\n", LIBRARY),

    MAGIC("PERFILE2", PERF_DATA),
    MAGIC("2ELIFREP", PERF_DATA), /* from a big-endian machine */
    MAGIC("gmon\1\0\0\0", OTHER_PROFILE("gprof's gmon.out")),
    MAGIC("gmon\0\0\0\1", OTHER_PROFILE("gprof's gmon.out")),

    MAGIC("UF2\nWQ]\x9e", "a UF2 image has no symbols; " GIVE_THE_ELF),
    MAGIC("DfuSe\1", "a DFU image has no symbols; " GIVE_THE_ELF),
    MAGIC("\x3d\xb8\xf3\x96", "an MCUboot image has no symbols; " GIVE_THE_ELF),
    MAGIC("\xcf\xfa\xed\xfe", OTHER_PROGRAM("Mach-O")),
    MAGIC("\xce\xfa\xed\xfe", OTHER_PROGRAM("Mach-O")),
    MAGIC("\xca\xfe\xba\xbe\0\0\0", OTHER_PROGRAM("Mach-O or Java class")),
    MAGIC("\0asm\1\0\0\0", OTHER_PROGRAM("WebAssembly")),
    MAGIC("BC\xc0\xde", "this is LLVM bitcode, not a linked program; " GIVE_THE_ELF),
};

/* Text is known by how it starts, and where logs may start so too, by a phrase further on. */
typedef struct {
    const char *start;
    const char *phrase; /* may be NULL */
    const char *problem;
} text_signature;

static const text_signature text_files[] = {
    {.start = "{",
     .phrase = "speedscope.app/file-format",
     .problem = OTHER_PROFILE("speedscope's JSON")},
    {.start = "{", .phrase = "\"traceEvents\"", .problem = OTHER_PROFILE("a Chrome trace")},
    {.start = "{", .phrase = "\"callFrame\"", .problem = OTHER_PROFILE("a V8 CPU profile")},
    {.start = "{",
     .phrase = "\"preprocessedProfileVersion\"",
     .problem = OTHER_PROFILE("a Firefox profile")},
    {.start = "{", .phrase = "\"scfw-json\"", .problem = OTHER_PROFILE("a JSON report")},
    {.start = "<?xml", .phrase = "<svg", .problem = OTHER_PROFILE("an SVG picture")},
    {.start = "<svg", .problem = OTHER_PROFILE("an SVG picture")},
    {.start = "<!DOCTYPE html", .problem = OTHER_PROFILE("a web page")},
    {.start = "# callgrind format", .problem = OTHER_PROFILE("a callgrind profile")},
    {.start = "version: 1",
     .phrase = "\nevents: ",
     .problem = OTHER_PROFILE("a callgrind profile")},
    {.start = "events: ", .phrase = "\nfn=", .problem = OTHER_PROFILE("a callgrind profile")},
    {.start = "desc: ", .phrase = "\nevents: ", .problem = OTHER_PROFILE("a cachegrind profile")},
    {.start = "Flat profile:", .problem = OTHER_PROFILE("gprof's report")},
    {.start = "#",
     .phrase = "\n# Overhead ",
     .problem = "this is perf's report; give the text that \"perf script\" prints"},

    /* GNU ld starts with the first of these parts that it has anything for. */
    {.start = "Archive member included", .problem = MAP_FILE},
    {.start = "As-needed library included", .problem = MAP_FILE},
    {.start = "Merging program properties", .problem = MAP_FILE},
    {.start = "Allocating common symbols", .problem = MAP_FILE},
    {.start = "Discarded input sections", .problem = MAP_FILE},
    {.start = "There are no discarded input sections", .problem = MAP_FILE},
    {.start = "Memory Configuration",
     .phrase = "Linker script and memory map",
     .problem = MAP_FILE},
    {.start = "VMA ", .phrase = " Align Out ", .problem = MAP_FILE},          /* lld */
    {.start = "Component: ", .phrase = "Tool: armlink", .problem = MAP_FILE}, /* Arm */
    {.start = "####", .phrase = "# IAR ELF Linker", .problem = MAP_FILE},
    {.start = "****", .phrase = "\nOUTPUT FILE NAME:", .problem = MAP_FILE}, /* TI */
};

static bool has_at(span head, uint64_t offset, span magic) {
    if (offset > head.size || magic.size > head.size - offset)
        return false;
    return memcmp(head.at + offset, magic.at, magic.size) == 0;
}

/* "MZ", and at a fixed place the offset of "PE" and two NULs. */
static bool is_windows_program(span head) {
    enum { PLACE_OF_OFFSET = 0x3c, OFFSET_SIZE = 4 };
    if (!span_starts(head, "MZ"))
        return false;
    cursor bytes = {.at = (const uint8_t *)head.at, .left = head.size};
    cursor_take(&bytes, PLACE_OF_OFFSET);
    return has_at(head, cursor_uint(&bytes, OFFSET_SIZE),
                  (span){.at = "PE\0", .size = sizeof "PE\0"});
}

/* Unpacked, most start with a sample type: field 1, of four bytes, which are its own fields 1 and
 * 2, each with the index of a string. Ours start with two strings, field 6: "" and "samples". */
static bool is_pprof(span head) {
    enum { PLACE_OF_SECOND_FIELD = 4 };
    static const char first_strings[] = "\x32\x00\x32\x07samples";
    if (has_at(head, 0, (span){.at = first_strings, .size = sizeof first_strings - 1}))
        return true;
    return span_starts(head, "\x0a\x04\x08") &&
           has_at(head, PLACE_OF_SECOND_FIELD, span_of("\x10"));
}

static bool is_tar_archive(span head) {
    enum { PLACE_OF_MAGIC = 257 };
    return has_at(head, PLACE_OF_MAGIC, span_of("ustar")) && memchr(head.at, '\0', PLACE_OF_MAGIC);
}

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

static const char *binary_file_problem(span head) {
    for (size_t i = 0; i < COUNT_OF(binary_files); i++)
        if (has_at(head, binary_files[i].offset, binary_files[i].magic))
            return binary_files[i].problem;
    if (is_windows_program(head))
        return OTHER_PROGRAM("Windows or UEFI (PE)");
    if (is_pprof(head))
        return OTHER_PROFILE("a pprof profile");
    return NULL;
}

static bool is_white_space(char c) {
    return is_blank(c) || c == '\r' || c == '\n';
}

static const char *text_file_problem(span head) {
    span start = span_from(head, span_run(head, is_white_space));
    for (size_t i = 0; i < COUNT_OF(text_files); i++) {
        const text_signature *known = &text_files[i];
        if (!span_starts(start, known->start))
            continue;
        if (!known->phrase || span_find(start, known->phrase))
            return known->problem;
    }
    return NULL;
}

static bool shows_a_dump(span head) {
    return span_find(head, "Perf buf length") || span_find(head, COMPACT_MARKER);
}

const char *foreign_file_problem(span head) {
    const char *problem = binary_file_problem(head);
    if (problem)
        return problem;
    if (is_intel_hex(head) || is_motorola_hex(head))
        return "a hex image has no symbols; " GIVE_THE_ELF;
    problem = is_tar_archive(head) ? "this is a tar archive; unpack it" : text_file_problem(head);
    /* These may hold a log as it is, and then it can be read. */
    return problem && !shows_a_dump(head) ? problem : NULL;
}
