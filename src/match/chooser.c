/* The stage that gives each dump's samples the images to be looked up in. */
#include "match/matcher.h"

#include "match/selection.h"

#include <inttypes.h>

/* Where addresses have to decide, the first batch should show most of the code that runs. This is
 * ten seconds at the default rate, and more than the dumps that the thresholds were measured on. */
enum { SAMPLES_TO_DECIDE = 1000 };

static open_dump *add_dump(matcher *matching, const dump_info *dump) {
    if (!VEC_RESERVE(&matching->dumps, 1))
        return NULL;
    open_dump *added = calloc(1, sizeof *added);
    if (!added)
        return NULL;
    added->fit = (dump_fit){.dump = dump, .addresses = evidence_new()};
    matching->dumps.at[matching->dumps.count] = added;
    matching->dumps.count++;
    return added;
}

static bool begin_dump(void *self, dump_info *dump) {
    matcher *matching = self;
    open_dump *added = add_dump(matching, dump);
    if (!added)
        return false;
    bool addresses_decide = selection_needs_evidence(matching->symbols);
    if (!addresses_decide) {
        dump_fit *fit = &added->fit;
        if (!copy_image_list(&fit->images, &matching->given) || !compare_dump_identity(fit))
            return false;
        addresses_decide = !is_decided_by_identity(fit) && images_have_code(&fit->images);
    }
    if (addresses_decide)
        dump->least_first_batch = SAMPLES_TO_DECIDE;
    return sink_begin_dump(&matching->after_chooser, dump);
}

/* The user has not named these, and so should hear of them. */
static void announce_found_images(const catalog *symbols, const dump_fit *fit) {
    for (size_t i = 0; i < fit->images.count; i++)
        for (size_t j = 0; j < symbols->archived.count; j++)
            if (symbols->archived.at[j] == fit->images.at[i])
                diag_warn(symbols->log, "%s: dump %" PRIu64 " is resolved with %s, which fits it",
                          fit->dump->file, fit->dump->number, fit->images.at[i]->path);
}

static bool choose_by_addresses(matcher *matching, dump_fit *fit, sample_batch batch) {
    if (!select_by_evidence(matching->symbols, batch, &matching->scratch, &fit->images))
        return false;
    if (!is_same_image_list(&fit->images, &matching->last_choice))
        announce_found_images(matching->symbols, fit);
    if (!copy_image_list(&matching->last_choice, &fit->images))
        return false;
    return compare_dump_identity(fit);
}

static bool list_firmware(matcher *matching, const dump_fit *fit) {
    char checksum[CHECKSUM_TEXT_SIZE] = "";
    if (fit->sameness == IDENTITY_SAME)
        describe_checksum(fit->dump->identity, checksum);
    return matcher_list_firmware(matching, &fit->images, *checksum ? checksum : NULL);
}

static bool take_first_batch(matcher *matching, dump_fit *fit, sample_batch batch) {
    if (selection_needs_evidence(matching->symbols) && !choose_by_addresses(matching, fit, batch))
        return false;
    return list_firmware(matching, fit);
}

static bool follow_checksum(matcher *matching, dump_fit *fit) {
    if (!has_new_checksum(fit))
        return true;
    if (!compare_dump_identity(fit))
        return false;
    return list_firmware(matching, fit);
}

static bool take_batch(void *self, sample_batch batch) {
    matcher *matching = self;
    /* The session refuses this once it has seen the other inputs. */
    if (catalog_is_empty(matching->symbols))
        return true;
    open_dump *current = matcher_find_dump(matching, batch.dump);
    if (!current->has_samples && !take_first_batch(matching, &current->fit, batch))
        return false;
    current->has_samples = true;
    if (!follow_checksum(matching, &current->fit))
        return false;
    batch.images = &current->fit.images;
    return sink_take(&matching->after_chooser, batch);
}

static bool end_dump(void *self, const dump_info *dump) {
    matcher *matching = self;
    open_dump *current = matcher_find_dump(matching, dump);
    if (current->has_samples && !follow_checksum(matching, &current->fit))
        return false;
    bool ok = sink_end_dump(&matching->after_chooser, dump);
    matcher_close_dump(matching, dump);
    return ok;
}

sample_sink chooser_sink(matcher *matching) {
    return (sample_sink){
        .self = matching, .begin_dump = begin_dump, .take = take_batch, .end_dump = end_dump};
}
