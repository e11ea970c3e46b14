/* Words the refusal of a file, which names the dumps that the ELF does fit. */
#ifndef SCFW_MATCH_REFUSAL_H
#define SCFW_MATCH_REFUSAL_H

#include "match/verdict.h"

/* Starts zeroed. */
typedef struct {
    uint64_t refused_count;
    text first_refused; /* its mismatch, in words */
    uint64_t fitting_count, first_fitting;
    text fitting_numbers;
} refusal;

bool refusal_note_refused(refusal *dumps, const dump_fit *fit);
bool refusal_note_fitting(refusal *dumps, uint64_t dump_number);
/* Sets the error, and returns false. Only if a dump was refused. */
bool refuse_file(refusal *dumps, const char *file, diag *log);
/* Leaves it as it starts. */
void refusal_clear(refusal *dumps);

#endif
