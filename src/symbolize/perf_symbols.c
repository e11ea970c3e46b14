#include "symbolize/perf_symbols.h"

#include "image/names.h"

#include <inttypes.h>
#include <sys/stat.h>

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

static bool rename_kernel_frame(perf_symbols *state, perf_frame *frame, bool is_return) {
    const symbol *found = NULL;
    for (size_t i = 0; !found && i < state->symbols->given.count; i++)
        if (state->symbols->given.at[i]->is_list)
            found = image_symbol_at(state->symbols->given.at[i], frame->address - is_return);
    id before = table_count(&state->kernel_addresses),
       entry = table_add(&state->kernel_addresses, &frame->address, sizeof frame->address);
    if (entry == before) {
        state->unlisted += !found;
        state->named += found && frame->name.size;
        state->renamed += found && frame->name.size && !span_is(frame->name, found->name);
    }
    if (found) {
        frame->name = span_of(found->name);
        frame->offset = frame->address - found->start;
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
    struct stat status;
    state->name.count = 0;
    text_format(&state->name, "%s%s", symbols->sysroot, path);
    if (state->name.failed || stat(state->name.at, &status) != 0 || !S_ISREG(status.st_mode))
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

bool perf_symbols_rename(void *context, perf_frame *frame, bool is_kernel, bool is_return) {
    perf_symbols *state = context;
    if (is_kernel && first_list(state->symbols))
        return rename_kernel_frame(state, frame, is_return);
    if (frame->name.size)
        return true;
    id entry = table_add(&state->modules, frame->module.at, frame->module.size);
    if (entry == NO_ID)
        return false;
    module_entry *module = table_value(&state->modules, entry);
    if (!module->is_searched &&
        !find_module(state, table_key(&state->modules, entry), &module->program))
        return false;
    module->is_searched = true;
    uint64_t address = module->program ? link_address(module->program, frame->address) : 0;
    const symbol *found =
        module->program ? image_symbol_at(module->program, address - is_return) : NULL;
    if (!found || !readable_name(found->name, &state->name))
        return !found;
    frame->name = text_span(&state->name);
    frame->offset = address - found->start;
    return true;
}

bool perf_symbols_judge(const perf_symbols *state, const char *file, bool force) {
    const image *list = first_list(state->symbols);
    uint64_t addresses = table_count(&state->kernel_addresses);
    if (!list || !addresses)
        return true;
    if (state->unlisted * 2 > addresses && !force)
        return diag_fail(
            state->symbols->log, SCFW_WRONG_IMAGE,
            "%s does not match %s: %" PRIu64 " of %" PRIu64
            " distinct kernel addresses lie in none of its functions; copy /proc/kallsyms from the "
            "boot that was recorded, since the kernel moves at each boot (--force goes on)",
            list->path, file, state->unlisted, addresses);
    if (state->unlisted * 2 > addresses || state->renamed * 2 > state->named)
        diag_warn(state->symbols->log,
                  "%s may not match %s: of %" PRIu64 " distinct kernel addresses it lacks %" PRIu64
                  " and renames %" PRIu64 "; check that it is from the boot that was recorded",
                  list->path, file, addresses, state->unlisted, state->renamed);
    return true;
}
