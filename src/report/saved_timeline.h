/* The timeline of a saved profile. */
#ifndef SCFW_REPORT_SAVED_TIMELINE_H
#define SCFW_REPORT_SAVED_TIMELINE_H

#include "base/text.h"
#include "profile/timeline.h"

void put_saved_timeline(text *out, const timeline *times);

#endif
