/* The commands that `stackcollapse-fw record` sends, for any shell or none:
 *
 *     scfw record MS HZ [sparse|walked]   into the buffer; with 0 ms, until `scfw stop`
 *     scfw stream MS HZ [sparse|walked]   the same, printing as it goes
 *     scfw stop | dump | status
 *
 * Call these functions from one thread at a time, and never from an interrupt, except where it says
 * otherwise. */
#ifndef SCFW_SCFW_CONSOLE_H
#define SCFW_SCFW_CONSOLE_H

#include "scfw_compact.h"
#include "scfw_real_time.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const scfw_config *config; /* with clock_hz set */
    uintptr_t *buffer;
    size_t size; /* of the buffer, in bytes */
    void (*start_timer)(scfw_sampler *sampler, uint32_t period);
    void (*stop_timer)(scfw_sampler *sampler);
} scfw_console_config;

/* Private: the bytes of a struct scfw_timed, which has 10 pointers and sizes. */
#define SCFW_TIMED_SIZE ((SCFW_SMP ? 584 : 576) + 10 * sizeof(void *))

/* Starts zeroed but for the first two fields. The others are private. */
typedef struct scfw_console {
    const scfw_console_config *setup;
    const scfw_real_time_config *real_time; /* may be NULL */
    /* What is used most comes first, since Thumb has short instructions for small offsets. */
    volatile bool is_active; /* from a recording's or a dump's start until all of it is printed */
    bool streams;
    volatile bool has_command; /* `typed` holds one, which waits for a step */
    uint8_t typed_count;       /* the size of `typed` marks a line that is too long */
    /* Sets of replies, with SCFW_REAL_TIME: to send next, and to send once all is printed. */
    volatile uint16_t replies, closing_replies;
    scfw_sampler sampler;
    /* The format's own sampler.record; NULL before the first recording. */
    void (*record)(scfw_sampler *sampler, const scfw_context *context);
    uint64_t tick_limit;
#if SCFW_REAL_TIME
    struct scfw_timed *timed; /* in timed_room; NULL before the first recording */

    const char *unsent; /* the rest of a line */
    volatile size_t unsent_size;

    /* How far the code's checksums have come, and the sum of the finished ones. */
    uint32_t checksum_part, checksum_offset, checksum_sum;

    /* While the console works, an address in the stack that it uses; otherwise 0. */
    volatile uintptr_t working_stack;
    volatile bool takes_application_time;

    /* When the next slice is due. Times are in ticks of the clock. */
    volatile bool is_waiting;
    volatile uint32_t wait_start, wait_length;
    volatile uint32_t idle_steps, sampling_time; /* these only grow */
    uint32_t idle_steps_seen, sampling_time_seen;
    /* How many sends a slice may make beyond the fewest, and how many slices did so in time. */
    uint8_t more_sends, quick_slices;
#endif

    char typed[48];
#if SCFW_REAL_TIME
    /* Not in the buffer, so that a small one is all for the samples. */
    uint64_t timed_room[SCFW_TIMED_SIZE / sizeof(uint64_t)];
#endif
#if SCFW_SMP
    struct scfw_console *first_cpu; /* NULL in the first itself */
    struct scfw_console *next_cpu;
    struct scfw_console *printing_cpu; /* the first's: whose turn it is */
    bool awaits_other_cpus; /* the first's: one has finished, at this time of the clock */
    uint32_t first_finish;
    volatile uint32_t interrupt_edges; /* how often the interrupt has been entered or left */
#endif
} scfw_console;

/* For firmware without a shell: takes the UART's input, and ignores lines that are not ours. With
 * scfw_real_time_config.send it leaves the command to the next step, and one interrupt or thread
 * may call it at any time. Wake whatever steps and slices at the end of a line. */
void scfw_console_receive(scfw_console *console, char byte);

/* For a shell: runs one command, split into words from "scfw" on. False if it printed an error. */
bool scfw_console_run(scfw_console *console, size_t count, const char *const *words);

/* Prints what is ready to stream, and ends a recording whose time is up. Call it every 20 ms or
 * so while it returns true. Sampling ends on time even if this call comes late. */
bool scfw_console_poll(scfw_console *console);

/* Where the application has deadlines, three calls take the place of scfw_console_poll. Two of
 * them return the microseconds to wait before calling again, or this, for "until a command". */
#define SCFW_UNTIL_COMMAND UINT32_MAX

/* Call this in idle time. It does a few hundred instructions of what there is to do. */
uint32_t scfw_console_step(scfw_console *console);

/* 0 if the steps get too little time, and a slice is due. One interrupt or thread may call this at
 * any time, and needs no lock. */
uint32_t scfw_console_until_slice(scfw_console *console);

/* Call this at a high priority when a slice is due. It does steps for slice_us. If another thread
 * calls scfw_console_step, put both calls under a mutex with priority inheritance. */
void scfw_console_slice(scfw_console *console);

/* The commands as calls. False if they printed an error. */
bool scfw_console_record(scfw_console *console, uint32_t milliseconds, uint32_t hz, bool streams,
                         const scfw_stack_method *method);
void scfw_console_stop(scfw_console *console);
bool scfw_console_dump(scfw_console *console);
/* Calling this at boot lets `record` notice a reboot at once. */
void scfw_console_status(const scfw_console *console);

#if SCFW_SMP
/* Before the first command: has CPU 0's `console` record another CPU too. All calls above then go
 * to `console`, from any CPU, and none to `other`.
 *
 * `other` has the same real_time, with `send`. It has a buffer and a config of its own, with the
 * same code and clock_hz, and with `cpu` counting up from 1. start_timer and stop_timer are called
 * for each sampler, on whichever CPU runs the command: they call scfw_start or scfw_stop at once,
 * and may leave the hardware to the sampler's own CPU. */
void scfw_console_add_cpu(scfw_console *console, scfw_console *other);

/* Each CPU's timer interrupt brackets its use of the sampler with these, on its own console. If the
 * first returns false, the recording has ended, and the interrupt must leave the sampler alone. */
bool scfw_console_enter_interrupt(scfw_console *console);
void scfw_console_leave_interrupt(scfw_console *console);
#endif

#ifdef __cplusplus
}
#endif

#endif
