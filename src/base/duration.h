/* Lengths of time as people write them, such as "2.5ms". */
#ifndef SCFW_BASE_DURATION_H
#define SCFW_BASE_DURATION_H

#include "base/span.h"

typedef struct {
    const char *name;
    double seconds;
} time_unit;

typedef struct {
    double number;
    const time_unit *unit;
} duration;

/* A number and its unit: us, ms, s, m or min, or h. */
bool parse_duration(span chars, duration *parsed);
/* The same, where a number alone is in seconds. */
bool parse_seconds(span chars, double *seconds);
/* In the largest of us, ms and s in which it is at least 1. */
duration readable_duration(double seconds);

static inline double seconds_in(duration length) {
    return length.number * length.unit->seconds;
}

#endif
