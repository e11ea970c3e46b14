#include "match/identity.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <zlib.h>

enum {
    /* The linker leaves room for a boot loader's header blank, and signing fills it in. MCUboot's
     * header has 32 bytes. */
    SMALLEST_HEADER = 32,
    /* A part above 64 MiB is taken for a damaged size, and is not worth the time of a checksum. */
    LARGEST_PART = 1 << 26,
    /* What lies between sections: flash that was never written, or the padding of a binary file. */
    ERASED_FILL = 0xff,
    ZERO_FILL = 0x00,
    FILL_CHUNK = 256, /* any size gives the same checksum */
};

#define CRC32_POLYNOMIAL 0xedb88320U /* bit-reversed, as zlib has it */
#define CRC32_TOP_BIT 0x80000000U

/* The breakpoints that a debugger writes over an instruction. */
static const struct {
    uint32_t mask, pattern;
    uint32_t covered_bits; /* of the four bytes at its address */
} BREAKPOINTS[] = {
    {.mask = 0x0000ff00, .pattern = 0x0000be00, .covered_bits = 0x0000ffff}, /* Thumb: bkpt #n */
    {.mask = 0x0000ffff, .pattern = 0x00009002, .covered_bits = 0x0000ffff}, /* RISC-V: c.ebreak */
    {.mask = 0xffffffff, .pattern = 0x00100073, .covered_bits = 0xffffffff}, /* RISC-V: ebreak */
    {.mask = 0xffe0001f, .pattern = 0xd4200000, .covered_bits = 0xffffffff}, /* A64: brk #n */
};
enum { BREAKPOINT_ALIGNMENT = 2 };

/* Bytes of one section, or a gap between sections. */
typedef struct {
    const uint8_t *bytes; /* NULL in a gap */
    uint64_t size;
    bool is_writable;
} stretch;

/* What the images have at a run-time address, up to `most` bytes. */
static stretch stretch_at(const image_list *images, uint64_t address, uint64_t most) {
    uint64_t gap = most;
    for (size_t i = 0; i < images->count; i++) {
        const image *program = images->at[i];
        uint64_t linked = address - program->offset;
        for (size_t j = 0; j < program->sections.count; j++) {
            section *part = &program->sections.at[j];
            if (linked < part->start && part->has_bytes)
                gap = MIN(gap, part->start - linked);
            if (linked < part->start || linked >= part->end)
                continue;
            const uint8_t *bytes = image_section_bytes(program, part);
            if (bytes)
                return (stretch){.bytes = bytes + (linked - part->start),
                                 .size = MIN(most, part->end - linked),
                                 .is_writable = part->writable};
        }
    }
    return (stretch){.size = gap};
}

static uint64_t count_leading_blanks(stretch piece) {
    if (!piece.bytes)
        return piece.size;
    for (uint64_t i = 0; i < piece.size; i++)
        if (piece.bytes[i] != ZERO_FILL && piece.bytes[i] != ERASED_FILL)
            return i;
    return piece.size;
}

/* A part of the code as the images have it. */
typedef struct {
    uint32_t crc;
    uint64_t covered;        /* the number of bytes that lie in sections */
    uint64_t leading_blanks; /* the number of bytes at its start that look like fill */
    bool has_variables;      /* some of it lies in a section that holds data beside code */
} rebuilt_part;

static rebuilt_part rebuild(const image_list *images, const code_part *part, uint8_t fill) {
    uint8_t filler[FILL_CHUNK];
    memset(filler, fill, sizeof filler);
    rebuilt_part rebuilt = {0};
    uint64_t done = 0;
    while (done < part->size) {
        stretch piece = stretch_at(images, part->start + done, part->size - done);
        if (piece.bytes)
            rebuilt.covered += piece.size;
        else if (piece.size == part->size) /* No image has any of it. */
            break;
        else
            piece.size = MIN(piece.size, sizeof filler);
        if (piece.is_writable)
            rebuilt.has_variables = true;
        if (rebuilt.leading_blanks == done)
            rebuilt.leading_blanks += count_leading_blanks(piece);
        const uint8_t *bytes = piece.bytes ? piece.bytes : filler;
        rebuilt.crc = (uint32_t)crc32(rebuilt.crc, bytes, (uInt)piece.size);
        done += piece.size;
    }
    return rebuilt;
}

/* Runs the CRC's register backwards over one zero byte. A step forwards shifts right, and adds the
 * polynomial if a 1 fell out. Only that sets the top bit. */
static uint32_t step_back(uint32_t crc) {
    for (int bit = 0; bit < CHAR_BIT; bit++) {
        if (crc & CRC32_TOP_BIT)
            crc = ((crc ^ CRC32_POLYNOMIAL) << 1) | 1;
        else
            crc <<= 1;
    }
    return crc;
}

/* Whether flipping the bits of `change` in four bytes of code writes a breakpoint, and no more. */
static bool makes_breakpoint(uint32_t original, uint32_t change) {
    uint32_t changed = original ^ change;
    for (size_t i = 0; i < COUNT_OF(BREAKPOINTS); i++) {
        if (change & ~BREAKPOINTS[i].covered_bits)
            continue;
        if ((changed & BREAKPOINTS[i].mask) == BREAKPOINTS[i].pattern)
            return true;
    }
    return false;
}

/* A CRC is linear: stepped back to where four bytes were changed, the difference is the change. */
static bool differs_by_breakpoint(const image_list *images, const code_part *part,
                                  uint32_t difference) {
    for (uint64_t left = part->size; left > 0; left--) {
        uint64_t address = part->start + left - 1;
        difference = step_back(difference);
        if (address % BREAKPOINT_ALIGNMENT != 0)
            continue;
        stretch code = stretch_at(images, address, sizeof difference);
        if (!code.bytes)
            continue;
        cursor bytes = {.at = code.bytes, .left = (size_t)code.size};
        uint32_t original = (uint32_t)cursor_uint(&bytes, bytes.left);
        if (makes_breakpoint(original, difference))
            return true;
    }
    return false;
}

/* What other than another build can have changed the part's checksum, or NULL. */
static const char *harmless_cause(const image_list *images, const code_part *part,
                                  rebuilt_part rebuilt) {
    if (part->starts_range && rebuilt.leading_blanks >= MIN(SMALLEST_HEADER, part->size))
        return "a signed header";
    if (differs_by_breakpoint(images, part, rebuilt.crc ^ part->crc))
        return "a breakpoint";
    if (rebuilt.covered < part->size)
        return "the fill between sections";
    if (rebuilt.has_variables)
        return "a variable among the code";
    return NULL;
}

/* Sets *cause only with IDENTITY_EXPLAINED. */
static identity compare_part(const image_list *images, const code_part *part, const char **cause) {
    if (part->size > LARGEST_PART)
        return IDENTITY_UNTESTED;
    rebuilt_part rebuilt = rebuild(images, part, ERASED_FILL);
    if (!rebuilt.covered)
        return IDENTITY_UNTESTED;
    if (rebuilt.crc == part->crc)
        return IDENTITY_SAME;
    if (rebuilt.covered < part->size) {
        rebuilt_part with_zeros = rebuild(images, part, ZERO_FILL);
        if (with_zeros.crc == part->crc)
            return IDENTITY_SAME;
    }
    const char *found = harmless_cause(images, part, rebuilt);
    if (!found)
        return IDENTITY_DIFFERENT;
    *cause = found;
    return IDENTITY_EXPLAINED;
}

static void describe_part(const image_list *images, const code_part *part, text *reason) {
    rebuilt_part rebuilt = rebuild(images, part, ERASED_FILL);
    text_format(reason,
                "the checksum of the code from 0x%" PRIx64 " to 0x%" PRIx64 " is %08" PRIx32
                " on the target and %08" PRIx32 " in the ELF",
                part->start, part->start + part->size, part->crc, rebuilt.crc);
}

static identity compare_code(const firmware_identity *target, const image_list *images,
                             text *reason) {
    identity worst = IDENTITY_UNTESTED;
    size_t worst_part = 0;
    const char *cause = "";
    size_t same = 0;
    size_t explained = 0;
    for (size_t i = 0; i < target->code.count && worst != IDENTITY_DIFFERENT; i++) {
        identity found = compare_part(images, &target->code.at[i], &cause);
        if (found == IDENTITY_SAME)
            same++;
        if (found == IDENTITY_EXPLAINED)
            explained++;
        if (found > worst) {
            worst = found;
            worst_part = i;
        }
    }
    /* Flashing and debugging change few parts. If most need an excuse, it is another build. */
    if (explained > same)
        worst = IDENTITY_DIFFERENT;
    if (reason && worst >= IDENTITY_EXPLAINED)
        describe_part(images, &target->code.at[worst_part], reason);
    if (reason && worst == IDENTITY_EXPLAINED)
        text_format(reason, ", which %s can explain", cause);
    return worst;
}

/* What the ELF files among the images say in their headers and notes. */
typedef struct {
    const image *last; /* NULL if there are only symbol lists */
    bool has_machine;  /* one is for the target's instruction set */
    bool has_build_id; /* one has the target's build id */
    bool lacks_an_id;  /* one has none, so it may be the target's build */
} elf_summary;

static elf_summary summarise_elfs(const firmware_identity *target, const image_list *images) {
    elf_summary elfs = {0};
    for (size_t i = 0; i < images->count; i++) {
        const image *program = images->at[i];
        if (program->is_list)
            continue;
        elfs.last = program;
        if (program->rules->machine == target->machine)
            elfs.has_machine = true;
        if (!program->build_id[0])
            elfs.lacks_an_id = true;
        else if (strcmp(program->build_id, target->build_id) == 0)
            elfs.has_build_id = true;
    }
    return elfs;
}

identity compare_identity(const firmware_identity *target, const image_list *images, text *reason) {
    if (!target)
        return IDENTITY_UNTESTED;
    elf_summary elfs = summarise_elfs(target, images);
    if (elfs.last && target->machine && !elfs.has_machine) {
        if (reason)
            text_format(reason, "the target is %s and the ELF is for %s",
                        arch_of(target->machine)->name, elfs.last->rules->name);
        return IDENTITY_DIFFERENT;
    }
    bool can_compare_ids = elfs.last && target->build_id[0] && !elfs.lacks_an_id;
    if (can_compare_ids && !elfs.has_build_id) {
        if (reason)
            text_format(reason, "the build id is %s on the target and %s in the ELF",
                        target->build_id, elfs.last->build_id);
        return IDENTITY_DIFFERENT;
    }
    identity by_code = compare_code(target, images, reason);
    if (by_code == IDENTITY_UNTESTED && elfs.has_build_id)
        return IDENTITY_SAME;
    return by_code;
}

void describe_checksum(const firmware_identity *target, char hex[CHECKSUM_TEXT_SIZE]) {
    hex[0] = '\0';
    if (!target->code.count)
        return;
    uLong crc = 0;
    for (size_t i = 0; i < target->code.count; i++) {
        const code_part *part = &target->code.at[i];
        /* zlib's length may have only 32 bits, with a sign. */
        crc = crc32_combine(crc, part->crc, (z_off_t)MIN(part->size, INT32_MAX));
    }
    snprintf(hex, CHECKSUM_TEXT_SIZE, "%08" PRIx32, (uint32_t)crc);
}
