#include "image/image.h"

#include "image/debug_info.h"
#include "image/elf_file.h"
#include "image/names.h"
#include "image/routine.h"

image *image_new(const char *path) {
    image *program = calloc(1, sizeof *program);
    if (!program)
        return NULL;
    *program = (image){.path = strdup(path), .rules = arch_of(0)};
    program->debug = debug_info_new();
    if (program->path && program->debug)
        return program;
    image_free(program);
    return NULL;
}

void image_free(image *program) {
    if (!program)
        return;
    debug_info_free(program->debug);
    routines_free(program);
    name_census_free(program->census);
    range_index_free(&program->index);
    range_index_free(&program->script_index);
    table_clear(&program->names);
    free(program->mappings.at);
    free(program->symbols.at);
    free(program->sections.at);
    elf_file_close(&program->file);
    elf_file_close(&program->debug_file);
    free(program->label);
    free(program->path);
    free(program);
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
    if (part->has_bytes && !part->bytes) {
        Elf_Data *data = elf_rawdata(elf_getscn(program->file.elf, part->index), NULL);
        part->bytes = data && data->d_size == part->end - part->start ? data->d_buf : NULL;
        part->has_bytes = part->bytes != NULL;
    }
    return part->bytes;
}

const mapping *image_mapping_at(const image *program, uint64_t address) {
    size_t low = 0, high = program->mappings.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (program->mappings.at[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &program->mappings.at[low - 1] : NULL;
}

static bool is_thumb_at(const image *program, uint64_t address) {
    const mapping *mark = image_mapping_at(program, address);
    if (mark && mark->content != 'd')
        return mark->content == 't';
    const symbol *holder = image_symbol_at(program, address);
    return !holder || holder->thumb || holder->kind != SYMBOL_FUNCTION;
}

bool image_code(const image *program, uint64_t address, code_view *code) {
    section *part = program->rules->decode ? image_section_at(program, address) : NULL;
    if (!part || !image_section_bytes(program, part))
        return false;
    *code = (code_view){part->bytes,
                        part->start,
                        part->end - part->start,
                        program->code_big_endian,
                        program->wide,
                        program->rules->has_thumb_bit && is_thumb_at(program, address)};
    return true;
}

bool image_has_code(const image *program) {
    for (size_t i = 0; i < program->sections.count; i++)
        if (program->sections.at[i].executable && program->sections.at[i].has_bytes)
            return program->rules->decode != NULL;
    return false;
}

bool images_overlap(const image *a, const image *b) {
    for (size_t i = 0; i < a->sections.count; i++)
        for (size_t j = 0; j < b->sections.count; j++) {
            const section *x = &a->sections.at[i], *y = &b->sections.at[j];
            if (x->executable && y->executable && x->start + a->offset < y->end + b->offset &&
                y->start + b->offset < x->end + a->offset)
                return true;
        }
    return false;
}
