#include "image/elf_file.h"

enum { PIPED_ELF_LIMIT = 1 << 30, ARM_BE8_FLAG = 0x00800000 };

bool is_elf(span head) {
    return span_starts(head, ELFMAG);
}

static bool has_all_sections(Elf *elf, uint64_t file_size) {
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(elf, &header) || elf_getshdrnum(elf, &count) != 0 ||
        (header.e_shoff && !count))
        return false;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each));) {
        GElf_Shdr part;
        if (!gelf_getshdr(each, &part) ||
            (part.sh_type != SHT_NOBITS &&
             (part.sh_offset > file_size || part.sh_size > file_size - part.sh_offset)))
            return false;
    }
    return true;
}

bool elf_file_open(elf_file *file, source *in) {
    elf_version(EV_CURRENT);
    size_t size = (size_t)in->size;
    if (in->seekable && !in->start) {
        /* A mapped file would raise SIGBUS when a rebuild shrinks it. */
        file->handle = in->file;
        in->file = (os_file){0};
        file->elf = elf_begin(file->handle.descriptor, ELF_C_READ, NULL);
    } else {
        if (!source_read_all(in, PIPED_ELF_LIMIT, &file->memory, &size))
            return false;
        file->elf = elf_memory(file->memory, size);
    }
    return (file->elf && has_all_sections(file->elf, size)) ||
           diag_fail(in->log, SCFW_BAD_INPUT,
                     "%s: this ELF file is cut off (truncated) or damaged; copy it again, in "
                     "binary mode, or rebuild it",
                     in->name);
}

void elf_file_close(elf_file *file) {
    elf_end(file->elf);
    os_close(&file->handle);
    free(file->memory);
    *file = (elf_file){0};
}

Elf_Scn *elf_file_section(const elf_file *file, const char *name) {
    size_t names;
    if (!file->elf || elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(file->elf, each));) {
        GElf_Shdr header;
        const char *found = gelf_getshdr(each, &header) && header.sh_type != SHT_NOBITS
                                ? elf_strptr(file->elf, names, header.sh_name)
                                : NULL;
        if (found && !strcmp(found, name))
            return each;
    }
    return NULL;
}

static bool is_big_endian(Elf *elf) {
    const char *ident = elf_getident(elf, NULL);
    return ident && ident[EI_DATA] == ELFDATA2MSB;
}

static cursor find_build_id(cursor notes) {
    while (notes.left) {
        uint64_t name_size = cursor_uint(&notes, 4), size = cursor_uint(&notes, 4),
                 type = cursor_uint(&notes, 4);
        cursor name = cursor_take(&notes, (name_size + 3) / 4 * 4),
               content = cursor_take(&notes, size);
        if (!notes.overrun && type == NT_GNU_BUILD_ID && name_size == 4 &&
            !memcmp(name.at, "GNU", 4))
            return content;
        cursor_take(&notes, -size % 4);
    }
    return notes;
}

void elf_file_build_id(const elf_file *file, char *hex, size_t capacity) {
    *hex = '\0';
    for (Elf_Scn *each = NULL; !*hex && (each = elf_nextscn(file->elf, each));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(each, &header) && header.sh_type == SHT_NOTE
                             ? elf_rawdata(each, NULL)
                             : NULL;
        if (!data || !data->d_buf)
            continue;
        cursor found =
            find_build_id((cursor){data->d_buf, data->d_size, is_big_endian(file->elf), false});
        for (size_t i = 0; i < found.left && 2 * i + 2 < capacity; i++)
            snprintf(hex + 2 * i, 3, "%02x", found.at[i]);
    }
}

/* Zephyr loads an extension's code sections as they lie in its file, from .text on. */
static uint64_t text_file_offset(const image *program) {
    GElf_Shdr header;
    Elf_Scn *text = elf_file_section(&program->file, ".text");
    return text && gelf_getshdr(text, &header) ? header.sh_offset : 0;
}

bool image_read_layout(image *program) {
    GElf_Ehdr header;
    if (!gelf_getehdr(program->file.elf, &header))
        return false;
    program->rules = arch_of(header.e_machine);
    program->entry = header.e_entry & ~(uint64_t)program->rules->has_thumb_bit;
    program->wide = header.e_ident[EI_CLASS] == ELFCLASS64;
    program->big_endian = is_big_endian(program->file.elf);
    program->code_big_endian =
        program->big_endian && header.e_machine == EM_ARM && !(header.e_flags & ARM_BE8_FLAG);
    program->relocatable = header.e_type == ET_REL;
    elf_file_build_id(&program->file, program->build_id, sizeof program->build_id);
    uint64_t text_offset = program->relocatable ? text_file_offset(program) : 0;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(program->file.elf, each));) {
        GElf_Shdr part;
        if (!gelf_getshdr(each, &part) || !(part.sh_flags & SHF_ALLOC) || part.sh_flags & SHF_TLS ||
            !part.sh_size)
            continue;
        if (program->relocatable && !(part.sh_flags & SHF_EXECINSTR))
            continue;
        uint64_t start = program->relocatable ? part.sh_offset - text_offset : part.sh_addr;
        section found = {start,
                         start + part.sh_size,
                         elf_ndxscn(each),
                         part.sh_offset,
                         NULL,
                         part.sh_type != SHT_NOBITS,
                         (part.sh_flags & SHF_EXECINSTR) != 0};
        if (found.end > found.start && !VEC_PUSH(&program->sections, found))
            return false;
    }
    return true;
}
