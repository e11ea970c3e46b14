/* Judges each dump of a file against the images, and words the refusal. */
#ifndef SCFW_MATCH_VERDICT_H
#define SCFW_MATCH_VERDICT_H

#include "match/evidence.h"
#include "match/identity.h"

/* Starts zeroed but for the first three fields. */
typedef struct {
    const image_list *images;
    diag *log;
    bool refuses; /* a mismatch is an error, not a warning */

    evidence facts; /* of the dump at hand */
    identity sameness;
    text difference;

    text refusal; /* the figures of the file's first dump that does not fit */
    text fitting; /* the numbers of those that do */
    uint64_t refused, fitting_count, first_fitting;
} judge;

bool images_have_code(const image_list *images);

void judge_begin_dump(judge *court);
void judge_identity(judge *court, const dump_info *dump);
match judge_match(const judge *court);
/* For a dump with samples. */
bool judge_end_dump(judge *court, const dump_info *dump);
/* Fails if a dump of the file was refused. */
bool judge_end_file(judge *court, const char *file);
void judge_free(judge *court);

#endif
