/* A recording of version 2, as the real-time console makes it.
 *
 * The console holds an scfw_timed, and its buffer a compact recording. */
#ifndef SCFW_TARGET_SRC_TIMED_H
#define SCFW_TARGET_SRC_TIMED_H

#include "compact_lines.h"
#include "console.h"
#include "timed_delay.h"
#include "timed_repeat.h"
#include "timed_weight.h"

#if SCFW_REAL_TIME

/* The heads of a group's items. */
enum {
    SCFW_ITEM_CLOCK = 240,
    SCFW_ITEM_WEIGHT,
    SCFW_ITEM_GAP,
    SCFW_ITEM_LATE,
    SCFW_ITEM_PROFILER,
    SCFW_ITEM_PROFILER_IN_IDLE_TIME,
    SCFW_ITEM_ASLEEP,
    SCFW_ITEM_MARK,
    SCFW_ITEM_UNTIMED_MARKS,
};

/* What the interrupt knows. Times are in units of 2 to the power of unit_shift ticks. */
typedef struct {
    const scfw_stack_method *method;
    unsigned unit_shift;
    bool widens_dither;
    bool reads_timer;        /* so that it knows lateness, and the time that samples take */
    uint32_t periods_waited; /* for the next sample, which is due when they reach the weight */
    uint32_t dropped_seen;   /* of scfw_sampler.dropped */
    uint64_t sleep_ticks;
    volatile uint64_t sampling_ticks;

    /* What has been stored. */
    uint32_t stored_time, stored_sleep;
    uint32_t group_weight;
    scfw_originals originals;

    /* The sample that is being stored. */
    uint32_t time;
    uint32_t gap_periods; /* lost since the last stored one */
    uint32_t late_count;  /* 0 if it is on time */
    unsigned own_item;    /* its head, if it is in the profiler; otherwise 0 */
} scfw_timed_recorder;

uint32_t scfw_in_units(const scfw_timed_recorder *recorder, uint64_t ticks);

/* Adds the items to the samples of scfw_timed_recorder.method. */
extern const scfw_stack_method scfw_timed_stacks;

/* The longest is a description's first. Its 16 numbers take at most 74 bytes with their keys, and 9
 * more go to the record's start and the head of the clock's name. The count of CPUs takes up to 3.
 */
enum { SCFW_PIECE_HEAD_SIZE = SCFW_SMP ? 86 : 83 };

/* A record is printed in pieces. Each is some bytes of CBOR, and then a span of other memory. */
struct printer {
    uint8_t head_size, head_printed;
    bool is_finishing;            /* the timer has stopped, and the end record is to come */
    bool has_repeated_names;      /* before the end record */
    bool has_ended;               /* the end record has been started */
    bool is_in_group;             /* the piece is a group of samples */
    uint8_t mark_records_printed; /* since the last header */
    unsigned description_step;    /* which piece of a description is next; 0 outside one */
    unsigned range_count;         /* in that description */
    unsigned groups_until_header;
    uint32_t checksum_steps; /* since the last header */
    const uint8_t *span;
    size_t span_size;
    uint8_t *group;        /* the next to print */
    uint32_t sample_index; /* of its first sample */
    line_encoder line;
    uint8_t head[SCFW_PIECE_HEAD_SIZE];
};

typedef struct scfw_timed {
    scfw_timed_recorder recorder;
    scfw_traffic traffic;
    scfw_weigher weigher;
    scfw_delay_meter delays;
    struct printer printer;
    char line_text[LONGEST_LINE + 1];
} scfw_timed;

/* Does not compile unless scfw_console.timed_room is large enough. */
typedef char scfw_timed_fits[sizeof(scfw_timed) <= SCFW_TIMED_SIZE ? 1 : -1];

/* The items that say where a sample's time starts, and what it stands for, where they are needed.
 * Returns their end. */
uint8_t *scfw_put_clock_and_weight(scfw_timed *timed, const scfw_compact *recording, uint8_t *out);

/* What a step has come to. */
typedef enum { SCFW_WORKED, SCFW_LINK_IS_FULL, SCFW_NOTHING_TO_DO } scfw_step_result;

extern const scfw_real_time_config scfw_real_time_defaults;

static inline const scfw_real_time_config *scfw_real_time_of(const scfw_console *console) {
    return console->real_time ? console->real_time : &scfw_real_time_defaults;
}

/* Does the next few hundred instructions of the console's work. */
scfw_step_result scfw_do_step(scfw_console *console);

static inline bool scfw_has_work(const scfw_console *console) {
    return console->is_active || console->has_command || console->replies || console->unsent_size;
}

typedef enum { SCFW_IDLE_TIME, SCFW_APPLICATION_TIME } scfw_time_source;

/* Samples between these two count as the profiler's, if their stack holds the caller's `frame`. */
static inline void scfw_begin_work(scfw_console *console, scfw_time_source source,
                                   const void *frame) {
    console->takes_application_time = source == SCFW_APPLICATION_TIME;
    console->working_stack = (uintptr_t)frame;
}

static inline void scfw_end_work(scfw_console *console) {
    console->working_stack = 0;
}

/* Makes the compact recording that has just been laid out a timed one. */
void scfw_start_timed_recorder(scfw_console *console);

/* Has the printer start with the oldest group in the ring. */
void scfw_rewind_printer(scfw_console *console);

/* Encodes a few bytes, and leaves a line that is finished in console->unsent. False if there is
 * nothing to print, for now or after the end record. */
bool scfw_print_step(scfw_console *console);

/* Whether the last line of a record has been handed over, and no other record is started. */
bool scfw_is_between_records(const scfw_console *console);

/* Starts the checksums again if something else has used the buffer since the last recording. */
void scfw_check_kept_checksums(scfw_console *console);
bool scfw_has_checksums(const scfw_console *console);
/* Goes on with the checksums, which must not be finished. */
void scfw_checksum_step(scfw_console *console);

#endif

#endif
