/* The stage that holds back the samples of a dump that the images do not fit. Whoever comes next
 * cannot take back what it has printed, so the verdict comes first. */
#include "match/matcher.h"

#include "match/splice.h"

#include <inttypes.h>

/* A few flipped bits are counted, but need no remedy. This is a judgement, which balances a warning
 * on every noisy line against a profile whose stacks are mostly cut without a word. */
enum { MANY_GARBLED_PERCENT = 10 };

static bool begin_dump(void *self, dump_info *dump) {
    const matcher *matching = self;
    return sink_begin_dump(&matching->after_checker, dump);
}

static uint32_t flags_in(sample_batch batch) {
    uint32_t flags = 0;
    for (size_t i = 0; i < batch.count; i++)
        flags |= batch.samples[i].flags;
    return flags;
}

/* A snapshot is never marked as flawed, since unwinding passes over the words that do not fit. */
static bool needs_weighing(const dump_fit *fit, uint32_t flags) {
    if (is_decided_by_identity(fit))
        return false;
    return fit->dump->identity || flags & (SAMPLE_FLAWED | SAMPLE_SUSPECT);
}

static bool is_withheld(const matcher *matching, const dump_info *dump) {
    return matcher_has_refused(matching) ||
           (matching->options.withholds_damage && dump->is_damaged);
}

static bool refuse_if_wrong(matcher *matching, open_dump *current) {
    if (current->is_refused || !matching->options.refuses_wrong_images ||
        verdict_of(&current->fit) != MATCH_WRONG)
        return true;
    current->is_refused = true;
    return refusal_note_refused(&matching->file_refusal, &current->fit);
}

static void count_repairs(open_dump *current, sample_batch batch) {
    for (size_t i = 0; i < batch.count; i++) {
        const sample *repaired = &batch.samples[i];
        if (repaired->flags & SAMPLE_GARBLED)
            current->garbled_samples += repaired->amount.count;
        else if (repaired->flags & SAMPLE_SLIPPED)
            current->slipped_samples += repaired->amount.count;
    }
}

static bool take_batch(void *self, sample_batch batch) {
    matcher *matching = self;
    open_dump *current = matcher_find_dump(matching, batch.dump);
    dump_fit *fit = &current->fit;
    if (current->is_refused)
        return true;
    uint32_t flags = flags_in(batch);
    if (needs_weighing(fit, flags) &&
        !evidence_add_batch(&fit->addresses, batch.images, batch, &matching->scratch))
        return false;

    if (!refuse_if_wrong(matching, current))
        return false;
    if (is_withheld(matching, batch.dump))
        return true;
    /* In the wrong code, every sample would look spliced. */
    bool is_wrong = verdict_of(fit) == MATCH_WRONG;
    bool can_find_splices = flags & SAMPLE_SUSPECT && !is_wrong && images_have_code(batch.images);
    if (can_find_splices && !drop_splices(&batch, &matching->scratch, &current->spliced_samples))
        return false;
    if (flags & (SAMPLE_SLIPPED | SAMPLE_GARBLED))
        count_repairs(current, batch);
    return sink_take(&matching->after_checker, batch);
}

static bool doubt_splices(doubt_list *doubts, const open_dump *current) {
    const dump_info *dump = current->fit.dump;
    if (!current->spliced_samples)
        return true;
    doubt found = {
        .kind = DOUBT_SPLICED_SAMPLES, .samples = current->spliced_samples, .file = dump->file};
    return doubts_add(doubts, found,
                      "dropped %" PRIu64 " spliced sample%s from dump %" PRIu64
                      ", whose calls cannot follow one another",
                      found.samples, plural(found.samples), dump->number);
}

/* The causes name no dump, so that a night's log adds up to one entry of each. */
static bool doubt_repairs(doubt_list *doubts, const open_dump *current) {
    const dump_info *dump = current->fit.dump;
    doubt slips = {.kind = DOUBT_IMPOSSIBLE_FRAMES,
                   .samples = current->slipped_samples,
                   .file = dump->file,
                   .cause = "the target's unwinder skipped or repeated callers, so stacks were "
                            "repaired or cut",
                   .is_quiet = true};
    if (slips.samples && !doubts_add_entry(doubts, slips))
        return false;
    bool are_many = current->garbled_samples * 100 >= dump->sample_count * MANY_GARBLED_PERCENT;
    doubt noise = {.kind = DOUBT_IMPOSSIBLE_FRAMES,
                   .samples = current->garbled_samples,
                   .file = dump->file,
                   .cause = "stacks were cut at callers that the code rules out, which line noise "
                            "or stale stack words can cause",
                   /* The doubt about the ELF gives the likelier cause. */
                   .is_quiet = !are_many || verdict_of(&current->fit) != MATCH_GOOD};
    return noise.samples ? doubts_add_entry(doubts, noise) : true;
}

static bool doubt_mismatch(doubt_list *doubts, const dump_fit *fit) {
    text cause = {0};
    describe_mismatch(fit, &cause);
    doubt found = {.kind = verdict_of(fit) == MATCH_WRONG ? DOUBT_FORCED_ELF : DOUBT_DOUBTFUL_ELF,
                   .samples = fit->dump->sample_count,
                   .cause = text_string(&cause),
                   .remedy =
                       "names may be wrong, so check that this is the build that was flashed"};
    bool ok = !cause.failed && doubts_add_entry(doubts, found);
    free(cause.at);
    return ok;
}

static bool doubt_images(doubt_list *doubts, const dump_fit *fit) {
    if (verdict_of(fit) != MATCH_GOOD)
        return doubt_mismatch(doubts, fit);
    if (fit->sameness != IDENTITY_UNTESTED || images_have_code(&fit->images))
        return true;
    doubt found = {.kind = DOUBT_UNCHECKED_ELF, .samples = fit->dump->sample_count};
    return doubts_add(doubts, found, "no code to decode, so the ELF could not be checked");
}

static bool end_dump(void *self, const dump_info *dump) {
    matcher *matching = self;
    doubt_list *doubts = &matching->model->doubts;
    open_dump *current = matcher_find_dump(matching, dump);
    if (current->has_samples && !refuse_if_wrong(matching, current))
        return false;
    if (current->has_samples && !current->is_refused) {
        if (!doubt_splices(doubts, current) || !doubt_images(doubts, &current->fit))
            return false;
        if (!doubt_repairs(doubts, current))
            return false;
        if (!refusal_note_fitting(&matching->file_refusal, dump->number))
            return false;
    }
    return sink_end_dump(&matching->after_checker, dump);
}

sample_sink checker_sink(matcher *matching) {
    return (sample_sink){
        .self = matching, .begin_dump = begin_dump, .take = take_batch, .end_dump = end_dump};
}
