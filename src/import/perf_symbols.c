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

void perf_symbols_free(perf_symbols *state) {
    table_clear(&state->modules);
    table_clear(&state->kernel_addresses);
    free(state->name.at);
}

static const image *first_list(const catalog *symbols) {
    for (size_t i = 0; i < symbols->given.count; i++)
        if (symbols->given.at[i]->is_list)
            return symbols->given.at[i];
    return NULL;
}

static bool rename_kernel_frame(perf_symbols *state, perf_frame *step, bool is_return) {
    const symbol *found = NULL;
    for (size_t i = 0; !found && i < state->symbols->given.count; i++)
        if (state->symbols->given.at[i]->is_list)
            found = image_symbol_at(state->symbols->given.at[i], step->address - is_return);
    id before = table_count(&state->kernel_addresses),
       entry = table_add(&state->kernel_addresses, &step->address, sizeof step->address);
    if (entry == before) {
        state->unlisted += !found;
        state->named += found && step->name.size;
        state->renamed += found && step->name.size && !span_is(step->name, found->name);
    }
    if (found) {
        step->name = span_of(found->name);
        step->offset = step->address - found->start;
    }
    return entry != NO_ID;
}

static bool find_module(perf_symbols *state, const char *path, image **program) {
    catalog *symbols = state->symbols;
    for (size_t i = 0; i < symbols->given.count; i++)
        if (!symbols->given.at[i]->is_list &&
            !strcmp(base_name(symbols->given.at[i]->path), base_name(path)))
            *program = symbols->given.at[i];
    if (*program || !symbols->sysroot || *path != '/')
        return true;
    state->name.count = 0;
    text_format(&state->name, "%s%s", symbols->sysroot, path);
    if (state->name.failed || os_path_info(state->name.at).kind != OS_FILE_REGULAR)
        return !state->name.failed;
    if (!catalog_try_load(symbols, state->name.at, program))
        return false;
    if (!*program || catalog_keep_archived(symbols, *program))
        return true;
    image_free(*program);
    return false;
}

/* perf prints either the address in memory or the offset in the module's file. */
static uint64_t link_address(const image *program, uint64_t printed) {
    printed -= program->offset;
    for (size_t i = 0; i < program->sections.count; i++) {
        const section *part = &program->sections.at[i];
        if (part->executable && part->has_bytes &&
            printed - part->file_offset < part->end - part->start)
            return printed - part->file_offset + part->start;
    }
    return printed;
}

bool perf_symbols_rename(perf_symbols *state, perf_frame *step, bool is_kernel, bool is_return) {
    if (is_kernel && first_list(state->symbols))
        return rename_kernel_frame(state, step, is_return);
    if (step->name.size)
        return true;
    id entry = table_add(&state->modules, step->module.at, step->module.size);
    if (entry == NO_ID)
        return false;
    module_entry *module = table_value(&state->modules, entry);
    if (!module->is_searched &&
        !find_module(state, table_key(&state->modules, entry), &module->program))
        return false;
    module->is_searched = true;
    uint64_t address = module->program ? link_address(module->program, step->address) : 0;
    const symbol *found =
        module->program ? image_symbol_at(module->program, address - is_return) : NULL;
    if (!found || !readable_name(found->name, &state->name))
        return !found;
    step->name = text_span(&state->name);
    step->offset = address - found->start;
    return true;
}

bool perf_symbols_judge(const perf_symbols *state, const reader_input *input) {
    const char *file = input->file;
    const image *list = first_list(state->symbols);
    uint64_t addresses = table_count(&state->kernel_addresses);
    if (!list || !addresses)
        return true;
    if (state->unlisted * 2 > addresses && !input->options.force)
        return diag_fail(
            state->symbols->log, SCFW_WRONG_IMAGE,
            "%s does not match %s: %" PRIu64 " of %" PRIu64
            " distinct kernel addresses lie in none of its functions; copy /proc/kallsyms from the "
            "boot that was recorded, since the kernel moves at each boot (--force goes on)",
            list->path, file, state->unlisted, addresses);
    bool is_forced = state->unlisted * 2 > addresses;
    if (!is_forced && state->renamed * 2 <= state->named)
        return true;
    doubt found = {.kind = is_forced ? DOUBT_FORCED_ELF : DOUBT_DOUBTFUL_ELF,
                   .remedy = "check that it is from the boot that was recorded"};
    return doubts_add(input->doubts, found,
                      "%s may not match %s: of %" PRIu64
                      " distinct kernel addresses it lacks %" PRIu64 " and renames %" PRIu64,
                      list->path, file, addresses, state->unlisted, state->renamed);
}
