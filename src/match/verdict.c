#include "match/verdict.h"

#include <inttypes.h>

enum { LISTED_DUMPS = 20 };

bool images_have_code(const image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        if (image_has_code(images->at[i]))
            return true;
    return false;
}

void judge_begin_dump(judge *court) {
    evidence_clear(&court->facts);
    court->sameness = IDENTITY_UNTESTED;
    court->difference.count = 0;
}

void judge_identity(judge *court, const dump_info *dump) {
    court->sameness = compare_identity(dump->recording, court->images, &court->difference);
}

match judge_match(const judge *court) {
    if (court->sameness == IDENTITY_SAME || court->sameness == IDENTITY_DIFFERENT)
        return court->sameness == IDENTITY_SAME ? MATCH_GOOD : MATCH_WRONG;
    match by_code = holds_almost_nothing(&court->facts) && images_have_code(court->images)
                        ? MATCH_WRONG
                        : judge_code(&court->facts);
    if (court->sameness == IDENTITY_EXPLAINED)
        return by_code == MATCH_GOOD ? MATCH_DOUBTFUL : MATCH_WRONG;
    return by_code;
}

static void describe_mismatch(const judge *court, const dump_info *dump, const char *verb,
                              text *out) {
    for (size_t i = 0; i < court->images->count; i++)
        text_format(out, "%s%s", i ? " with " : "", court->images->at[i]->path);
    text_format(out, " %s match dump %" PRIu64 " of %s: %s", verb, dump->number, dump->file,
                text_string(&court->difference));
    describe_evidence(&court->facts, court->difference.count ? ", and " : "", out);
}

bool judge_end_dump(judge *court, const dump_info *dump) {
    match verdict = judge_match(court);
    if (verdict == MATCH_WRONG && court->refuses) {
        if (!court->refused++)
            describe_mismatch(court, dump, "does not", &court->refusal);
        return !court->refusal.failed;
    }
    if (dump->is_unfinished)
        return true;
    if (!court->fitting_count)
        court->first_fitting = dump->number;
    if (court->fitting_count++ < LISTED_DUMPS)
        text_format(&court->fitting, "%s%" PRIu64, court->fitting.count ? ", " : "", dump->number);
    if (verdict == MATCH_GOOD)
        return true;
    text message = {0};
    describe_mismatch(court, dump, verdict == MATCH_WRONG ? "does not" : "may not", &message);
    diag_warn(court->log,
              "%s; names may be wrong, so check that this is the build that was flashed",
              text_string(&message));
    free(message.at);
    return !message.failed;
}

bool judge_end_file(judge *court, const char *file) {
    text *refusal = &court->refusal;
    uint64_t others = court->refused - 1, fitting = court->fitting_count;
    if (!court->refused) {
        court->fitting.count = court->fitting_count = 0;
        return true;
    }
    if (others)
        text_format(refusal, "; nor %" PRIu64 " more dump%s of %s", others, plural(others), file);
    if (fitting)
        text_format(refusal, "; dump%s %s%s fit%s, so choose with --dump %" PRIu64, plural(fitting),
                    text_string(&court->fitting), fitting > LISTED_DUMPS ? " and more" : "",
                    fitting == 1 ? "s" : "", court->first_fitting);
    return !refusal->failed &&
           diag_fail(court->log, SCFW_WRONG_IMAGE,
                     "%s; give the ELF of the build that was flashed, or flash this one and record "
                     "again (--force goes on with wrong names)",
                     refusal->at);
}

void judge_free(judge *court) {
    evidence_clear(&court->facts);
    free(court->difference.at);
    free(court->refusal.at);
    free(court->fitting.at);
}
