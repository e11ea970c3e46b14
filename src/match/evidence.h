/* Tests a dump's distinct addresses against the images' code. thresholds.h weighs the results. */
#ifndef SCFW_MATCH_EVIDENCE_H
#define SCFW_MATCH_EVIDENCE_H

#include "base/text.h"
#include "stream/sink.h"
#include "unwind/call_check.h"

typedef struct {
    uint64_t tested, failed;
} test_count;

/* Starts zeroed. */
typedef struct {
    test_count inside;           /* an address fails outside every image's code */
    test_count return_addresses; /* one fails after no call */
    test_count pcs;              /* one fails in the middle of an instruction */
    test_count leaf_calls;       /* a PC fails when its caller's call cannot lead to it */
    test_count outer_calls;      /* the same for the calls further out */
    table seen;                  /* the tests that have been counted */
} evidence;

/* Adds a chain to `totals`, which may be NULL, and says whether it fails any test. */
bool evidence_add(evidence *totals, const image_list *images, const chain *frames, bool *is_flawed);
bool evidence_add_batch(evidence *totals, const image_list *images, sample_batch batch,
                        chain *scratch);
void evidence_clear(evidence *totals);

/* Writes `separator` first, if there is anything to say. */
void describe_evidence(const evidence *totals, const char *separator, text *out);

static inline uint64_t tests_passed(test_count count) {
    return count.tested - count.failed;
}

#endif
