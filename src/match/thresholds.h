/* How many failed tests make an ELF doubtful, and how many make it wrong. */
#ifndef SCFW_MATCH_THRESHOLDS_H
#define SCFW_MATCH_THRESHOLDS_H

#include "match/evidence.h"

typedef enum { MATCH_GOOD, MATCH_DOUBTFUL, MATCH_WRONG } match;

/* By the tests that depend on code bytes. */
match match_by_code(const evidence *totals);
/* How many of those failed. */
uint64_t evidence_misses(const evidence *totals);
/* Whether nearly all addresses lie outside the images. */
bool holds_almost_nothing(const evidence *totals);

#endif
