#include "match/selection.h"

#include "image/file_search.h"
#include "match/evidence.h"
#include "match/identity.h"
#include "unwind/unwind.h"

#include <inttypes.h>

/* One address that does not fit outweighs several that merely lie inside the image. */
enum { MISS_WEIGHT = 8 };

typedef struct {
    image *program;
    int64_t score;
    bool is_checked, is_confirmed, is_given;
    size_t order;
} trial;

typedef struct {
    catalog *symbols;
    const dump_info *dump;
    sample_batch batch;
    chain *scratch;
    VEC(trial) trials; /* of the images that may fit */
} contest;

static const image *first_overlap(const image_list *images, const image *program) {
    for (size_t i = 0; i < images->count; i++)
        if (images->at[i] != program && images_overlap(images->at[i], program))
            return images->at[i];
    return NULL;
}

static const image *overlapping_given(const catalog *symbols) {
    for (size_t i = 0; i < symbols->given.count; i++)
        if (first_overlap(&symbols->given, symbols->given.at[i]))
            return symbols->given.at[i];
    return NULL;
}

bool selection_needs_evidence(const catalog *symbols) {
    return catalog_has_folders(symbols) || overlapping_given(symbols);
}

static const char *one_folder_more(const char *path, const char *tail) {
    if (tail > path)
        tail--;
    while (tail > path && tail[-1] != '/')
        tail--;
    return tail;
}

/* An image's label is the shortest end of its path that no other image's path has. */
static bool label_images(const image_list *images) {
    for (size_t i = 0; i < images->count; i++) {
        image *program = images->at[i];
        const char *tail = base_name(program->path);
        for (size_t j = 0; j < images->count; j++)
            while (j != i && tail > program->path &&
                   span_ends(span_of(images->at[j]->path), tail - 1))
                tail = one_folder_more(program->path, tail);
        text label = {0};
        text_put(&label, tail);
        if (program->offset)
            text_format(&label, "@0x%" PRIx64, program->offset);
        free(program->label);
        program->label = label.at;
        if (label.failed)
            return false;
    }
    return true;
}

static bool add_given(const catalog *symbols, bool lists, image_list *chosen) {
    for (size_t i = 0; i < symbols->given.count; i++) {
        image *program = symbols->given.at[i];
        if (program->is_list == lists && !VEC_PUSH(chosen, program))
            return false;
    }
    return true;
}

bool select_given(catalog *symbols, image_list *chosen) {
    chosen->count = 0;
    return add_given(symbols, false, chosen) && add_given(symbols, true, chosen) &&
           label_images(chosen);
}

static bool try_image(contest *race, image *program, bool is_given, bool *fits) {
    image_list alone = {&program, 1, 1};
    evidence facts = {0};
    bool ok = evidence_add_batch(&facts, &alone, race->batch, race->scratch);
    uint64_t inside = facts.inside.tested - facts.inside.failed;
    trial result = {program,
                    (int64_t)inside - MISS_WEIGHT * (int64_t)evidence_misses(&facts),
                    image_has_code(program),
                    facts.callers.tested - facts.callers.failed >= 2,
                    is_given,
                    race->trials.count};
    identity sameness = compare_identity(race->dump->identity, &alone, NULL);
    if (sameness == IDENTITY_SAME)
        result = (trial){program, INT32_MAX, true, true, is_given, result.order};
    *fits = ok && (sameness == IDENTITY_SAME ||
                   (sameness != IDENTITY_DIFFERENT && inside && judge_code(&facts) != MATCH_WRONG));
    evidence_clear(&facts);
    return ok && (!*fits || VEC_PUSH(&race->trials, result));
}

/* Only the files that fit stay open, since an archive may hold thousands. */
static bool try_archived_file(contest *race, const char *path) {
    catalog *symbols = race->symbols;
    image *program;
    bool fits = false;
    for (size_t i = 0; i < symbols->archived.count; i++)
        if (!strcmp(symbols->archived.at[i]->path, path))
            return try_image(race, symbols->archived.at[i], false, &fits);
    if (!catalog_try_load(symbols, path, &program))
        return false;
    bool ok = !program || (try_image(race, program, false, &fits) &&
                           (!fits || catalog_keep_archived(symbols, program)));
    if (!ok || !fits)
        image_free(program);
    return ok;
}

static int by_merit(const void *left, const void *right) {
    const trial *a = left, *b = right;
    if (a->is_confirmed != b->is_confirmed)
        return ORDER(b->is_confirmed, a->is_confirmed);
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->order, b->order);
}

static bool name_alike(const contest *race, image *a, image *b) {
    image_list first = {&a, 1, 1}, second = {&b, 1, 1};
    for (size_t at = 0; at < race->batch.count; at++) {
        uint64_t candidates[DEPTH_LIMIT];
        sample walked = scan_sample(&race->batch.samples[at], candidates);
        for (size_t i = 0; i < walked.depth; i++) {
            const symbol *x = locate(&first, walked.addresses[i], i > 0).symbol,
                         *y = locate(&second, walked.addresses[i], i > 0).symbol;
            if (x && y ? strcmp(x->name, y->name) != 0 : x != y)
                return false;
        }
    }
    return true;
}

static bool is_tie(const contest *race, const trial *winner, const trial *rival) {
    if (winner->is_confirmed && !rival->is_confirmed)
        return false;
    if (!winner->is_checked || !rival->is_checked)
        return rival->score * 2 > winner->score &&
               (rival->is_given || !name_alike(race, winner->program, rival->program));
    return rival->score == winner->score && !name_alike(race, winner->program, rival->program);
}

static bool choose_winners(contest *race, image_list *chosen) {
    VEC_SORT(&race->trials, by_merit);
    for (size_t i = 0; i < race->trials.count; i++) {
        const trial *each = &race->trials.at[i], *winner = race->trials.at;
        const image *rival = first_overlap(chosen, each->program);
        while (rival && winner->program != rival)
            winner++;
        if (rival && is_tie(race, winner, each))
            return diag_fail(race->symbols->log, SCFW_BAD_INPUT,
                             "%s and %s overlap, and dump %" PRIu64
                             " of %s does not show which of them ran; give only that one, or move "
                             "one with ELF@OFFSET",
                             rival->path, each->program->path, race->dump->number,
                             race->dump->file);
        if (!rival && (each->is_given || each->is_confirmed || !chosen->count) &&
            !VEC_PUSH(chosen, each->program))
            return false;
    }
    return true;
}

static bool run_contest(contest *race, image_list *chosen) {
    catalog *symbols = race->symbols;
    bool fits;
    for (size_t i = 0; i < symbols->given.count; i++)
        if (!symbols->given.at[i]->is_list && !try_image(race, symbols->given.at[i], true, &fits))
            return false;
    if (!list_elf_files(symbols))
        return false;
    for (size_t i = 0; i < symbols->files.count; i++)
        if (!try_archived_file(race, symbols->files.at[i]))
            return false;
    chosen->count = 0;
    return choose_winners(race, chosen);
}

static bool given_images_fit(contest *race, const image_list *given, bool *fit_well) {
    evidence facts = {0};
    bool ok = evidence_add_batch(&facts, given, race->batch, race->scratch);
    identity sameness = compare_identity(race->dump->identity, given, NULL);
    bool fits = sameness == IDENTITY_SAME ||
                (sameness != IDENTITY_DIFFERENT && judge_code(&facts) != MATCH_WRONG &&
                 !holds_almost_nothing(&facts));
    *fit_well = given->count && !overlapping_given(race->symbols) && fits;
    evidence_clear(&facts);
    return ok;
}

/* With no winner the named images stay, so that the refusal can give their figures. */
static bool complete_choice(contest *race, image_list *chosen) {
    catalog *symbols = race->symbols;
    for (size_t i = 0; i < symbols->given.count; i++) {
        image *program = symbols->given.at[i];
        bool is_chosen = false;
        for (size_t j = 0; j < chosen->count; j++)
            is_chosen |= chosen->at[j] == program;
        if (!is_chosen && !program->is_list && !first_overlap(chosen, program) &&
            !VEC_PUSH(chosen, program))
            return false;
    }
    if (!add_given(symbols, true, chosen))
        return false;
    if (chosen->count)
        return label_images(chosen);
    return diag_fail(symbols->log, symbols->files.count ? SCFW_WRONG_IMAGE : SCFW_BAD_INPUT,
                     "%s: none of the %zu ELF files under --debug-path and --sysroot is the "
                     "firmware that made dump %" PRIu64 "; add the folder of that build",
                     race->dump->file, symbols->files.count, race->dump->number);
}

bool select_by_evidence(catalog *symbols, sample_batch batch, chain *scratch, image_list *chosen) {
    contest race = {.symbols = symbols, .dump = batch.dump, .batch = batch, .scratch = scratch};
    bool fit_well;
    bool ok = select_given(symbols, chosen) && given_images_fit(&race, chosen, &fit_well) &&
              (fit_well || (run_contest(&race, chosen) && complete_choice(&race, chosen)));
    free(race.trials.at);
    return ok;
}
