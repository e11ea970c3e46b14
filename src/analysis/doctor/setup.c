#include "analysis/doctor/setup.h"

/* Zephyr's files have some hundred kilobytes. One that is far larger is something else. */
enum { BUILD_FILE_LIMIT = 4 << 20 };
/* A page, which a small stack can afford. */
enum { READ_BLOCK_SIZE = 4096 };

static bool read_whole_file(const char *path, text *contents) {
    os_file_info info = os_path_info(path);
    if (info.kind != OS_FILE_REGULAR || info.size > BUILD_FILE_LIMIT)
        return true;
    os_file file = {0};
    if (!os_open_for_reading(&file, path))
        return true;
    char block[READ_BLOCK_SIZE];
    size_t size;
    while (os_read(file, block, sizeof block, &size) && size)
        text_append(contents, block, size);
    os_close(&file);
    return !contents->failed;
}

/* A file that is absent or unreadable counts as empty. */
static bool read_beside_elf(const image *program, const char *name, text *contents) {
    text path = {0};
    text_append(&path, program->path, (size_t)(base_name(program->path) - program->path));
    text_put(&path, name);
    bool ok = !path.failed && read_whole_file(text_string(&path), contents);
    free(path.at);
    return ok;
}

/* The ELF's own options cannot be out of date, so they come first. */
static bool read_zephyr_build(sampler_setup *setup) {
    if (!kconfig_from_symbols(&setup->options, &setup->symbols))
        return false;
    /* Beside any other ELF, a .config may be another project's. */
    bool is_zephyr = setup->options.count || !strcmp(base_name(setup->program->path), "zephyr.elf");
    if (!is_zephyr)
        return true;
    if (!read_beside_elf(setup->program, "zephyr.dts", &setup->dts_file))
        return false;
    if (!devicetree_read(&setup->tree, setup->dts_file.at, setup->dts_file.count))
        return false;
    if (setup->options.count)
        return true;
    if (!read_beside_elf(setup->program, ".config", &setup->config_file))
        return false;
    return kconfig_from_text(&setup->options, text_span(&setup->config_file));
}

static bool has_function_of_ours(const image *program) {
    for (size_t i = 0; i < program->symbols.count; i++)
        if (span_starts(span_of(program->symbols.at[i].name), "scfw_"))
            return true;
    return false;
}

bool is_perf_function(const char *name) {
    return !strcmp(name, "perf_tracer") || !strcmp(name, "arch_perf_current_stack_trace");
}

static bool has_perf(const image *program) {
    for (size_t i = 0; i < program->symbols.count; i++)
        if (is_perf_function(program->symbols.at[i].name))
            return true;
    return false;
}

/* The first module had none of these, and each later build has one at least. */
static bool has_later_module(const sampler_setup *setup) {
    return has_symbol(setup, "scfw_zephyr_console") || has_option(setup, "SCFW_REAL_TIME") ||
           has_option(setup, "SCFW_SPARE_TIMER") || has_option(setup, "SCFW_TICK");
}

/* Where there are two, `record` takes ours. */
static sampler_kind sampler_of(const sampler_setup *setup) {
    if (has_function_of_ours(setup->program)) {
        if (!has_option(setup, "SCFW"))
            return SAMPLER_PORTABLE;
        return has_later_module(setup) ? SAMPLER_MODULE : SAMPLER_FIRST_MODULE;
    }
    return has_perf(setup->program) ? SAMPLER_ZEPHYR_PERF : SAMPLER_NONE;
}

bool setup_read(sampler_setup *setup, const image *program) {
    *setup = (sampler_setup){.program = program};
    if (!read_linked_symbols(program, &setup->symbols))
        return false;
    if (!read_zephyr_build(setup))
        return false;
    setup->sampler = sampler_of(setup);
    return true;
}

bool records_sparse_stacks(const sampler_setup *setup) {
    if (setup->sampler == SAMPLER_PORTABLE)
        return has_symbol(setup, "scfw_sparse_stacks");
    return has_option(setup, "SCFW") && !has_option(setup, "ARM64");
}

void setup_free(sampler_setup *setup) {
    free(setup->symbols.at);
    free(setup->options.at);
    devicetree_free(&setup->tree);
    free(setup->config_file.at);
    free(setup->dts_file.at);
}
