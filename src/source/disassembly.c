#include "source/disassembly.h"

#include <gelf.h>

static bool collect_output(void *context, const void *bytes, size_t size) {
    text *output = context;
    text_append(output, bytes, size);
    return !output->failed;
}

/* False if the function lies in no section with code. */
static bool describe_code(const image *program, const symbol *entry, scfw_code_range *code) {
    Elf *elf = program->file.elf;
    const section *part = image_section_at(program, entry->start);
    if (!part || !part->has_bytes)
        return false;
    GElf_Ehdr file_header;
    GElf_Shdr header;
    size_t names;
    if (!gelf_getehdr(elf, &file_header) || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    if (!gelf_getshdr(elf_getscn(elf, part->index), &header))
        return false;
    /* We give the sections of an object file addresses of our own. */
    uint64_t start = header.sh_addr + (entry->start - part->start);
    *code = (scfw_code_range){.elf = program->path,
                              .section = elf_strptr(elf, names, header.sh_name),
                              .machine = file_header.e_machine,
                              .start = start,
                              .end = start + (MIN(entry->end, part->end) - entry->start)};
    return code->section != NULL;
}

/* "     104:\tbl\t1330 <main>" */
static bool parse_instruction(span line, listed_instruction *parsed) {
    line = span_trim(line);
    if (!span_take_hex(&line, &parsed->address) || !span_take(&line, ":"))
        return false;
    parsed->words = span_trim(line);
    return span_run(line, is_blank) > 0;
}

static bool parse_output(listing *listed, const scfw_code_range *code, uint64_t run_time_start) {
    uint64_t lowest = code->start;
    span rest = text_span(&listed->output);
    while (rest.size) {
        const char *end = span_find(rest, "\n");
        span line = end ? span_before(rest, end) : rest;
        rest = span_from(rest, end ? line.size + 1 : line.size);
        if (span_ends(line, "\r"))
            line.size--;
        listed_instruction parsed;
        if (!parse_instruction(line, &parsed))
            continue;
        if (parsed.address < lowest || parsed.address >= code->end)
            continue;
        lowest = parsed.address + 1;
        parsed.address = run_time_start + (parsed.address - code->start);
        if (!VEC_PUSH(&listed->instructions, parsed))
            return false;
    }
    return true;
}

bool disassemble_function(const disassembler *tool, const image *program, const symbol *entry,
                          listing *listed) {
    scfw_code_range code;
    if (!tool->handler || !describe_code(program, entry, &code))
        return true;
    tool->handler(tool->context, &code, collect_output, &listed->output);
    if (listed->output.failed)
        return false;
    return parse_output(listed, &code, entry->start + program->offset);
}

void listing_free(listing *listed) {
    free(listed->output.at);
    free(listed->instructions.at);
}
