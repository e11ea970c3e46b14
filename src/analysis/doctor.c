#include "analysis/doctor.h"

#include "image/elf_file.h"
#include "image/routine.h"

/* Assembly and prebuilt libraries do not follow a build's flags, so there are exceptions either
 * way. The majority tells how the build's own code was compiled. */
enum { ENOUGH_PERCENT = 50 };

bool function_share_is_enough(function_share counted) {
    return 100 * counted.having > ENOUGH_PERCENT * counted.total;
}

static void count_function(function_share *counted, bool has_it) {
    counted->total++;
    if (has_it)
        counted->having++;
}

static bool count_functions(image *program, build_findings *found) {
    for (size_t i = 0; i < program->symbols.count; i++) {
        const symbol *function = &program->symbols.at[i];
        bool is_alias = image_symbol_at(program, function->start) != function;
        if (!function->sized || is_alias)
            continue;
        frame_rule rule;
        bool has_cfi = image_frame_rule(program, function->start, &rule);
        count_function(&found->with_cfi, has_cfi);

        const routine *code = routine_of(program, function);
        if (!code)
            return false;
        if (code->calls.count || code->calls_anywhere)
            count_function(&found->with_frame_pointer, code->sets_frame);
    }
    return true;
}

/* The dynamic symbols of a stripped file name too few of its functions. */
static bool has_symbols(const image *program) {
    bool has_table = elf_file_has_symbol_table(&program->file) ||
                     elf_file_has_symbol_table(&program->debug_file);
    return has_table && program->index.ranges.count > 0;
}

static frame_pointer_finding frame_pointers_of(const image *program) {
    if (program->rules->records_stack_words_only)
        return FRAME_POINTERS_NOT_NEEDED;
    return image_has_code(program) ? FRAME_POINTERS_COUNTED : FRAME_POINTERS_UNKNOWN;
}

static linked_sampler sampler_of(const image *program) {
    linked_sampler found = LINKS_NO_SAMPLER;
    for (size_t i = 0; i < program->symbols.count; i++) {
        span name = span_of(program->symbols.at[i].name);
        if (span_starts(name, "scfw_"))
            return LINKS_SCFW_SAMPLER;
        if (span_is(name, "perf_tracer") || span_is(name, "arch_perf_current_stack_trace"))
            found = LINKS_ZEPHYR_PERF;
    }
    return found;
}

bool examine_build(image *program, build_findings *found) {
    *found = (build_findings){.has_symbols = has_symbols(program),
                              .has_decoder = program->rules->decode != NULL,
                              .debug_info = image_debug_gap(program),
                              .sampler = sampler_of(program)};
    if (!count_functions(program, found))
        return false;
    /* Only reading the code shows whether a damaged file really has it. */
    found->has_code = image_has_code(program);
    found->frame_pointers = frame_pointers_of(program);
    return true;
}
