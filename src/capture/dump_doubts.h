/* The doubts that a dump of either format can raise. */
#ifndef SCFW_CAPTURE_DUMP_DOUBTS_H
#define SCFW_CAPTURE_DUMP_DOUBTS_H

#include "profile/doubts.h"
#include "stream/sink.h"

/* `without_room` counts the samples that found the buffer full; 0 if the target does not say. */
bool doubt_overflow(doubt_list *doubts, const dump_info *dump, uint64_t without_room,
                    const char *remedy);
bool doubt_emptiness(doubt_list *doubts, const dump_info *dump, const char *remedy);

#endif
