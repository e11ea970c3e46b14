#include "match/identity.h"

#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

enum { SMALLEST_HEADER = 32, LARGEST_PART = 1 << 26 };

/* A part of the code as the ELF has it, with `fill` between its sections. */
typedef struct {
    uint32_t crc;
    uint64_t covered, leading_blanks;
} rebuilt_part;

static const uint8_t *bytes_at(const image_list *images, uint64_t address, uint64_t *size) {
    uint64_t gap = *size;
    for (size_t i = 0; i < images->count; i++)
        for (size_t j = 0; j < images->at[i]->sections.count; j++) {
            section *part = &images->at[i]->sections.at[j];
            uint64_t linked = address - images->at[i]->offset;
            if (linked < part->start && part->has_bytes)
                gap = MIN(gap, part->start - linked);
            if (linked < part->start || linked >= part->end ||
                !image_section_bytes(images->at[i], part))
                continue;
            *size = MIN(*size, part->end - linked);
            return part->bytes + (linked - part->start);
        }
    *size = gap;
    return NULL;
}

static rebuilt_part rebuild(const image_list *images, const code_part *part, uint8_t fill) {
    rebuilt_part rebuilt = {0};
    uint8_t filler[256];
    memset(filler, fill, sizeof filler);
    for (uint64_t done = 0, size; done < part->size; done += size) {
        size = part->size - done;
        const uint8_t *bytes = bytes_at(images, part->start + done, &size);
        if (!bytes && size == part->size)
            break;
        if (!bytes)
            size = MIN(size, sizeof filler);
        for (uint64_t i = 0; i < size && rebuilt.leading_blanks == done + i &&
                             (!bytes || bytes[i] == 0 || bytes[i] == 0xff);
             i++)
            rebuilt.leading_blanks++;
        rebuilt.crc = (uint32_t)crc32(rebuilt.crc, bytes ? bytes : filler, (uInt)size);
        rebuilt.covered += bytes ? size : 0;
    }
    return rebuilt;
}

/* Runs the CRC's register backwards over one zero byte. */
static uint32_t step_back(uint32_t crc) {
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 31 ? (crc ^ 0xedb88320U) << 1 | 1 : crc << 1;
    return crc;
}

static bool is_breakpoint(uint32_t word, uint32_t change) {
    bool is_narrow = change >> 16 == 0 && ((word & 0xff00) == 0xbe00 || (word & 0xffff) == 0x9002);
    return is_narrow || word == 0x00100073 || (word & 0xffe0001f) == 0xd4200000;
}

/* A CRC is linear: stepped back to where four bytes were changed, the difference is the change. */
static bool differs_by_breakpoint(const image_list *images, const code_part *part,
                                  uint32_t difference) {
    for (uint64_t offset = part->size; offset-- > 0;) {
        uint64_t size = 4;
        difference = step_back(difference);
        const uint8_t *bytes =
            (part->start + offset) % 2 ? NULL : bytes_at(images, part->start + offset, &size);
        cursor original = {bytes, (size_t)size, false, false};
        if (bytes &&
            is_breakpoint((uint32_t)cursor_uint(&original, (size_t)size) ^ difference, difference))
            return true;
    }
    return false;
}

static identity compare_part(const image_list *images, const code_part *part, const char **cause) {
    rebuilt_part rebuilt =
        part->size <= LARGEST_PART ? rebuild(images, part, 0xff) : (rebuilt_part){0};
    if (!rebuilt.covered)
        return IDENTITY_UNTESTED;
    bool has_gaps = rebuilt.covered < part->size;
    if (rebuilt.crc == part->crc || (has_gaps && rebuild(images, part, 0).crc == part->crc))
        return IDENTITY_SAME;
    if (part->starts_range && rebuilt.leading_blanks >= MIN(SMALLEST_HEADER, part->size))
        *cause = "a signed header";
    else if (differs_by_breakpoint(images, part, rebuilt.crc ^ part->crc))
        *cause = "a breakpoint";
    else if (has_gaps)
        *cause = "the fill between sections";
    else
        return IDENTITY_DIFFERENT;
    return IDENTITY_EXPLAINED;
}

static identity compare_code(const firmware_identity *facts, const image_list *images,
                             text *reason) {
    identity worst = IDENTITY_UNTESTED;
    const code_part *worst_part = NULL;
    const char *cause = "";
    size_t same = 0, explained = 0;
    for (size_t i = 0; i < facts->code.count && worst != IDENTITY_DIFFERENT; i++) {
        identity found = compare_part(images, &facts->code.at[i], &cause);
        same += found == IDENTITY_SAME;
        explained += found == IDENTITY_EXPLAINED;
        if (found > worst)
            worst_part = &facts->code.at[i];
        worst = MAX(worst, found);
    }
    if (explained > same)
        worst = IDENTITY_DIFFERENT;
    if (worst >= IDENTITY_EXPLAINED && reason)
        text_format(reason,
                    "the checksum of the code from 0x%" PRIx64 " to 0x%" PRIx64 " is %08" PRIx32
                    " on the target and %08" PRIx32 " in the ELF",
                    worst_part->start, worst_part->start + worst_part->size, worst_part->crc,
                    rebuild(images, worst_part, 0xff).crc);
    if (worst == IDENTITY_EXPLAINED && reason)
        text_format(reason, ", which %s can explain", cause);
    return worst;
}

identity compare_identity(const firmware_identity *facts, const image_list *images, text *reason) {
    if (!facts)
        return IDENTITY_UNTESTED;
    const image *elf = NULL;
    bool has_machine = false, is_same_build = false, all_have_ids = true;
    for (size_t i = 0; i < images->count; i++) {
        const image *program = images->at[i];
        if (program->is_list)
            continue;
        has_machine |= program->rules->machine == facts->machine || !facts->machine;

        is_same_build |= *facts->build_id && !strcmp(program->build_id, facts->build_id);
        all_have_ids &= *program->build_id != '\0';
        elf = program;
    }
    if (elf && !has_machine) {
        if (reason)
            text_format(reason, "the target is %s and the ELF is for %s",
                        arch_of(facts->machine)->name, elf->rules->name);
        return IDENTITY_DIFFERENT;
    }
    if (*facts->build_id && elf && all_have_ids && !is_same_build) {
        if (reason)
            text_format(reason, "the build id is %s on the target and %s in the ELF",
                        facts->build_id, elf->build_id);
        return IDENTITY_DIFFERENT;
    }
    identity by_code = compare_code(facts, images, reason);
    return is_same_build && by_code == IDENTITY_UNTESTED ? IDENTITY_SAME : by_code;
}

void describe_checksum(const firmware_identity *facts, char hex[CHECKSUM_TEXT_SIZE]) {
    uLong crc = 0;
    for (size_t i = 0; i < facts->code.count; i++)
        crc = crc32_combine(crc, facts->code.at[i].crc,
                            (z_off_t)MIN(facts->code.at[i].size, INT32_MAX));
    snprintf(hex, 9, facts->code.count ? "%08lx" : "%.0lx", crc);
}
