#include "analysis/doctor.h"

#include "analysis/doctor/setup.h"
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

static frame_pointer_finding frame_pointers_of(const sampler_setup *setup,
                                               const build_findings *found) {
    if (setup->program->rules->records_stack_words_only)
        return FRAME_POINTERS_NOT_NEEDED;
    if (!found->has_code)
        return FRAME_POINTERS_UNKNOWN;
    bool can_do_without = records_sparse_stacks(setup) && function_share_is_enough(found->with_cfi);
    if (can_do_without && !function_share_is_enough(found->with_frame_pointer))
        return FRAME_POINTERS_OPTIONAL;
    return FRAME_POINTERS_COUNTED;
}

static linked_sampler linked_sampler_of(const sampler_setup *setup) {
    if (setup->sampler == SAMPLER_NONE)
        return LINKS_NO_SAMPLER;
    return setup->sampler == SAMPLER_ZEPHYR_PERF ? LINKS_ZEPHYR_PERF : LINKS_SCFW_SAMPLER;
}

static void check_setup(const sampler_setup *setup, finding_list *found) {
    if (setup->sampler == SAMPLER_NONE)
        return;
    check_timer(setup, found);
    /* These would take the options that are not known for ones that are off. */
    if (setup->sampler == SAMPLER_PORTABLE || setup->options.count) {
        check_threads(setup, found);
        check_output(setup, found);
    }
    check_code_ranges(setup, found);
    check_cost(setup, found);
}

static bool examine_sampler(const image *program, build_findings *found) {
    sampler_setup setup;
    bool is_read = setup_read(&setup, program);
    if (is_read) {
        found->sampler = linked_sampler_of(&setup);
        found->frame_pointers = frame_pointers_of(&setup, found);
        found->only_walks = has_option(&setup, "SCFW") && !records_sparse_stacks(&setup) &&
                            function_share_is_enough(found->with_frame_pointer);
        check_setup(&setup, &found->setup);
    }
    setup_free(&setup);
    return is_read && !found->setup.failed;
}

bool examine_build(image *program, build_findings *found) {
    *found = (build_findings){.has_symbols = has_symbols(program),
                              .has_decoder = program->rules->decode != NULL,
                              .debug_info = image_debug_gap(program)};
    if (!count_functions(program, found))
        return false;
    /* Only reading the code shows whether a damaged file really has it. */
    found->has_code = image_has_code(program);
    return examine_sampler(program, found);
}
