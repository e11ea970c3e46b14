/* What the sampler takes: memory, by the sizes of its symbols, and time. */
#include "analysis/doctor/setup.h"

enum {
    /* The mean instructions for a sample in docs/measurements.md, rounded. For sparse stacks they
     * run from a shallow stack to one of 1,700 bytes. Cortex-M scans where others walk. */
    WALKED_INSTRUCTIONS = 800,
    FEWEST_SPARSE_INSTRUCTIONS = 1600,
    MOST_SPARSE_INSTRUCTIONS = 7500,
    FEWEST_SCANNED_INSTRUCTIONS = 1300,
    MOST_SCANNED_INSTRUCTIONS = 1800,
    /* In millions a second: about a small Cortex-M4, and easy to scale from. */
    ASSUMED_CPU_SPEED = 50,
};

/* Our global names all contain this, and so do those that Zephyr derives from them. */
static bool has_our_name(const linked_symbol *entry) {
    return strstr(entry->name, "scfw") != NULL;
}

static bool belongs_by_name(const sampler_setup *setup, const linked_symbol *entry) {
    return setup->sampler == SAMPLER_ZEPHYR_PERF ? is_perf_function(entry->name)
                                                 : has_our_name(entry);
}

/* Marks the files of the static functions from `first` up to `end`. */
static void mark_units(const linked_symbol *first, const linked_symbol *end, bool *is_ours) {
    for (const linked_symbol *entry = first; entry < end; entry++)
        if (entry->kind == LINKED_FUNCTION && entry->unit != NO_ID)
            is_ours[entry->unit] = true;
}

/* A static symbol's name does not tell whose it is, and nor does its file's, such as timer.c. But a
 * linker keeps a file's functions together. So a file is the sampler's if it has a static function
 * between two of the sampler's functions, with no global one among them but the
 * wrappers that it has around the kernel's. */
static void find_our_units(const sampler_setup *setup, bool *is_ours) {
    const linked_symbol *last_of_ours = NULL;
    for (size_t i = 0; i < setup->symbols.count; i++) {
        const linked_symbol *entry = &setup->symbols.at[i];
        if (entry->kind != LINKED_FUNCTION)
            continue;
        if (belongs_by_name(setup, entry)) {
            mark_units(last_of_ours ? last_of_ours : entry, entry + 1, is_ours);
            last_of_ours = entry;
        } else if (!entry->is_local && !span_starts(span_of(entry->name), "__wrap_")) {
            last_of_ours = NULL;
        }
    }
}

static size_t unit_limit(const linked_symbol_list *symbols) {
    size_t limit = 1;
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->at[i].unit != NO_ID)
            limit = MAX(limit, (size_t)symbols->at[i].unit + 1);
    return limit;
}

typedef struct {
    unsigned long long flash, ram;
} memory_use;

static memory_use add_up(const sampler_setup *setup, const bool *is_ours) {
    memory_use use = {0};
    for (size_t i = 0; i < setup->symbols.count; i++) {
        const linked_symbol *entry = &setup->symbols.at[i];
        bool is_in_our_unit = entry->unit != NO_ID && is_ours[entry->unit];
        if (!is_in_our_unit && !belongs_by_name(setup, entry))
            continue;
        if (entry->is_loaded)
            use.flash += entry->size;
        if (entry->is_in_ram)
            use.ram += entry->size;
    }
    return use;
}

static void check_memory(const sampler_setup *setup, finding_list *found) {
    bool *is_ours = calloc(unit_limit(&setup->symbols), sizeof *is_ours);
    if (!is_ours) {
        found->failed = true;
        return;
    }
    find_our_units(setup, is_ours);
    memory_use use = add_up(setup, is_ours);
    free(is_ours);
    if (!use.flash)
        return;
    start_finding(found, SETUP_NOTE, "memory",
                  "the sampler's own symbols take %llu bytes of flash and %llu of RAM", use.flash,
                  use.ram);
    if (setup->sampler == SAMPLER_PORTABLE)
        add_detail(found, ", without the buffer that the firmware gives it");
    if (setup->sampler == SAMPLER_MODULE && has_option(setup, "SHELL"))
        add_fix(found, "the shell comes on top; if only the sampler needs it, CONFIG_SHELL=n");
}

static void add_share_of_cpu(finding_list *found, int instructions) {
    int a_permille = ASSUMED_CPU_SPEED * 1000;
    int permille = (instructions * USUAL_SAMPLING_HZ + a_permille / 2) / a_permille;
    add_detail(found, "%d.%d%%", permille / 10, permille % 10);
}

static void check_time(const sampler_setup *setup, finding_list *found) {
    int fewest = WALKED_INSTRUCTIONS;
    int most = WALKED_INSTRUCTIONS;
    if (records_sparse_stacks(setup)) {
        fewest = FEWEST_SPARSE_INSTRUCTIONS;
        most = MOST_SPARSE_INSTRUCTIONS;
    } else if (setup->program->rules->records_stack_words_only) {
        fewest = FEWEST_SCANNED_INSTRUCTIONS;
        most = MOST_SCANNED_INSTRUCTIONS;
    }
    start_finding(found, SETUP_NOTE, "time", "on our test firmware a sample takes about ");
    if (fewest < most)
        add_detail(found, "%d to ", fewest);
    add_detail(found, "%d instructions; at %d Hz, on a CPU that runs %d million a second, up to ",
               most, USUAL_SAMPLING_HZ, ASSUMED_CPU_SPEED);
    add_share_of_cpu(found, most);
    add_detail(found, " without the printing");
}

void check_cost(const sampler_setup *setup, finding_list *found) {
    check_memory(setup, found);
    /* We have not measured perf. */
    if (setup->sampler != SAMPLER_ZEPHYR_PERF)
        check_time(setup, found);
}
