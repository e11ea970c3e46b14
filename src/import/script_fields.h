/* The fields that `--format script` prints after the event, and the recordings that they make of
 * perf text again:
 *
 *     ns=T                      a sample of one period, which lasts T nanoseconds
 *     ns=T periods=P count=C    C samples, which stand for P periods and T nanoseconds together
 *     copy=1                    no sample; it stands in for one of the next sample's periods */
#ifndef SCFW_IMPORT_SCRIPT_FIELDS_H
#define SCFW_IMPORT_SCRIPT_FIELDS_H

#include "import/perf_line.h"
#include "stream/reader.h"

/* Zeroed for a header without them. */
typedef struct {
    bool is_copy;
    uint64_t period_ns;
    tally amount;
} script_fields;

script_fields script_fields_of(const perf_header *header);

/* One for each CPU and rate. Starts zeroed. */
typedef struct {
    table by_key;      /* the values are dump_infos */
    VEC(double) rates; /* in millihertz, each unlike the others */
} script_recordings;

/* `named` has its time, its CPU and its stack, and `fields` have a period. */
bool send_recorded_sample(script_recordings *recordings, const reader_input *input, sample named,
                          script_fields fields);
bool end_script_recordings(script_recordings *recordings, const reader_input *input);
void script_recordings_free(script_recordings *recordings);

#endif
