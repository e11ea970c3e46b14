#include "symbolize/resolver.h"

#include "match/selection.h"
#include "match/splice.h"

#include <inttypes.h>

enum { REPEATED_WARNINGS = 3 };

/* A thread whose name was lost, or that has none, still has its number. */
static bool name_threads(resolver *state, const recording *facts) {
    id_list *threads = &state->stacks.threads;
    threads->count = 0;
    for (size_t number = 0; facts && number <= facts->highest_thread; number++) {
        char numbered[32];
        const char *name =
            number < facts->thread_names.count ? facts->thread_names.at[number] : NULL;
        id thread;

        snprintf(numbered, sizeof numbered, "thread-%zu", number);
        if (!profile_optional_string(state->model,
                                     !number         ? NULL
                                     : name && *name ? name
                                                     : numbered,
                                     &thread) ||
            !VEC_PUSH(threads, thread))
            return false;
    }
    uint32_t cpu = facts ? (uint32_t)facts->numbers[FIELD_CPU] : 0;
    if (cpu != state->stacks.cpu)
        stack_cache_forget(&state->stacks);
    state->stacks.cpu = cpu;
    return true;
}

static bool begin_dump(void *self, const dump_info *dump) {
    resolver *state = self;
    (void)dump;
    judge_begin_dump(&state->court);
    state->samples_before = state->model->total.count;
    state->spliced = 0;
    state->has_samples = false;
    state->stacks.dump_serial++;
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
    unwinder_forget(&state->unwinding);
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
    return namer_list_images(&state->stacks.names);
}

/* A sparse sample's evidence is its stack words, since unwinding keeps only those that fit. */
static bool as_evidence(resolver *state, const dump_info *dump, sample_batch *batch) {
    if (!dump->recording)
        return true;
    bool ok = scan_batch(*batch, &state->rewritten);
    *batch = (sample_batch){state->rewritten.at, state->rewritten.count};
    return ok;
}

static bool choose_images(resolver *state, const dump_info *dump, sample_batch batch) {
    state->has_samples = true;
    if (selection_needs_evidence(state->symbols) &&
        !(as_evidence(state, dump, &batch) &&
          select_by_evidence(state->symbols, dump, batch, &state->stacks.frames, &state->images)))
        return false;
    judge_identity(&state->court, dump);
    state->met_unchecked_image |=
        state->court.sameness == IDENTITY_UNTESTED && !images_have_code(&state->images);
    char checksum[9] = "";
    if (dump->recording && state->court.sameness == IDENTITY_SAME)
        describe_checksum(dump->recording, checksum);
    return adopt_images(state, dump) &&
           (!*checksum || namer_note_checksum(&state->stacks.names, checksum));
}

static bool weigh(resolver *state, const dump_info *dump, sample_batch batch) {
    identity sameness = state->court.sameness;
    state->stacks.met_new_flaw = false;
    return sameness == IDENTITY_SAME || sameness == IDENTITY_DIFFERENT ||
           (as_evidence(state, dump, &batch) &&
            evidence_add_batch(&state->court.facts, &state->images, batch, &state->stacks.frames));
}

static bool take_batch(void *self, const dump_info *dump, sample_batch batch) {
    resolver *state = self;
    if (catalog_is_empty(state->symbols))
        return true;
    if ((!state->has_samples && !choose_images(state, dump, batch)) ||
        !name_threads(state, dump->recording))
        return false;
    bool is_suspect = *batch.words & SAMPLE_SUSPECT && images_have_code(&state->images);
    /* A streamed output cannot take back what it has printed, so there the verdict comes first.
     * Otherwise the evidence is weighed only once a sample has shown a flaw. */
    bool weighs_first = is_suspect || dump->recording || state->model->observer;
    if (weighs_first && !weigh(state, dump, batch))
        return false;
    bool is_wrong = weighs_first && judge_match(&state->court) == MATCH_WRONG;
    if ((state->court.refuses && weighs_first && (is_wrong || state->court.refused)) ||
        (state->options.strict && dump->damaged))
        return true;

    sample_batch counted = batch;
    if (dump->recording || (is_suspect && !is_wrong)) {
        if (!(dump->recording ? unwind_batch(&state->unwinding, batch, &state->rewritten)
                              : drop_splices(&state->images, batch, &state->stacks.frames,
                                             &state->rewritten, &state->spliced)))
            return false;
        counted = (sample_batch){state->rewritten.at, state->rewritten.count};
    }
    return stack_cache_count(&state->stacks, counted) &&
           (weighs_first || !state->stacks.met_new_flaw || weigh(state, dump, batch));
}

static void report_condition(resolver *state, const dump_info *dump) {
    diag *log = state->symbols->log;
    if (state->spliced)
        diag_warn(log,
                  "%s: dropped %" PRIu64 " spliced sample%s from dump %" PRIu64
                  ", whose calls cannot follow one another",
                  dump->file, state->spliced, plural(state->spliced), dump->number);
    if (dump->overflowed && state->model->health.overflowed_dumps++ < REPEATED_WARNINGS)
        diag_warn(log,
                  "%s: the target's buffer overflowed, so dump %" PRIu64
                  " covers only part of the recording; raise %s, or lower the rate or the duration",
                  dump->file, dump->number,
                  dump->recording ? "the sampler's buffer size, or stream"
                                  : "the buffer size (Zephyr: CONFIG_PROFILING_PERF_BUFFER_SIZE)");
    if (dump->recording && dump->recording->is_on_kernel_tick && !state->met_kernel_tick) {
        state->met_kernel_tick = true;
        diag_warn(log,
                  "%s: sampled on the kernel's tick, which misses timer callbacks and work that "
                  "ends before the next tick; "
                  "give the sampler a timer of its own (Zephyr: choose \"scfw,counter\" in the "
                  "devicetree), or raise the tick rate",
                  dump->file);
    }
    if (!state->has_samples && !dump->damaged &&
        !(dump->recording && dump->recording->numbers[FIELD_SAMPLES]))
        diag_warn(log, "%s: dump %" PRIu64 " is empty; %s", dump->file, dump->number,
                  dump->recording ? "check that the timer's interrupt reaches the sampler"
                                  : "run \"perf record\" and wait for \"Perf done!\" first, and "
                                    "note that printing erases the buffer");
}

static bool end_dump(void *self, const dump_info *dump) {
    resolver *state = self;
    capture_health *health = &state->model->health;
    if (catalog_is_empty(state->symbols))
        return true;
    report_condition(state, dump);
    health->dumps += !dump->is_unfinished;
    health->may_alias |= !dump->recording || !dump->recording->numbers[FIELD_DITHERED] ||
                         dump->recording->is_on_kernel_tick;
    health->lost_samples += dump->lost_samples + state->spliced;
    if (dump->recording)
        profile_add_rate(state->model, recording_rate(dump->recording),
                         state->model->total.count - state->samples_before);
    state->met_damage |= dump->damaged;
    return !state->has_samples || judge_end_dump(&state->court, dump);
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
                        .model = model,
                        .court = {.images = &state->images,
                                  .log = symbols->log,
                                  .refuses = !options.force && !options.compat},
                        .unwinding = unwinder_new(&state->images)};
    if (!stack_cache_init(&state->stacks, namer_new(model, &state->images, options.detail),
                          options.compat) ||
        !select_given(symbols, &state->images))
        return false;
    state->sink.lowest_code = lowest_function(&state->images);
    return selection_needs_evidence(symbols) || adopt_images(state, &(dump_info){0});
}

void resolver_free(resolver *state) {
    stack_cache_free(&state->stacks);
    unwinder_forget(&state->unwinding);
    judge_free(&state->court);
    free(state->images.at);
    free(state->previous_images.at);
    free(state->rewritten.at);
}
