#include "image/image.h"

#include "image/debug_info.h"
#include "image/elf_file.h"
#include "image/names.h"
#include "image/routine.h"

image *image_new(const char *path) {
    image *program = calloc(1, sizeof *program);
    if (!program)
        return NULL;
    *program = (image){.path = strdup(path), .rules = arch_of(EM_NONE), .debug = debug_info_new()};
    if (!program->path || !program->debug) {
        image_free(program);
        return NULL;
    }
    return program;
}

static void free_symbols(image *program) {
    debug_info_free(program->debug);
    routines_free(program);
    name_index_free(program->by_name);
    range_index_free(&program->index);
    range_index_free(&program->script_index);
    table_clear(&program->names);
}

bool image_forget_symbols(image *program) {
    struct debug_info *unread = debug_info_new();
    if (!unread)
        return false;
    free_symbols(program);
    program->debug = unread;
    program->routines = NULL;
    program->by_name = NULL;
    program->symbols.count = 0;
    program->mappings.count = 0;
    return true;
}

void image_free(image *program) {
    if (!program)
        return;
    free_symbols(program);
    free(program->mappings.at);
    free(program->symbols.at);
    free(program->sections.at);
    elf_file_close(&program->file);
    elf_file_close(&program->debug_file);
    free(program->label);
    free(program->path);
    free(program);
}

symbol_run image_symbols_at_start_of(const image *program, const symbol *entry) {
    const symbol *symbols = program->symbols.at;
    size_t first = (size_t)(entry - symbols);
    size_t next = first + 1;
    while (first > 0 && symbols[first - 1].start == entry->start)
        first--;
    while (next < program->symbols.count && symbols[next].start == entry->start)
        next++;
    return (symbol_run){.at = &symbols[first], .count = next - first};
}

symbol_run image_symbols_within(const image *program, const symbol *entry) {
    symbol_run run = image_symbols_at_start_of(program, entry);
    size_t most = program->symbols.count - (size_t)(run.at - program->symbols.at);
    while (run.count < most && run.at[run.count].start < entry->end)
        run.count++;
    return run;
}

section *image_section_at(const image *program, uint64_t address) {
    for (size_t i = 0; i < program->sections.count; i++) {
        section *part = &program->sections.at[i];
        if (part->start <= address && address < part->end)
            return part;
    }
    return NULL;
}

const uint8_t *image_section_bytes(const image *program, section *part) {
    if (part->bytes || !part->has_bytes)
        return part->bytes;
    const Elf_Data *data = elf_rawdata(elf_getscn(program->file.elf, part->index), NULL);
    if (data && data->d_size == part->end - part->start)
        part->bytes = data->d_buf;
    part->has_bytes = part->bytes != NULL;
    return part->bytes;
}

const mapping *image_mapping_at(const image *program, uint64_t address) {
    size_t low = 0;
    size_t high = program->mappings.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (program->mappings.at[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &program->mappings.at[low - 1] : NULL;
}

/* Where nothing says otherwise it is Thumb, the only encoding of Cortex-M. */
static bool is_thumb_at(const image *program, uint64_t address) {
    const mapping *mark = image_mapping_at(program, address);
    if (mark && mark->content != MAPPING_DATA)
        return mark->content == MAPPING_THUMB;
    const symbol *holder = image_symbol_at(program, address);
    return !holder || holder->thumb || holder->kind != SYMBOL_FUNCTION;
}

bool image_code(const image *program, uint64_t address, code_view *code) {
    if (!program->rules->decode)
        return false;
    section *part = image_section_at(program, address);
    if (!part)
        return false;
    const uint8_t *bytes = image_section_bytes(program, part);
    if (!bytes)
        return false;
    *code = (code_view){.bytes = bytes,
                        .start = part->start,
                        .size = part->end - part->start,
                        .big_endian = program->code_big_endian,
                        .wide = program->wide,
                        .has_zcm = program->has_zcm,
                        .thumb = program->rules->has_thumb_bit && is_thumb_at(program, address)};
    return true;
}

bool image_has_code(const image *program) {
    if (!program->rules->decode)
        return false;
    for (size_t i = 0; i < program->sections.count; i++)
        if (program->sections.at[i].executable && program->sections.at[i].has_bytes)
            return true;
    return false;
}

/* The addresses are those at run time. */
static bool has_code_between(const image *program, uint64_t start, uint64_t end) {
    for (size_t i = 0; i < program->sections.count; i++) {
        const section *part = &program->sections.at[i];
        if (part->executable && start < part->end + program->offset &&
            part->start + program->offset < end)
            return true;
    }
    return false;
}

bool images_overlap(const image *a, const image *b) {
    for (size_t i = 0; i < a->sections.count; i++) {
        const section *part = &a->sections.at[i];
        if (part->executable && has_code_between(b, part->start + a->offset, part->end + a->offset))
            return true;
    }
    return false;
}
