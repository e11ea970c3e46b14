#include "resolve/resolver.h"

#include "image/debug_info.h"
#include "resolve/selection.h"
#include "resolve/splice.h"

#include <inttypes.h>

enum { LISTED_DUMPS = 20, REPEATED_WARNINGS = 3 };

static bool has_code(const image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        if (image_has_code(images->at[i]))
            return true;
    return false;
}

static bool begin_dump(void *self, const dump_info *dump) {
    resolver *state = self;
    evidence_clear(&state->dump.facts);
    memset(&state->dump, 0, sizeof state->dump);
    state->dump.samples_before = state->model->total.count;
    state->stacks.dump_serial++;
    (void)dump;
    return true;
}

static bool is_same_list(const image_list *a, const image_list *b) {
    return a->count == b->count && (!a->count || !memcmp(a->at, b->at, a->count * sizeof(image *)));
}

static bool adopt_images(resolver *state, const dump_info *dump) {
    const catalog *symbols = state->symbols;
    if (is_same_list(&state->images, &state->previous_images))
        return true;
    stack_cache_forget(&state->stacks);
    state->previous_images.count = 0;
    for (size_t i = 0; i < state->images.count; i++) {
        image *program = state->images.at[i];
        if (!VEC_PUSH(&state->previous_images, program))
            return false;
        for (size_t j = 0; j < symbols->archived.count; j++)
            if (symbols->archived.at[j] == program)
                diag_warn(symbols->log, "%s: dump %" PRIu64 " is resolved with %s, which fits it",
                          dump->file, dump->number, program->path);
    }
    state->met_unchecked_image |= !has_code(&state->images);
    return namer_list_images(&state->stacks.names);
}

static bool choose_images(resolver *state, const dump_info *dump, sample_batch batch) {
    state->dump.has_images = true;
    if (selection_needs_evidence(state->symbols) &&
        !select_by_evidence(state->symbols, dump, batch, &state->stacks.frames, &state->images))
        return false;
    return adopt_images(state, dump);
}

static match judge_dump(const resolver *state) {
    const evidence *facts = &state->dump.facts;
    return holds_almost_nothing(facts) && has_code(&state->images) ? MATCH_WRONG
                                                                   : judge_code(facts);
}

static bool refuses_mismatch(const resolver *state) {
    return !state->options.force && !state->options.compat;
}

static bool weigh(resolver *state, sample_batch batch) {
    state->stacks.met_new_flaw = false;
    return evidence_add_batch(&state->dump.facts, &state->images, batch, &state->stacks.frames);
}

static bool take_batch(void *self, const dump_info *dump, sample_batch batch) {
    resolver *state = self;
    if (catalog_is_empty(state->symbols))
        return true;
    if (!state->dump.has_images && !choose_images(state, dump, batch))
        return false;
    sample_batch whole = batch;
    bool is_suspect = *batch.words & SAMPLE_SUSPECT && has_code(&state->images);
    /* A streamed output cannot take back what it has printed, so there the verdict comes first. */
    bool weighs_first = is_suspect || state->model->observer;
    if (weighs_first && !weigh(state, batch))
        return false;
    if (weighs_first && refuses_mismatch(state) &&
        (judge_dump(state) == MATCH_WRONG || state->file.refused))
        return true;
    if (state->options.strict && dump->damaged)
        return true;
    if (is_suspect && judge_dump(state) != MATCH_WRONG) {
        if (!drop_splices(&state->images, batch, &state->stacks.frames, &state->kept,
                          &state->dump.spliced))
            return false;
        whole = (sample_batch){state->kept.at, state->kept.count};
    }
    return stack_cache_count(&state->stacks, whole) &&
           (weighs_first || !state->stacks.met_new_flaw || weigh(state, batch));
}

static void describe_mismatch(const resolver *state, const dump_info *dump, const char *verb,
                              text *out) {
    for (size_t i = 0; i < state->images.count; i++)
        text_format(out, "%s%s", i ? " with " : "", state->images.at[i]->path);
    text_format(out, " %s match dump %" PRIu64 " of %s: ", verb, dump->number, dump->file);
    describe_evidence(&state->dump.facts, out);
}

static bool pass_verdict(resolver *state, const dump_info *dump) {
    match verdict = judge_dump(state);
    if (verdict == MATCH_WRONG && refuses_mismatch(state)) {
        if (!state->file.refused++)
            describe_mismatch(state, dump, "does not", &state->file.refusal);
        return !state->file.refusal.failed;
    }
    if (state->dump.has_images && state->file.fitting_count++ < LISTED_DUMPS)
        text_format(&state->file.fitting, "%s%" PRIu64, state->file.fitting.count ? ", " : "",
                    dump->number);
    if (verdict == MATCH_GOOD)
        return true;
    text message = {0};
    describe_mismatch(state, dump, verdict == MATCH_WRONG ? "does not" : "may not", &message);
    diag_warn(state->symbols->log,
              "%s; names may be wrong, so check that this is the build that was flashed",
              text_string(&message));
    free(message.at);
    return !message.failed;
}

static void report_condition(resolver *state, const dump_info *dump, uint64_t samples) {
    diag *log = state->symbols->log;
    capture_health *health = &state->model->health;
    if (state->dump.spliced)
        diag_warn(log,
                  "%s: dropped %" PRIu64 " spliced sample%s from dump %" PRIu64
                  ", whose calls cannot follow one another",
                  dump->file, state->dump.spliced, plural(state->dump.spliced), dump->number);
    if (dump->overflowed && health->overflowed_dumps++ < REPEATED_WARNINGS)
        diag_warn(log,
                  "%s: the target's buffer overflowed, so dump %" PRIu64
                  " covers only part of the recording; raise CONFIG_PROFILING_PERF_BUFFER_SIZE or "
                  "the sampler's buffer, or lower the rate or the duration",
                  dump->file, dump->number);
    if (!samples && !dump->damaged && !state->dump.has_images)
        diag_warn(log,
                  "%s: dump %" PRIu64 " is empty; run \"perf record\" and wait for \"Perf done!\" "
                  "first, and note that printing erases the buffer",
                  dump->file, dump->number);
}

static bool end_dump(void *self, const dump_info *dump) {
    resolver *state = self;
    capture_health *health = &state->model->health;
    if (catalog_is_empty(state->symbols))
        return true;
    report_condition(state, dump, state->model->total.count - state->dump.samples_before);
    health->dumps++;
    health->may_alias = true;
    health->lost_samples += dump->lost_samples + state->dump.spliced;
    state->met_damage |= dump->damaged;
    return pass_verdict(state, dump);
}

static bool is_code(void *self, uint64_t address) {
    const resolver *state = self;
    return !state->images.count ? address >> 32 == 0
                                : locate(&state->images, address, false).program != NULL;
}

static uint64_t lowest_function(const image_list *images) {
    uint64_t lowest = images->count ? UINT64_MAX : 0;
    for (size_t i = 0; i < images->count; i++) {
        const image *program = images->at[i];
        for (size_t j = 0; j < program->symbols.count; j++)
            if (program->symbols.at[j].kind <= SYMBOL_LABEL)
                lowest = MIN(lowest, program->symbols.at[j].start + program->offset);
    }
    return lowest;
}

bool resolver_init(resolver *state, catalog *symbols, profile *model, resolve_options options) {
    *state = (resolver){.sink = {state, begin_dump, take_batch, end_dump, is_code, 0},
                        .options = options,
                        .symbols = symbols,
                        .model = model};
    if (!stack_cache_init(&state->stacks, namer_new(model, &state->images, options.detail),
                          options.compat) ||
        !select_given(symbols, &state->images))
        return false;
    state->sink.lowest_code = lowest_function(&state->images);
    return selection_needs_evidence(symbols) || namer_list_images(&state->stacks.names);
}

bool resolver_end_file(resolver *state, const char *file) {
    text *refusal = &state->file.refusal;
    uint64_t others = state->file.refused - 1, fitting = state->file.fitting_count;
    if (!state->file.refused) {
        state->file.fitting.count = 0;
        state->file.fitting_count = 0;
        return true;
    }
    if (others)
        text_format(refusal, "; nor %" PRIu64 " more dump%s of %s", others, plural(others), file);
    if (fitting)
        text_format(refusal, "; dump%s %s%s fit%s, so choose with --dump %" PRIu64, plural(fitting),
                    text_string(&state->file.fitting), fitting > LISTED_DUMPS ? " and more" : "",
                    fitting == 1 ? "s" : "",
                    (uint64_t)strtoull(text_string(&state->file.fitting), NULL, 10));
    return !refusal->failed &&
           diag_fail(state->symbols->log, SCFW_WRONG_IMAGE,
                     "%s; give the ELF of the build that was flashed, or flash this one and record "
                     "again (--force goes on with wrong names)",
                     refusal->at);
}

void resolver_free(resolver *state) {
    stack_cache_free(&state->stacks);
    evidence_clear(&state->dump.facts);
    free(state->images.at);
    free(state->previous_images.at);
    free(state->kept.at);
    free(state->file.refusal.at);
    free(state->file.fitting.at);
}
