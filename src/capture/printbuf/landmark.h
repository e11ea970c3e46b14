/* The lines around a printbuf that say where it starts and ends. */
#ifndef SCFW_CAPTURE_PRINTBUF_LANDMARK_H
#define SCFW_CAPTURE_PRINTBUF_LANDMARK_H

#include "capture/printbuf/decoration.h"

typedef enum {
    LANDMARK_NONE,
    LANDMARK_LENGTH,   /* "Perf buf length N" */
    LANDMARK_START,    /* another firmware's start marker */
    LANDMARK_END,      /* an end marker, a reboot or a new recording */
    LANDMARK_OVERFLOW, /* the next dump's buffer filled up */
    LANDMARK_CLEARED,
} landmark_kind;

typedef struct {
    landmark_kind kind;
    uint64_t length;     /* UINT64_MAX when the number is missing or absurd */
    bool length_is_open; /* foreign text follows it, so more digits may come on a later line */
    bool length_is_absurd;
    decoration around;
} landmark;

/* Remembers a length line that foreign text has cut in two. Starts zeroed. */
typedef struct {
    size_t matched;
    unsigned lines_left;
} landmark_finder;

landmark find_landmark(landmark_finder *finder, span line);

#endif
