/* Whether the images are the firmware that made a dump, judged by its distinct addresses. */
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
    test_count inside;  /* fails outside every image's code */
    test_count callers; /* fails after no call */
    test_count leaves;  /* fails in the middle of an instruction */
    test_count origins; /* a leaf fails when its caller's call cannot lead to it */
    test_count links;   /* the same for the calls further out */
    table seen;
} evidence;

typedef enum { MATCH_GOOD, MATCH_DOUBTFUL, MATCH_WRONG } match;

/* Adds a chain to `facts`, which may be NULL, and says whether it fails any test. */
bool evidence_add(evidence *facts, const image_list *images, const chain *frames, bool *is_flawed);
bool evidence_add_batch(evidence *facts, const image_list *images, sample_batch batch,
                        chain *scratch);
void evidence_clear(evidence *facts);

/* How many of the tests that depend on code bytes failed. */
uint64_t evidence_misses(const evidence *facts);
match judge_code(const evidence *facts);
bool holds_almost_nothing(const evidence *facts);
/* Writes `separator` first, if there is anything to say. */
void describe_evidence(const evidence *facts, const char *separator, text *out);

#endif
