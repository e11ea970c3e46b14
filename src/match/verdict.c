#include "match/verdict.h"

#include <inttypes.h>

bool compare_dump_identity(dump_fit *fit) {
    const firmware_identity *identified = fit->dump->identity;
    fit->compared_parts = identified ? identified->code.count : 0;
    fit->difference.count = 0;
    fit->sameness = compare_identity(identified, &fit->images, &fit->difference);
    return !fit->difference.failed;
}

bool has_new_checksum(const dump_fit *fit) {
    return fit->dump->identity && fit->dump->identity->code.count > fit->compared_parts;
}

bool is_decided_by_identity(const dump_fit *fit) {
    return fit->sameness == IDENTITY_SAME || fit->sameness == IDENTITY_DIFFERENT;
}

/* A symbol list may cover only a part of the firmware, so addresses outside it prove nothing. */
static match verdict_by_addresses(const dump_fit *fit) {
    if (holds_almost_nothing(&fit->addresses) && images_have_code(&fit->images))
        return MATCH_WRONG;
    return match_by_code(&fit->addresses);
}

match verdict_of(const dump_fit *fit) {
    switch (fit->sameness) {
    case IDENTITY_SAME:
        return MATCH_GOOD;
    case IDENTITY_DIFFERENT:
        return MATCH_WRONG;
    case IDENTITY_EXPLAINED:
        /* The checksum is one doubt already, and a second one decides. */
        return verdict_by_addresses(fit) == MATCH_GOOD ? MATCH_DOUBTFUL : MATCH_WRONG;
    default:
        return verdict_by_addresses(fit);
    }
}

void describe_mismatch(const dump_fit *fit, text *out) {
    for (size_t i = 0; i < fit->images.count; i++)
        text_format(out, "%s%s", i ? " with " : "", fit->images.at[i]->path);
    text_format(out, " %s match dump %" PRIu64 " of %s: %s",
                verdict_of(fit) == MATCH_WRONG ? "does not" : "may not", fit->dump->number,
                fit->dump->file, text_string(&fit->difference));
    describe_evidence(&fit->addresses, fit->difference.count ? ", and " : "", out);
}

void dump_fit_free(dump_fit *fit) {
    evidence_free(&fit->addresses);
    free(fit->difference.at);
    free(fit->images.at);
}
