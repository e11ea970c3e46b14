/* The lines around a printbuf that say where it starts and ends.
 *
 * Zephyr starts a dump with "Perf buf length N", where N counts its words, and marks no end. Other
 * output can cut that line in two anywhere, even within N. */
#ifndef SCFW_CAPTURE_PRINTBUF_BOUNDARY_H
#define SCFW_CAPTURE_PRINTBUF_BOUNDARY_H

#include "capture/printbuf/decoration.h"
#include "capture/printbuf/recovery.h"

typedef enum {
    BOUNDARY_NONE,
    BOUNDARY_LENGTH,   /* "Perf buf length N" */
    BOUNDARY_START,    /* another firmware's start marker */
    BOUNDARY_END,      /* an end marker, a reboot or a new recording */
    BOUNDARY_OVERFLOW, /* the next dump's buffer filled up */
    BOUNDARY_CLEARED,  /* the buffer was emptied, so an overflow is void */
} boundary_kind;

typedef struct {
    boundary_kind kind;
    /* These are for a length line. */
    uint64_t length;     /* UNKNOWN_LENGTH if the number is missing or does not fit */
    bool length_is_open; /* foreign text follows it, so more digits may come on a later line */
    bool length_is_absurd;
    decoration around;
} boundary;

/* Remembers a length line that foreign text has cut in two. Starts zeroed. */
typedef struct {
    size_t matched;      /* characters of its phrase that have come */
    unsigned lines_left; /* in which the rest may come */
} boundary_finder;

boundary find_boundary(boundary_finder *finder, span line);

#endif
