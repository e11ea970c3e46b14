/* Why a stack ends before its root. Saved profiles hold these numbers. */
#ifndef SCFW_STREAM_TRUNCATION_H
#define SCFW_STREAM_TRUNCATION_H

typedef enum {
    TRUNCATED_FOR_UNKNOWN_CAUSE,
    TRUNCATED_BY_SCAN_LIMIT,   /* the target has looked at only scan_words of it */
    TRUNCATED_WITHOUT_RULE,    /* neither CFI nor the code shows a function's frame */
    TRUNCATED_OUTSIDE_CODE,    /* a caller lies in none of the target's code ranges, or in no ELF */
    TRUNCATED_BY_LOST_ADDRESS, /* a return address was overwritten, or in an unsampled register */
    TRUNCATED_BY_DEPTH,        /* it has more frames than the host keeps */
    TRUNCATED_IN_SCAN,         /* the target's own scan has met scan_words or its depth limit */
    TRUNCATED_IN_WALK,         /* the target's own walk has lost its way, or met its depth limit */
    TRUNCATION_COUNT
} truncation;

enum { TRUNCATION_MASK = 7 };
_Static_assert(TRUNCATION_COUNT - 1 == TRUNCATION_MASK, "each value of three bits is a cause");

#endif
