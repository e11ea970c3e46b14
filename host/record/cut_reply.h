/* Recognises the sampler's replies when the application's messages have cut them into pieces. On a
 * busy CPU the sampler prints a few bytes at a time, so each piece starts a line:
 *
 *     scfw: dsensor: 21 C
 *     one */
#ifndef SCFW_HOST_RECORD_CUT_REPLY_H
#define SCFW_HOST_RECORD_CUT_REPLY_H

#include "record/reply.h"

enum { CUT_REPLY_KINDS = 5 };

/* Starts zeroed. */
typedef struct {
    /* For each reply, bit N says that its first N characters may have come. */
    uint32_t matched[CUT_REPLY_KINDS];
    unsigned lines_left; /* until what has come is forgotten */
} cut_reply;

/* The reply that this line completes, or REPLY_NONE. */
reply_kind cut_reply_take(cut_reply *pieces, span line);

#endif
