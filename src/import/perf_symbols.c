#include "import/perf_symbols.h"

#include "image/names.h"

#include <inttypes.h>

typedef struct {
    image *program;
    bool is_searched;
} module_entry;

perf_symbols perf_symbols_new(catalog *symbols) {
    return (perf_symbols){.symbols = symbols, .modules = TABLE_OF(module_entry)};
}

void perf_symbols_free(perf_symbols *names) {
    table_clear(&names->modules);
    table_clear(&names->kernel_addresses);
    free(names->name.at);
}

static const image *first_list(const catalog *symbols) {
    for (size_t i = 0; i < symbols->given.count; i++)
        if (symbols->given.at[i]->is_list)
            return symbols->given.at[i];
    return NULL;
}

/* A return address may lie just past its function, so the byte before it is looked up. */
static const symbol *symbol_of_frame(const image *program, uint64_t address, bool is_return) {
    return image_symbol_at(program, is_return ? address - 1 : address);
}

static const symbol *listed_symbol(const catalog *symbols, uint64_t address, bool is_return) {
    for (size_t i = 0; i < symbols->given.count; i++) {
        if (!symbols->given.at[i]->is_list)
            continue;
        const symbol *found = symbol_of_frame(symbols->given.at[i], address, is_return);
        if (found)
            return found;
    }
    return NULL;
}

static void count_kernel_address(perf_symbols *names, span perf_name, const symbol *listed) {
    if (!listed) {
        names->unlisted++;
    } else if (perf_name.size) {
        names->named++;
        if (!span_is(perf_name, listed->name))
            names->renamed++;
    }
}

static bool rename_kernel_frame(perf_symbols *names, perf_frame *step, bool is_return) {
    const symbol *found = listed_symbol(names->symbols, step->address, is_return);
    id next_new = table_count(&names->kernel_addresses);
    id entry = table_add(&names->kernel_addresses, &step->address, sizeof step->address);
    if (entry == NO_ID)
        return false;
    if (entry == next_new)
        count_kernel_address(names, step->name, found);
    if (found) {
        step->name = span_of(found->name);
        step->offset = step->address - found->start;
    }
    return true;
}

/* The last ELF that the user gave with the path's file name, or NULL. */
static image *given_module(const catalog *symbols, const char *path) {
    image *found = NULL;
    for (size_t i = 0; i < symbols->given.count; i++) {
        image *given = symbols->given.at[i];
        if (!given->is_list && strcmp(base_name(given->path), base_name(path)) == 0)
            found = given;
    }
    return found;
}

/* *program is NULL if there is none. */
static bool find_module(perf_symbols *names, const char *path, image **program) {
    catalog *symbols = names->symbols;
    *program = given_module(symbols, path);
    if (*program || !symbols->sysroot || *path != '/')
        return true;
    names->name.count = 0;
    text_format(&names->name, "%s%s", symbols->sysroot, path);
    if (names->name.failed)
        return false;
    if (os_path_info(names->name.at).kind != OS_FILE_REGULAR)
        return true;
    if (!catalog_try_load(symbols, names->name.at, program))
        return false;
    if (!*program)
        return true;
    if (catalog_keep_archived(symbols, *program))
        return true;
    image_free(*program);
    return false;
}

/* Searches once for each path. */
static bool module_image(perf_symbols *names, span path, const image **program) {
    id entry = table_add(&names->modules, path.at, path.size);
    if (entry == NO_ID)
        return false;
    module_entry *module = table_value(&names->modules, entry);
    if (!module->is_searched) {
        if (!find_module(names, table_key(&names->modules, entry), &module->program))
            return false;
        module->is_searched = true;
    }
    *program = module->program;
    return true;
}

/* perf prints either the address in memory or the offset in the module's file. */
static uint64_t link_address(const image *program, uint64_t printed) {
    printed -= program->offset;
    for (size_t i = 0; i < program->sections.count; i++) {
        const section *part = &program->sections.at[i];
        if (!part->executable || !part->has_bytes || printed < part->file_offset)
            continue;
        uint64_t offset = printed - part->file_offset;
        if (offset < part->end - part->start)
            return part->start + offset;
    }
    return printed;
}

bool perf_symbols_rename(perf_symbols *names, perf_frame *step, bool is_kernel, bool is_return) {
    if (is_kernel && first_list(names->symbols))
        return rename_kernel_frame(names, step, is_return);
    if (step->name.size)
        return true;
    const image *program;
    if (!module_image(names, step->module, &program))
        return false;
    if (!program)
        return true;
    uint64_t address = link_address(program, step->address);
    const symbol *found = symbol_of_frame(program, address, is_return);
    if (!found)
        return true;
    if (!readable_name(found->name, &names->name))
        return false;
    step->name = text_span(&names->name);
    step->offset = address - found->start;
    return true;
}

/* The right list misses or renames some addresses too: those of modules and of generated code, and
 * functions with aliases. Another boot's list gets nearly all wrong. Half lies between the two. */
static bool is_most(uint64_t part, uint64_t whole) {
    return part * 2 > whole;
}

bool perf_symbols_check_list(const perf_symbols *names, const reader_input *input) {
    const char *file = input->file;
    const image *list = first_list(names->symbols);
    uint64_t addresses = table_count(&names->kernel_addresses);
    if (!list || !addresses)
        return true;
    bool is_wrong = is_most(names->unlisted, addresses);
    if (is_wrong && !input->options.force)
        return diag_fail(
            names->symbols->log, SCFW_WRONG_IMAGE,
            "%s does not match %s: %" PRIu64 " of %" PRIu64
            " distinct kernel addresses lie in none of its functions; copy /proc/kallsyms from the "
            "boot that was recorded, since the kernel moves at each boot (--force goes on)",
            list->path, file, names->unlisted, addresses);
    if (!is_wrong && !is_most(names->renamed, names->named))
        return true;
    doubt found = {.kind = is_wrong ? DOUBT_FORCED_ELF : DOUBT_DOUBTFUL_ELF,
                   .remedy = "check that it is from the boot that was recorded"};
    return doubts_add(input->doubts, found,
                      "%s may not match %s: of %" PRIu64
                      " distinct kernel addresses it lacks %" PRIu64 " and renames %" PRIu64,
                      list->path, file, addresses, names->unlisted, names->renamed);
}
