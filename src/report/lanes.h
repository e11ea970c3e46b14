/* The timeline's samples as a view shows them, by thread and CPU, in the order of time. */
#ifndef SCFW_REPORT_LANES_H
#define SCFW_REPORT_LANES_H

#include "profile/view.h"

typedef struct {
    uint64_t start_ns, end_ns; /* the time that it stands for; it was taken at the end */
    uint64_t periods, weight;  /* as in a sample_sum */
    id path;
} lane_sample;

typedef struct {
    id thread, cpu; /* as in a call_path */
} lane_key;

/* Its samples do not overlap. */
typedef struct {
    lane_key key;
    VEC(lane_sample) samples;
} lane;

typedef struct {
    table lanes;                /* by lane_key, a lane */
    VEC(uint64_t) track_starts; /* the recordings of a CPU follow each other */
} lane_set;

/* For a filled view that keeps threads apart. Free the result whether or not this succeeds. */
bool lanes_build(lane_set *set, view *shown);
void lanes_free(lane_set *set);
/* NULL if there is none. */
const lane *lane_of(const lane_set *set, id thread, id cpu);

#endif
