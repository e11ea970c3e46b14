/* The consumer that puts the stream's samples and events on a profile's timeline. */
#ifndef SCFW_PROFILE_TIMEKEEPER_H
#define SCFW_PROFILE_TIMEKEEPER_H

#include "profile/profile.h"
#include "stream/dump_notes.h"

/* Starts zeroed but for `model`. */
typedef struct {
    profile *model;
    dump_notes track_indexes;
} timekeeper;

sample_sink timekeeper_sink(timekeeper *keeper);
/* Ends the track of an importer, which has no dumps. */
void timekeeper_end_input(timekeeper *keeper);
void timekeeper_free(timekeeper *keeper);

#endif
