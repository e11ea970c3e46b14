/* What the console gains by marks: their commands, and the records that name them. */
#include "timed_marks.h"

#if SCFW_REAL_TIME

#include "timed_pieces.h"

enum { RECORD_MARK = 4, RECORD_FLIGHT = 5 };

/* Where each word stands in "scfw mark NAME", and the most that "scfw watch MS HZ METHOD" has. */
enum { WORD_COMMAND = 1, WORD_NAME = 2, MOST_WORDS = 5 };

/* The names that `scfw mark` was given in this recording, each with its NUL. There is room for the
 * longest that can be typed, or for about eight usual ones. */
static char typed_names[64];
static size_t typed_size;

static bool wants_flight_recording;

static void start(scfw_console *console) {
    const scfw_real_time_config *real_time = scfw_real_time_of(console);
    if (SCFW_SMP && console->setup->config->cpu >= SCFW_MARK_CPUS)
        return;
    scfw_cpu_marks *marks = scfw_marks_of(console);
    /* A firmware may run two consoles that know nothing of each other. */
    if (marks->console && marks->console != console && marks->console->is_active)
        return;
    scfw_mark_log *log = &marks->log;
    scfw_clear((uint8_t *)log, sizeof *log);
    typed_size = 0;
    log->clock = real_time->clock_hz > 0 ? real_time->clock : NULL;
    log->store_in_free_room = console->record;
    log->store = console->record;
    console->record = scfw_store_marks_and_sample;
    if (wants_flight_recording) {
        log->store = scfw_store_over_oldest;
        scfw_start_flight_recording(console);
    }
    marks->console = console;
#if SCFW_SMP
    scfw_marking_cpu = real_time->cpu_number;
#endif
}

static bool has_marks(const scfw_console *console) {
    if (console->record != scfw_store_marks_and_sample)
        return false;
    return scfw_marks_of(console)->console == console;
}

static void stop(scfw_console *console) {
    if (has_marks(console))
        scfw_store_last_marks(console);
}

static void put_flight_record(scfw_console *console) {
    printer *out = &console->timed->printer;
    start_record(out, RECORD_FLIGHT, 3);
    put_uint64(out, out->line.recording->samples_streamed);
    put_uint64(out, scfw_oldest_time(console));
    put_uint64(out, scfw_marks_of(console)->log.was_ended_by_trigger);
}

static bool put_next_record(scfw_console *console) {
    if (!has_marks(console))
        return false;
    const scfw_mark_log *log = &scfw_marks_of(console)->log;
    printer *out = &console->timed->printer;
    unsigned next = out->mark_records_printed;
    if (next < log->name_count) {
        SCFW_BARRIER(); /* the name is stored before it is counted */
        start_record(out, RECORD_MARK, 2);
        put_item(out, CBOR_UINT, next + 1);
        put_string(out, CBOR_BYTES, log->names[next]);
    } else if (next == log->name_count && log->is_flight_recording) {
        put_flight_record(console);
    } else {
        return false;
    }
    out->mark_records_printed++;
    return true;
}

/* With its NUL. */
static size_t size_of_word(const volatile char *word) {
    size_t length = 0;
    while (word[length] != '\0')
        length++;
    return length + 1;
}

/* A copy that lasts as long as the recording, or NULL if there is no room. */
static const char *keep_typed_name(const char *name) {
    for (size_t i = 0; i < typed_size; i += size_of_word(&typed_names[i])) {
        if (scfw_is_word(&typed_names[i], name))
            return &typed_names[i];
    }
    size_t size = size_of_word(name);
    if (size > sizeof typed_names - typed_size)
        return NULL;
    /* `volatile` keeps the compiler from turning the loop into a call to memcpy. */
    volatile char *copy = &typed_names[typed_size];
    for (size_t i = 0; i < size; i++)
        copy[i] = name[i];
    typed_size += size;
    return (const char *)copy;
}

static bool run_mark(scfw_console *console, const char *name) {
    /* An ended recording may still have to print the names that it has. */
    if (console->sampler.running) {
        const char *kept = keep_typed_name(name);
        if (kept)
            scfw_mark(kept);
        else
            scfw_marks_of(console)->log.has_lost = true;
    }
    scfw_console_status(console);
    return true;
}

static bool run_watch(scfw_console *console, size_t count, const char *const *words) {
    const char *changed[MOST_WORDS];
    for (size_t i = 0; i < count; i++)
        changed[i] = i == WORD_COMMAND ? "record" : words[i];
    wants_flight_recording = true;
    bool has_started = scfw_console_run(console, count, changed);
    wants_flight_recording = false;
    return has_started;
}

static bool run(scfw_console *console, size_t count, const char *const *words) {
    if (count == WORD_NAME + 1 && scfw_is_word(words[WORD_COMMAND], "mark"))
        return run_mark(console, words[WORD_NAME]);
    if (count == WORD_COMMAND + 1 && scfw_is_word(words[WORD_COMMAND], "trigger")) {
        scfw_trigger();
        scfw_console_status(console);
        return true;
    }
    if (count > WORD_COMMAND && count <= MOST_WORDS && scfw_is_word(words[WORD_COMMAND], "watch"))
        return run_watch(console, count, words);
    return scfw_refuse(console, SCFW_REPLY_USAGE);
}

bool scfw_console_watch(scfw_console *console, uint32_t milliseconds, uint32_t hz,
                        const scfw_stack_method *method) {
    const bool streams = false;
    wants_flight_recording = true;
    bool has_started = scfw_console_record(console, milliseconds, hz, streams, method);
    wants_flight_recording = false;
    return has_started;
}

const struct scfw_mark_hooks scfw_mark_hook_table = {
    .start = start, .stop = stop, .put_next_record = put_next_record, .run = run};

#endif
