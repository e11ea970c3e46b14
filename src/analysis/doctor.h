/* Finds out what a build has, and what it lacks, for a good profile. */
#ifndef SCFW_ANALYSIS_DOCTOR_H
#define SCFW_ANALYSIS_DOCTOR_H

#include "analysis/doctor/findings.h"
#include "image/debug_info.h"

/* How many functions have something, out of those that should. */
typedef struct {
    size_t having, total;
} function_share;

typedef enum {
    FRAME_POINTERS_COUNTED,
    FRAME_POINTERS_NOT_NEEDED,
    FRAME_POINTERS_OPTIONAL, /* there are too few, but the sampler's default needs none */
    FRAME_POINTERS_UNKNOWN,  /* there is no code to tell by, or no decoder */
} frame_pointer_finding;

typedef enum { LINKS_NO_SAMPLER, LINKS_SCFW_SAMPLER, LINKS_ZEPHYR_PERF } linked_sampler;

typedef struct {
    bool has_symbols;
    bool has_decoder; /* if not, the code, the CFI and the frame pointers are not examined */
    bool has_code;    /* that we can decode */
    debug_gap debug_info;
    function_share with_cfi;
    bool only_walks; /* the sampler has only walked stacks, and the frame pointers for them */
    frame_pointer_finding frame_pointers;
    function_share with_frame_pointer; /* of the functions that make calls */
    linked_sampler sampler;
    finding_list setup; /* how that sampler is set up */
} build_findings;

/* Free found->setup whether or not this succeeds. */
bool examine_build(image *program, build_findings *found);
/* Whether the build was compiled with the flag that gives it. */
bool function_share_is_enough(function_share counted);

#endif
