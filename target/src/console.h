/* What the console's files give each other.
 *
 * console_input.c reads commands, and console.c carries them out. How it records and prints is up
 * to console_steps.c, or without SCFW_REAL_TIME to console_plain.c. */
#ifndef SCFW_TARGET_SRC_CONSOLE_H
#define SCFW_TARGET_SRC_CONSOLE_H

#include "compact.h"
#include "scfw_console.h"

/* Replies that wait together are sent in this order, which is the one that they can arise in. */
typedef enum {
    SCFW_REPLY_DUMPED,
    SCFW_REPLY_DONE,
    SCFW_REPLY_READY,
    SCFW_REPLY_RECORDING,
    SCFW_REPLY_BUSY,
    SCFW_REPLY_ALREADY_RECORDING,
    SCFW_REPLY_STILL_RECORDING,
    SCFW_REPLY_NOTHING_RECORDED,
    SCFW_REPLY_BAD_RATE,
    SCFW_REPLY_SMALL_BUFFER,
    SCFW_REPLY_USAGE,
} scfw_reply;

/* The whole line, whose size it leaves in *size. */
const char *scfw_reply_line(scfw_reply reply, size_t *size);

/* Gives the reply, and returns false. */
bool scfw_refuse(scfw_console *console, scfw_reply reply);

bool scfw_is_word(const char *word, const char *wanted);

/* Runs the command in console->typed, and makes room for the next. */
void scfw_run_typed_line(scfw_console *console);

/* These four are console_steps.c's or console_plain.c's. */

void scfw_say(scfw_console *console, scfw_reply reply);

/* Readies the sampler for a recording that ends at console->tick_limit. False if the buffer is too
 * small. */
bool scfw_prepare_recording(scfw_console *console, const scfw_stack_method *method);

/* Stops the timer, prints the rest of a stream, clears console->is_active, and says that it
 * is done. */
void scfw_finish_recording(scfw_console *console);

/* Prints the buffer, and says so. */
void scfw_dump_recording(scfw_console *console);

/* These are console_cpus.c's, and exist only with SCFW_SMP. All but the last two take the first
 * CPU's console. */

/* As scfw_prepare_recording, which the first CPU has done. */
bool scfw_prepare_other_cpus(scfw_console *console, const scfw_stack_method *method);
void scfw_start_other_cpus(scfw_console *console, uint32_t period);
/* On all, or on one for a while: a CPU that takes no interrupts must not hold up the end. */
bool scfw_time_is_up_on_cpus(scfw_console *console);
/* Waits for samples that are being taken, and has each CPU's printer finish. */
void scfw_stop_cpus(scfw_console *console);
/* For a dump. */
void scfw_rewind_other_cpus(scfw_console *console);
/* As scfw_print_step, for the CPUs in turn. */
bool scfw_print_step_of_a_cpu(scfw_console *console);
unsigned scfw_count_cpus(const scfw_console *console);
/* Takes the first CPU's, if they are finished. */
void scfw_copy_checksums(scfw_console *console);

/* What marks and the flight recorder add to the console. */
struct scfw_mark_hooks {
    void (*start)(scfw_console *console); /* when a recording has been prepared */
    void (*stop)(scfw_console *console);  /* when its timer has stopped */
    /* Starts the next record that has to come before the groups. False if there is none. */
    bool (*put_next_record)(scfw_console *console);
    /* As scfw_console_run, for what is none of the console's own commands. */
    bool (*run)(scfw_console *console, size_t count, const char *const *words);
};

/* NULL unless the firmware includes scfw_mark.h. */
#if SCFW_REAL_TIME
const struct scfw_mark_hooks *scfw_find_mark_hooks(void);
#else
static inline const struct scfw_mark_hooks *scfw_find_mark_hooks(void) {
    return NULL;
}
#endif

/* The console that runs this one's steps. */
static inline const scfw_console *scfw_first_cpu(const scfw_console *console) {
#if SCFW_SMP
    if (console->first_cpu)
        return console->first_cpu;
#endif
    return console;
}

/* The tick_limit of a recording that runs until it is stopped. */
#define SCFW_NO_TICK_LIMIT UINT64_MAX

static inline scfw_console *scfw_console_of(const scfw_sampler *sampler) {
    return (scfw_console *)((uintptr_t)sampler - offsetof(scfw_console, sampler));
}

static inline bool scfw_leaves_work_to_steps(const scfw_console *console) {
    const scfw_real_time_config *real_time = console->real_time;
    return SCFW_REAL_TIME && real_time && real_time->send;
}

/* The interrupt ends a recording on time, unless all of its samples are dropped. */
static inline bool scfw_time_is_up(const scfw_console *console) {
    /* Read again if a sample came between the halves. */
    uint64_t ticks;
    do {
        ticks = console->sampler.ticks;
    } while (ticks != console->sampler.ticks);
    return !console->sampler.running || ticks >= console->tick_limit;
}

#endif
