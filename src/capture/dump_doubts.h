/* The doubts that a dump of either format can raise. */
#ifndef SCFW_CAPTURE_DUMP_DOUBTS_H
#define SCFW_CAPTURE_DUMP_DOUBTS_H

#include "profile/doubts.h"
#include "stream/sink.h"

bool doubt_overflow(doubt_list *doubts, const dump_info *dump, const char *remedy);
bool doubt_emptiness(doubt_list *doubts, const dump_info *dump, const char *remedy);

#endif
