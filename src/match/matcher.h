/* Two stages that share what they learn of each dump. The chooser gives a batch its images. The
 * checker lets it pass only if they are the firmware that ran.
 *
 * The checker weighs a printbuf's addresses only once a sample is marked SAMPLE_FLAWED. That keeps
 * long logs fast, and is why there is room between the two for the stage that sets the mark. */
#ifndef SCFW_MATCH_MATCHER_H
#define SCFW_MATCH_MATCHER_H

#include "image/catalog.h"
#include "match/refusal.h"
#include "profile/profile.h"

typedef struct {
    bool refuses_wrong_images; /* else they are only a doubt */
    bool withholds_damage;     /* a damaged dump's samples do not pass */
} match_options;

typedef struct {
    dump_fit fit;
    bool has_samples, is_refused;
    uint64_t spliced_samples;
    uint64_t slipped_samples, garbled_samples; /* by their flags */
} open_dump;

typedef struct {
    catalog *symbols;
    profile *model; /* gets the firmware and the doubts */
    match_options options;
    sample_sink after_chooser, after_checker; /* the caller sets these */
    image_list given;
    image_list last_choice;
    VEC(open_dump *) dumps;
    refusal file_refusal;
    chain scratch;
} matcher;

/* Free the matcher whether or not this succeeds. It must not move afterwards. */
bool matcher_init(matcher *matching, catalog *symbols, profile *model, match_options options);
void matcher_free(matcher *matching);

sample_sink chooser_sink(matcher *matching);
sample_sink checker_sink(matcher *matching);

bool matcher_has_refused(const matcher *matching);
/* Fails if a dump of the file was refused. */
bool matcher_end_file(matcher *matching, const char *file);

/* For chooser.c and checker.c. */
open_dump *matcher_find_dump(const matcher *matching, const dump_info *dump);
void matcher_close_dump(matcher *matching, const dump_info *dump);
/* Lists the images in the profile. `checksum` is that of the first, and may be NULL. */
bool matcher_list_firmware(matcher *matching, const image_list *images, const char *checksum);

#endif
