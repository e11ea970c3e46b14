/* What a build lacks for a good profile, and the flag or Kconfig line that adds it. */
#include "report/report.h"

#include "image/debug_info.h"
#include "image/elf_file.h"
#include "image/routine.h"

typedef struct {
    size_t functions, with_cfi, callers, with_frame;
} survey;

static bool take_survey(image *program, survey *found) {
    for (size_t i = 0; i < program->symbols.count; i++) {
        const symbol *each = &program->symbols.at[i];
        frame_rule rule;
        if (!each->sized || image_symbol_at(program, each->start) != each)
            continue;
        const routine *facts = routine_of(program, each);
        if (!facts)
            return false;
        bool calls = facts->calls.count || facts->calls_anywhere;
        found->functions++;
        found->with_cfi += image_frame_rule(program, each->start, &rule);
        found->callers += calls;
        found->with_frame += calls && facts->sets_frame;
    }
    return true;
}

static bool has_symbol(const image *program, const char *name) {
    for (size_t i = 0; i < program->symbols.count; i++)
        if (!strcmp(program->symbols.at[i].name, name))
            return true;
    return false;
}

static void put_finding(text *out, const char *state, const char *topic) {
    text_format(out, "  %-8s %s: ", state, topic);
}

static void put_verdict(text *out, bool is_present, const char *topic, const char *present,
                        const char *missing) {
    put_finding(out, is_present ? "ok" : "missing", topic);
    text_format(out, "%s\n", is_present ? present : missing);
}

static void put_share(text *out, const char *topic, size_t part, size_t whole, const char *what,
                      const char *fix) {
    bool is_enough = part * 2 > whole;
    put_finding(out, is_enough ? "ok" : "missing", topic);
    text_format(out, "%zu of %zu %s%s\n", part, whole, what, is_enough ? "" : fix);
}

#define FIX "\n           fix: "

static void put_debug_findings(text *out, image *program, const survey *found) {
    if (!can_read_debug_info()) {
        put_finding(out, "unknown", "debug information and CFI");
        text_put(out,
                 "this program was built without libdw" FIX "install libdw-dev and rebuild it\n");
        return;
    }
    put_verdict(
        out, image_has_debug_info(program), "debug information", "--inline and --lines will work",
        "--inline and --lines need it" FIX
        "compile with -g, and do not strip; if the linker compresses it, use zlib, not zstd");
    put_share(out, "CFI (call frame information)", found->with_cfi, found->functions,
              "functions can be unwound on the host",
              FIX "compile with -g, and keep .debug_frame in the linker script");
}

static void put_frame_pointer_finding(text *out, const image *program, const survey *found) {
    if (program->rules->has_thumb_bit) {
        put_finding(out, "ok", "frame pointers");
        text_put(out,
                 "not needed; on Cortex-M the sampler records stack words, and CFI unwinds them\n");
    } else if (!image_has_code(program)) {
        put_finding(out, "unknown", "frame pointers");
        text_put(out,
                 "cannot be told without code" FIX
                 "if stacks are short, set CONFIG_FRAME_POINTER=y (-fno-omit-frame-pointer)\n");
    } else {
        put_share(out, "frame pointers", found->with_frame, found->callers,
                  "calling functions set one up",
                  "; Zephyr's perf and walked stacks need them" FIX
                  "compile with -fno-omit-frame-pointer (Zephyr: CONFIG_FRAME_POINTER=y)");
    }
}

static bool has_own_sampler(const image *program) {
    for (size_t i = 0; i < program->symbols.count; i++)
        if (span_starts(span_of(program->symbols.at[i].name), "scfw_"))
            return true;
    return false;
}

static bool examine(text *out, image *program) {
    survey found = {0};
    if (!take_survey(program, &found))
        return false;
    bool has_table = elf_file_has_symbol_table(&program->file) ||
                     elf_file_has_symbol_table(&program->debug_file);
    bool is_ours = has_own_sampler(program),
         is_zephyrs = has_symbol(program, "perf_tracer") ||
                      has_symbol(program, "arch_perf_current_stack_trace");
    text_put_printable(out, program->path);
    text_format(out, ": %s, %d-bit, %s-endian\n", program->rules->name, program->wide ? 64 : 32,
                program->big_endian ? "big" : "little");

    put_verdict(out, has_table && program->index.ranges.count, "symbols", "functions can be named",
                "the file was stripped" FIX
                "use the ELF from the build (Zephyr: build/zephyr/zephyr.elf), linked without -s");
    put_verdict(out, image_has_code(program), "code", "a dump can be checked against this file",
                "no code that this program can decode, so a wrong ELF would go unnoticed" FIX
                "use the full ELF, not a debug-only copy");
    put_debug_findings(out, program, &found);
    put_frame_pointer_finding(out, program, &found);
    put_verdict(out, is_ours || is_zephyrs, "sampler",
                is_ours ? "the scfw sampler is linked in" : "Zephyr's perf is linked in",
                "nothing records samples" FIX
                "Zephyr: add this project as a module and set CONFIG_SCFW=y, or set "
                "CONFIG_PROFILING=y and CONFIG_PROFILING_PERF=y; elsewhere: link target/");
    return true;
}

bool write_doctor(const report *job) {
    for (size_t i = 0; i < job->images->count; i++)
        if (!examine(job->out, job->images->at[i]))
            return false;
    return true;
}
