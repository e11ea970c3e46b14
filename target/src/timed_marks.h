/* What the files of marks and of the flight recorder give each other.
 *
 * scfw_mark adds to a batch (timed_mark.c). Before each sample the interrupt takes that batch and
 * stores it in the ring (timed_mark_store.c), while marks go into a second one. A mark for which
 * the batch or the link has no room is still counted, and the last before a sample keeps its
 * place. So phases and the number of iterations stay exact, and only some marks' times are lost. */
#ifndef SCFW_TARGET_SRC_TIMED_MARKS_H
#define SCFW_TARGET_SRC_TIMED_MARKS_H

#define SCFW_MARK_DECLARATIONS_ONLY
#include "scfw_mark.h"
#include "timed.h"

#if SCFW_REAL_TIME

/* The build may define these three. */

/* How many names a recording can have, at most 254. A mark with a further one is reported as lost.
 */
#ifndef SCFW_MARK_NAMES
#define SCFW_MARK_NAMES 16
#endif
/* How many marks between two samples keep their times: one a millisecond, in the longest period
 * that the dither makes at 100 Hz. A power of two. */
#ifndef SCFW_MARK_TIMES
#define SCFW_MARK_TIMES 16
#endif
/* Marks on a CPU with a higher number are ignored. */
#ifndef SCFW_MARK_CPUS
#define SCFW_MARK_CPUS (SCFW_SMP ? 4 : 1)
#endif

enum { SCFW_LOST_MARK = 0 }; /* the number of no name; those of names count from 1 */

/* The marks since a sample, counted from 0. Those from `first` up to `end` have their times, each
 * in the slot that scfw_mark_slot gives. Earlier ones are stored already, or only counted. */
typedef struct {
    uint32_t first, end;
    uint8_t numbers[SCFW_MARK_TIMES];
    uint32_t clocks[SCFW_MARK_TIMES];
    uint16_t untimed[1 + SCFW_MARK_NAMES]; /* the counts, by number */
} scfw_mark_batch;

static inline unsigned scfw_mark_slot(uint32_t mark) {
    return mark % SCFW_MARK_TIMES;
}

/* What the next call of the ring's encoder is to write. */
typedef struct {
    scfw_mark_batch *batch;
    uint32_t end;   /* the marks before this one */
    uint32_t sleep; /* then this many units of sleep */
    bool says_lost; /* that marks were lost after those */
} scfw_mark_range;

/* All of one recording on one CPU. */
typedef struct {
    volatile uint8_t filling; /* which batch scfw_mark adds to */
    volatile uint8_t name_count;
    volatile bool has_lost; /* a mark that interrupted another */
    bool is_flight_recording;
    volatile bool is_triggered;
    bool was_ended_by_trigger; /* a trigger after the end must not count */
    uint32_t (*clock)(void);   /* may be NULL */
    const char *names[SCFW_MARK_NAMES];
    scfw_mark_batch batches[2];
    scfw_mark_range range;
    /* The ring's own function to store a sample, and either the same or scfw_store_over_oldest. */
    void (*store_in_free_room)(scfw_sampler *sampler, const scfw_context *context);
    void (*store)(scfw_sampler *sampler, const scfw_context *context);
} scfw_mark_log;

typedef struct {
    const scfw_console *volatile console; /* NULL before the first recording */
    /* Within scfw_mark. Only another CPU, or a handler that cannot be masked, sees this set. */
    volatile bool is_adding;
    scfw_mark_log log;
} scfw_cpu_marks;

/* timed_mark.c */

extern scfw_cpu_marks scfw_marks_by_cpu[SCFW_MARK_CPUS];
#if SCFW_SMP
extern unsigned (*volatile scfw_marking_cpu)(void); /* scfw_real_time_config.cpu_number */
#endif

/* For a console that has marks. */
static inline scfw_cpu_marks *scfw_marks_of(const scfw_console *console) {
    return &scfw_marks_by_cpu[SCFW_SMP ? console->setup->config->cpu : 0];
}

static inline void scfw_give_up_first_time(scfw_mark_batch *batch) {
    unsigned number = batch->numbers[scfw_mark_slot(batch->first)];
    batch->first++;
    if (batch->untimed[number] < UINT16_MAX)
        batch->untimed[number]++;
    else
        batch->untimed[SCFW_LOST_MARK] = 1;
}

/* timed_mark_store.c */

/* Takes the place of scfw_console.record. */
void scfw_store_marks_and_sample(scfw_sampler *sampler, const scfw_context *context);
/* Once the timer has stopped. */
void scfw_store_last_marks(scfw_console *console);

/* timed_flight.c */

/* Makes the recording that has just been prepared a flight recording. */
void scfw_start_flight_recording(scfw_console *console);
/* As scfw_mark_log.store. It gives up the oldest groups to make room. */
void scfw_store_over_oldest(scfw_sampler *sampler, const scfw_context *context);
/* The time at which the oldest group starts, in units. */
uint64_t scfw_oldest_time(const scfw_console *console);

#endif

#endif
