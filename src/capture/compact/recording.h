/* What a compact recording says about itself; docs/compact-format.md specifies the fields. */
#ifndef SCFW_CAPTURE_COMPACT_RECORDING_H
#define SCFW_CAPTURE_COMPACT_RECORDING_H

#include "base/span.h"
#include "stream/sink.h"

enum {
    FIRST_VERSION_WITH_TIME = 2,
    COMPACT_VERSION = 2,
    /* These three are far more than a target sends, and bound what a damaged recording costs. */
    RECORDING_THREAD_LIMIT = 256, /* and as many marks */
    THREAD_NAME_SIZE = 64,
    CODE_PART_LIMIT = 4096,
    RECORDING_CPU_LIMIT = 256, /* the target numbers them in a byte */
};

/* The keys of the map in a header or an end record. */
typedef enum {
    FIELD_VERSION,
    FIELD_MACHINE,
    FIELD_WORD_SIZE,
    FIELD_CPU,
    FIELD_CLOCK_HZ,
    FIELD_PERIOD,
    FIELD_DITHERED,
    FIELD_STREAMED,
    FIELD_SAMPLES,
    FIELD_DROPPED,
    FIELD_WITHOUT_ROOM,
    FIELD_TICKS,
    FIELD_CLOCK, /* this and the next two hold no number */
    FIELD_CODE,
    FIELD_BUILD_ID,
    FIELD_UNIT_SHIFT,
    FIELD_LONGEST_DELAY,
    FIELD_SAMPLING_TICKS,
    FIELD_SLEEP_IS_UNSEEN,
    FIELD_CPU_COUNT,
    FIELD_COUNT,
} recording_field;

/* What a flight recorder has kept. All is 0 for any other recording. */
typedef struct {
    bool is_flight_recording, was_triggered;
    uint64_t first_sample; /* its index */
    uint64_t start;        /* in time units */
} kept_part;

typedef struct {
    uint64_t numbers[FIELD_COUNT];
    firmware_identity identity;
    bool is_on_kernel_tick;
    kept_part kept;
    uint64_t latest_time; /* in time units: where the group that was decoded last has ended */
    char *thread_names[RECORDING_THREAD_LIMIT];   /* by number, from 1; NULL where none has come */
    char *stand_in_names[RECORDING_THREAD_LIMIT]; /* "thread-N", made when first needed */
    char *mark_names[RECORDING_THREAD_LIMIT];     /* as for threads */
} recording;

/* A thread whose name was lost, or that has none, is named by its number. The name lasts as long as
 * the recording. NULL when memory runs out. */
const char *recording_thread_name(recording *described, size_t number);
bool recording_has_time(const recording *described);
/* Of the run that it is a part of. 1 if it does not say, or its own CPU is not among them. */
size_t recording_cpu_count(const recording *described);
/* 0 if the target did not give its clock's rate. */
uint64_t recording_nanoseconds(const recording *described, double ticks);
/* The period that the target was asked for; 0 if it did not give its clock's rate. */
uint64_t recording_period_ns(const recording *described);
/* Samples a second, times 1000; 0 if the target did not give its clock's rate. */
uint64_t recording_rate(const recording *described);

typedef enum {
    RECORD_HEADER,
    RECORD_THREAD,
    RECORD_SAMPLES,
    RECORD_END,
    RECORD_MARK,
    RECORD_FLIGHT,
    RECORD_UNKNOWN,    /* of a later version, or malformed */
    RECORD_INCOMPLETE, /* the bytes end before the record does */
} record_type;

typedef struct {
    record_type type;
    uint64_t first_sample; /* of RECORD_SAMPLES, with its bytes */
    span samples;
} record;

/* Parses one CBOR record, and takes what it says about the recording into `described`. */
bool read_record(span bytes, recording *described, record *found);
void recording_free(recording *described);

#endif
