/* Counts how a dump's distinct addresses fare in the tests of chain_tests.h. thresholds.h weighs
 * the counts. */
#ifndef SCFW_MATCH_EVIDENCE_H
#define SCFW_MATCH_EVIDENCE_H

#include "base/text.h"
#include "stream/sink.h"
#include "unwind/call_check.h"

typedef struct {
    uint64_t tested, failed;
    uint64_t rare; /* the failures that show in so few samples that line noise may have made them */
    uint64_t frequent;  /* those that show in too many for that, and not only as a root */
    uint64_t displaced; /* the frequent ones that stand where a call belongs */
} test_count;

/* Starts from evidence_new. */
typedef struct {
    test_count inside;           /* an address fails outside every image's code */
    test_count return_addresses; /* one fails after no call */
    test_count pcs;              /* one fails in the middle of an instruction */
    test_count leaf_calls;       /* a return address fails when its call cannot lead to the PC */
    test_count outer_calls;      /* the same for the calls further out */
    test_count after_slip;       /* as return_addresses, where the unwinder may have slipped */
    uint64_t samples;            /* that were tested */
    table passes;                /* by test and address */
    table repeats;               /* of failures, by test, address and callee: in how many samples */
    table failures;              /* by test and address */
} evidence;

evidence evidence_new(void);
bool evidence_add_batch(evidence *totals, const image_list *images, sample_batch batch,
                        chain *scratch);
void evidence_free(evidence *totals);

/* Writes `separator` first, if there is anything to say. */
void describe_evidence(const evidence *totals, const char *separator, text *out);

static inline uint64_t tests_passed(test_count count) {
    return count.tested - count.failed;
}

#endif
