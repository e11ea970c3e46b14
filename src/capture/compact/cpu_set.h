/* The recordings that one console has made of several CPUs at once. They are one dump. Each says
 * how many they are, and its id is that of CPU 0 plus its CPU's number. */
#ifndef SCFW_CAPTURE_COMPACT_CPU_SET_H
#define SCFW_CAPTURE_COMPACT_CPU_SET_H

#include "capture/compact/line_stream.h"

typedef struct {
    uint32_t first_id;
    size_t count;                              /* at least 1 */
    line_stream *streams[RECORDING_CPU_LIMIT]; /* by CPU; NULL where none is open */
} cpu_set;

/* `open` holds the open streams, oldest first. A recording of one CPU is a set of its own. */
void find_cpu_set(line_stream *member, line_stream *const *open, size_t open_count, cpu_set *set);

/* The dump in whose set a recording with this first line fills a free place, or NULL. */
const compact_dump *dump_awaiting(found_line first, line_stream *const *open, size_t open_count);

/* Once its streams have ended: doubts each CPU that is missing, or was sampled for too short. */
bool doubt_cpu_set(const cpu_set *set, const compact_dump *member);

#endif
