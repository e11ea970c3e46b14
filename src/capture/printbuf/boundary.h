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
    BOUNDARY_LENGTH,    /* "Perf buf length N" */
    BOUNDARY_START,     /* another firmware's start marker */
    BOUNDARY_END,       /* an end marker or a reboot */
    BOUNDARY_RECORDING, /* a new recording has started */
    BOUNDARY_COMMAND,   /* "perf printbuf", or a length line that is cut off: a dump is due */
    BOUNDARY_REFUSAL,   /* the target is still recording, so it prints no dump */
    BOUNDARY_OVERFLOW,  /* the next dump's buffer filled up */
    BOUNDARY_CLEARED,   /* the buffer was emptied, so an overflow is void */
} boundary_kind;

typedef struct {
    boundary_kind kind;
    /* These are for a length line. */
    uint64_t length;     /* UNKNOWN_LENGTH if the number is missing or does not fit */
    bool length_is_open; /* foreign text follows it, so more digits may come on a later line */
    bool length_is_absurd;
    bool ends_after_phrase;
    bool is_repeated; /* set by the reader: the same line came again at once */
    decoration around;
    span before, after; /* the phrase and its number; they last as long as the line */
} boundary;

/* Remembers a length line that foreign text has cut in two. Starts zeroed. */
typedef struct {
    size_t matched;      /* characters of its phrase that have come */
    unsigned lines_left; /* in which the rest may come */
} boundary_finder;

boundary find_boundary(boundary_finder *finder, span line);
/* For a line that is no boundary, but right before a dump. True if it has a number, and enough of
 * the phrase to be the dump's length line. */
bool may_be_garbled_length_line(span line, uint64_t *length);

#endif
