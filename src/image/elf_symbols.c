/* Reads an ELF's symbol table into an image. */
#include "image/elf_file.h"

typedef struct {
    image *program;
    Elf *elf;
    const char *file;  /* named by the last STT_FILE */
    section *by_index; /* zeroed where a section occupies no memory */
    size_t section_count;
} symbol_reader;

static Elf_Scn *section_of_type(Elf *elf, GElf_Word type, GElf_Shdr *header) {
    for (Elf_Scn *each = NULL; elf && (each = elf_nextscn(elf, each));)
        if (gelf_getshdr(each, header) && header->sh_type == type)
            return each;
    return NULL;
}

bool elf_file_has_symbol_table(const elf_file *file) {
    GElf_Shdr header;
    return section_of_type(file->elf, SHT_SYMTAB, &header) != NULL;
}

static bool map_sections(symbol_reader *reader) {
    if (elf_getshdrnum(reader->elf, &reader->section_count) != 0)
        return false;
    reader->by_index = calloc(reader->section_count + 1, sizeof *reader->by_index);
    if (!reader->by_index)
        return false;
    const image *program = reader->program;
    for (size_t i = 0; reader->elf == program->file.elf && i < program->sections.count; i++)
        reader->by_index[program->sections.at[i].index] = program->sections.at[i];
    for (size_t i = 1; reader->elf != program->file.elf && i < reader->section_count; i++) {
        GElf_Shdr part;
        if (gelf_getshdr(elf_getscn(reader->elf, i), &part) && part.sh_flags & SHF_ALLOC)
            reader->by_index[i] = (section){.start = part.sh_addr,
                                            .end = part.sh_addr + part.sh_size,
                                            .executable = (part.sh_flags & SHF_EXECINSTR) != 0};
    }
    return true;
}

static symbol_binding binding_of(const GElf_Sym *entry) {
    unsigned binding = GELF_ST_BIND(entry->st_info);
    return binding == STB_LOCAL  ? BINDING_LOCAL
           : binding == STB_WEAK ? BINDING_WEAK
                                 : BINDING_GLOBAL;
}

/* Equal file names share their bytes in a string table; each unit needs a pointer of its own. */
static bool start_unit(symbol_reader *reader, const char *name, id order) {
    char key[512];
    size_t size = MIN(strlen(base_name(name)), sizeof key - 1 - sizeof order);
    memcpy(key, base_name(name), size);
    key[size] = '\0';
    memcpy(key + size + 1, &order, sizeof order);
    id entry = table_add(&reader->program->names, key, size + 1 + sizeof order);
    reader->file = entry == NO_ID || !size ? NULL : table_key(&reader->program->names, entry);
    return entry != NO_ID;
}

static bool add_symbol(symbol_reader *reader, const GElf_Sym *entry, size_t section_index,
                       const char *name, id order) {
    image *program = reader->program;
    unsigned type = GELF_ST_TYPE(entry->st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    const section *home =
        &reader->by_index[section_index < reader->section_count ? section_index : 0];
    if (type == STT_FILE)
        return start_unit(reader, name, order);
    if (entry->st_shndx == SHN_UNDEF || type == STT_SECTION || type == STT_TLS)
        return true;
    if (!home->executable &&
        !(is_function && (home->end || (entry->st_size && !program->relocatable))))
        return true;

    bool thumb = is_function && program->rules->has_thumb_bit && entry->st_value & 1;
    uint64_t start = entry->st_value - thumb + (program->relocatable ? home->start : 0);
    if (is_invisible_symbol(name))
        return *name != '$' || VEC_PUSH(&program->mappings, ((mapping){start, name[1]}));
    symbol_kind kind = is_function          ? SYMBOL_FUNCTION
                       : type == STT_NOTYPE ? kind_of_label(name)
                                            : SYMBOL_DATA;
    if (!is_function && start < home->start)
        return true;
    symbol found = {.name = name,
                    .file = binding_of(entry) == BINDING_LOCAL ? reader->file : NULL,
                    .start = start,
                    .end = start + entry->st_size,
                    .section_end = home->end,
                    .table_order = order,
                    .kind = (uint8_t)kind,
                    .binding = (uint8_t)binding_of(entry),
                    .thumb = thumb};
    found.sized = is_function && found.end > found.start;
    return VEC_PUSH(&program->symbols, found);
}

static bool read_table(symbol_reader *reader) {
    GElf_Shdr header = {0}, unused;
    Elf_Scn *symbols = section_of_type(reader->elf, SHT_SYMTAB, &header);
    if (!symbols)
        symbols = section_of_type(reader->elf, SHT_DYNSYM, &header);
    Elf_Data *data = elf_getdata(symbols, NULL),
             *wide_indexes =
                 elf_getdata(section_of_type(reader->elf, SHT_SYMTAB_SHNDX, &unused), NULL);
    GElf_Sym entry;
    Elf32_Word wide_index = 0;
    for (int i = 1; data && gelf_getsymshndx(data, wide_indexes, i, &entry, &wide_index); i++) {
        size_t index = entry.st_shndx == SHN_XINDEX     ? wide_index
                       : entry.st_shndx < SHN_LORESERVE ? entry.st_shndx
                                                        : 0;
        const char *name = elf_strptr(reader->elf, header.sh_link, entry.st_name);
        if (name && !add_symbol(reader, &entry, index, name, (id)i))
            return false;
    }
    return true;
}

bool image_read_symbols(image *program, diag *log) {
    bool uses_debug_file = !elf_file_has_symbol_table(&program->file) && program->debug_file.elf;
    symbol_reader reader = {.program = program,
                            .elf = uses_debug_file ? program->debug_file.elf : program->file.elf};
    bool ok = map_sections(&reader) && read_table(&reader) && image_index(program);
    free(reader.by_index);
    return ok &&
           (program->index.ranges.count ||
            diag_fail(log, SCFW_BAD_INPUT,
                      "%s: this ELF has no function symbols, so it was probably stripped; give the "
                      "unstripped one from the build, or its debug file's folder with --debug-path",
                      program->path));
}
