/* The report of `annotate`: a part for each function, and warnings of what it had to do without. */
#include "report/annotate/tables.h"

#include "image/debug_info.h"

#include <inttypes.h>

/* Without --function and --limit: the report of so many is a few screens long. */
enum { USUAL_FUNCTION_COUNT = 5 };

static bool require_functions(const report *job, const annotation *counted) {
    if (counted->functions.count || !job->shown->total.count)
        return true;
    if (!table_count(&counted->images))
        return diag_fail(job->log, SCFW_BAD_USAGE,
                         "no sample has an address in a function, which annotate needs; give a "
                         "capture with its ELF, or a profile that was saved from those");
    if (!job->tables->functions.count)
        return true;
    return diag_fail(job->log, SCFW_BAD_USAGE,
                     "--function \"%s\" matches no sampled function; top --inline lists them",
                     job->tables->functions.at[0]->source);
}

/* Not so the modules of perf text. */
static bool is_firmware(const profile *model, id name) {
    for (id i = 0; i < table_count(&model->firmwares); i++) {
        const firmware *listed = table_key(&model->firmwares, i);
        if (listed->name == name)
            return true;
    }
    return false;
}

static bool fits_no_elf(const profile *model, const annotation *counted) {
    bool has_firmware = false;
    for (id i = 0; i < table_count(&counted->images); i++) {
        if (annotated_image(counted, i))
            return false;
        const id *name = table_key(&counted->images, i);
        has_firmware |= is_firmware(model, *name);
    }
    return has_firmware;
}

/* A capture has been checked already. A saved profile has not, as no other report uses its ELF. */
static bool require_right_elf(const report *job, const annotation *counted) {
    if (job->is_forced || !fits_no_elf(job->model, counted))
        return true;
    for (size_t i = 0; i < job->images->count; i++) {
        if (job->images->at[i]->is_list)
            continue;
        return diag_fail(job->log, SCFW_WRONG_IMAGE,
                         "%s is not the build that the profile was saved from; give that build's "
                         "ELF, or none, which leaves out the disassembly",
                         job->images->at[i]->path);
    }
    return true;
}

static void warn_of_image(diag *log, const char *name, image *program) {
    if (!program) {
        diag_warn(log,
                  "there is no ELF for %s, so its instructions are only addresses, and nothing "
                  "shows whether its sources have changed; add the ELF of that build",
                  name);
        return;
    }
    debug_gap gap = image_debug_gap(program);
    if (gap == DEBUG_INFO_WHOLE)
        return;
    debug_gap_words words = words_for_debug_gap(gap);
    diag_warn(log, "%s %s, so annotate lacks %s; %s", program->path, words.cause,
              gap == DEBUG_INFO_SPLIT_MISSING ? "inlined calls" : "its lines", words.remedy);
}

static bool shows_image(const annotation *counted, id name) {
    for (size_t i = 0; i < counted->functions.count; i++) {
        const counted_instruction *first = table_value(&counted->functions.at[i].instructions, 0);
        if (function_at(counted->names.model, first->key.function)->image == name)
            return true;
    }
    return false;
}

static void warn_of_images(const report *job, const annotation *counted) {
    for (id i = 0; i < table_count(&counted->images); i++) {
        const id *name = table_key(&counted->images, i);
        if (shows_image(counted, *name))
            warn_of_image(job->log, string_at(job->model, *name), annotated_image(counted, i));
    }
}

static bool put_function(const report *job, const annotation *counted,
                         const annotated_function *shown) {
    const code_samples *samples = &shown->samples;
    text_format(job->out, "\n== %s: %" PRIu64 " self (%.1f%%), %" PRIu64 " in calls (%.1f%%)\n",
                shown->name, samples->self.count, percent_of_shown(job, samples->self),
                samples->calls.count, percent_of_shown(job, samples->calls));
    if (shown->masked)
        text_format(job->out,
                    "Under calls, %" PRIu64 " fell due while interrupts were masked. They stand "
                    "where they could be taken, after the masked code.\n",
                    shown->masked);
    if (!put_line_table(job, counted, shown))
        return false;
    return put_instruction_tables(job, counted, shown);
}

static bool put_report(const report *job, const annotation *counted) {
    if (!require_functions(job, counted) || !require_right_elf(job, counted))
        return false;
    warn_of_images(job, counted);
    uint64_t samples = job->shown->total.count;
    text_format(job->out,
                "%" PRIu64 " sample%s. Shares are of their time, for self and calls together. "
                "Rows with > are code that was inlined at the row above.\n",
                samples, plural(samples));
    for (size_t i = 0; i < counted->functions.count && !job->out->failed; i++)
        if (!put_function(job, counted, &counted->functions.at[i]))
            return false;
    if (counted->functions_left_out)
        text_format(job->out, "\n... and %zu more function%s; see --function and --limit\n",
                    counted->functions_left_out, plural(counted->functions_left_out));
    warn_of_source_files(job->sources);
    return true;
}

bool write_annotation(const report *job) {
    annotation_request request = {.shown = job->shown,
                                  .symbols = job->sources->symbols,
                                  .wanted = &job->tables->functions,
                                  .limit = job->tables->limit};
    if (!request.limit && !request.wanted->count)
        request.limit = USUAL_FUNCTION_COUNT;
    annotation counted;
    bool ok = annotate(&counted, &request);
    if (ok)
        ok = put_report(job, &counted);
    annotation_free(&counted);
    return ok;
}
